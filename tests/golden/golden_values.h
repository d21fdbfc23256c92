// The golden database of value files: as first written, collected, ingested, and still being
// written.

#ifndef SIFTDB_TESTS_GOLDEN_GOLDEN_VALUES_H_
#define SIFTDB_TESTS_GOLDEN_GOLDEN_VALUES_H_

#include <filesystem>

#include "absl/status/status.h"
#include "tests/support/model_checks.h"

namespace siftdb::test {

// Leaves at `path` what a kill would.
absl::Status WriteGoldenValues(const std::filesystem::path& path);

Model GoldenValues();

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_GOLDEN_GOLDEN_VALUES_H_
