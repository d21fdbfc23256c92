// The golden database that keeps history, and the golden directory of backups.

#ifndef SIFTDB_TESTS_GOLDEN_GOLDEN_FEED_H_
#define SIFTDB_TESTS_GOLDEN_GOLDEN_FEED_H_

#include <filesystem>
#include <map>

#include "absl/status/status.h"
#include "tests/support/model_checks.h"

namespace siftdb::test {

// Leaves at `path` what a second kill would.
absl::Status WriteGoldenFeed(const std::filesystem::path& path,
                             const std::filesystem::path& backups);

inline constexpr char kGoldenFeed[] =
    "1 put apple red\n"
    "2 create passing\n"
    "3 passing: put brief 1 until 1577836800000\n"
    "4 drop passing\n"
    "5 unlogged\n"
    "6 delete apple\n"
    "4294967303 delete_range a b\n";

inline std::map<BackupId, Model> GoldenBackups() {
  return {{BackupId{1}, {{"apple", "red"}}}, {BackupId{2}, {{"unlogged", "v"}}}};
}

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_GOLDEN_GOLDEN_FEED_H_
