// A seeded random workload that makes every call of the public interface, and compares each answer
// with a `std::map`. It keeps snapshots, iterators and pinned values across writes, flushes and
// compactions, and reopens the database from time to time.

#ifndef SIFTDB_TESTS_SUPPORT_MODEL_WORKLOAD_H_
#define SIFTDB_TESTS_SUPPORT_MODEL_WORKLOAD_H_

#include <cstdint>
#include <filesystem>

#include "absl/status/statusor.h"
#include "siftdb/options.h"
#include "util/file_system.h"

namespace siftdb::test {

enum class Background {
  kThreads,
  kInline,  // a seed then gives the same flushes and compactions every time
};

struct ModelWorkload {
  uint64_t seed = 1;
  int steps = 0;
  Options options = {};
  Background background = Background::kThreads;
  internal::FileSystem* file_system = &internal::PosixFileSystem();
};

// How far a workload took the database, to show that it was a real test.
struct ModelCoverage {
  uint64_t flushes = 0;
  uint64_t compactions = 0;
  uint64_t reopenings = 0;
  int64_t most_levels = 0;  // that held tables at one time
};

// Runs on a new database at `path`. An error names the seed and the step.
absl::StatusOr<ModelCoverage> RunModelWorkload(const std::filesystem::path& path,
                                               const ModelWorkload& workload);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_MODEL_WORKLOAD_H_
