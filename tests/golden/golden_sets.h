// The golden database of ordered keys without values. Its blocks have equal rows, in columns under
// both codecs, and its range deletions are in two tables.

#ifndef SIFTDB_TESTS_GOLDEN_GOLDEN_SETS_H_
#define SIFTDB_TESTS_GOLDEN_GOLDEN_SETS_H_

#include <filesystem>

#include "absl/status/status.h"
#include "tests/support/model_checks.h"

namespace siftdb::test {

absl::Status WriteGoldenSets(const std::filesystem::path& path);

Model GoldenSets();

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_GOLDEN_GOLDEN_SETS_H_
