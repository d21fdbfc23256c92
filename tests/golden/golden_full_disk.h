// The golden database that has been through a full disk. Its edit log has a deletion that skipped
// the log and a value file's removal, its large table a fuse filter, and its log a large value that
// expires.

#ifndef SIFTDB_TESTS_GOLDEN_GOLDEN_FULL_DISK_H_
#define SIFTDB_TESTS_GOLDEN_GOLDEN_FULL_DISK_H_

#include <filesystem>

#include "absl/status/status.h"
#include "tests/support/model_checks.h"

namespace siftdb::test {

// Leaves at `path` what a kill would.
absl::Status WriteGoldenFullDisk(const std::filesystem::path& path);

Model GoldenFullDisk();

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_GOLDEN_GOLDEN_FULL_DISK_H_
