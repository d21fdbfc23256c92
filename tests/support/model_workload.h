// A seeded random workload that makes every call of the public interface on several families, and
// compares each answer with a `std::map`. It keeps snapshots, iterators and pinned values across
// writes, expiry, flushes and compactions, and reopens the database from time to time.

#ifndef SIFTDB_TESTS_SUPPORT_MODEL_WORKLOAD_H_
#define SIFTDB_TESTS_SUPPORT_MODEL_WORKLOAD_H_

#include <cstdint>
#include <filesystem>

#include "absl/status/statusor.h"
#include "siftdb/options.h"

namespace siftdb::test {

enum class Background {
  kThreads,
  kInline,  // a seed then gives the same flushes and compactions every time
};

struct ModelWorkload {
  uint64_t seed = 1;
  int steps = 0;
  int first_keys = 0;  // of a kilobyte each, put before the steps so that the tree starts deep
  // The seed chooses the filter kinds, prefixes, codecs and merge operators in place of these.
  Options options = {};
  Background background = Background::kThreads;
};

// How far a workload took the database, to show that it was a real test.
struct ModelCoverage {
  uint64_t flushes = 0;
  uint64_t compactions = 0;
  uint64_t reopenings = 0;
  int64_t most_levels = 0;  // of one family, that held tables at one time
  uint64_t tables_skipped_by_prefix = 0;
  uint64_t dead_keys_skipped = 0;
  uint64_t large_value_reads = 0;
  uint64_t unloaded_filter_bytes = 0;  // summed over the reopenings
};

// Keeps its databases and tables in the empty `directory`. An error names the seed and the step.
absl::StatusOr<ModelCoverage> RunModelWorkload(const std::filesystem::path& directory,
                                               const ModelWorkload& workload);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_MODEL_WORKLOAD_H_
