// An awkward workload, drawn from a seed. It gives shares and shapes, so it runs at any size.

#ifndef SIFTDB_TESTS_CLIFFS_SCENARIO_H_
#define SIFTDB_TESTS_CLIFFS_SCENARIO_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace siftdb::test {

// The smallest there is, so that a few megabytes make several levels.
inline constexpr size_t kCliffBufferBytes = size_t{64} << 10;

enum class KeyOrder { kAscending, kDescending, kUniform, kSkewed };

enum class Operation {
  kPut,
  kPutHotKey,  // always the same one, away from the others
  kMerge,
  kDelete,
  kDeleteRange,
  kDeleteEmptyRange,
  kPop,  // seeks to one end of a stream, and deletes a burst of keys there
  kSeek,
  kIngest,
};
inline constexpr size_t kOperationCount = static_cast<size_t>(Operation::kIngest) + 1;

// What happens to a family's keys once they are written.
enum class Purge { kNone, kDeleteLarge, kDeleteScattered, kDeleteRanges, kShrinkValues };

struct FamilyMix {
  uint64_t weight = 1;  // its share of the operations
  KeyOrder order = KeyOrder::kUniform;
  uint64_t streams = 1;         // key prefixes, each written in that order
  uint64_t writes_per_key = 1;  // on average, where the order is random
  size_t value_bytes = 100;
  uint64_t large_one_in = 0;  // values that are a hundred times the size; 0 is none
  uint64_t expiring_percent = 0;
  uint64_t life_percent = 0;  // of the length of the run
  uint64_t burst_keys = 1;    // in a pop, a range deletion or an ingest
  bool pops_last = false;
  std::array<uint64_t, kOperationCount> operation_weights = {1};
  Purge purge = Purge::kNone;
  uint64_t purge_percent = 0;

  uint64_t weight_of(Operation operation) const {
    return operation_weights[static_cast<size_t>(operation)];
  }
  bool is_ordered() const {
    return order == KeyOrder::kAscending || order == KeyOrder::kDescending;
  }
  std::string ToString() const;
};

struct Scenario {
  uint64_t seed = 0;
  std::vector<FamilyMix> families;
  size_t write_buffer_bytes = kCliffBufferBytes;
  uint64_t bytes_per_second = 256 << 10;  // of the manual clock, which sets off periodic work
  uint64_t snapshot_percent = 0;          // how long each is held, of the run; 0 takes none
  uint64_t bytes_per_flush = 0;           // between calls of `Flush`; 0 makes none
  bool leaks_snapshot = false;            // never drawn: it shows that the search can fail

  static Scenario FromSeed(uint64_t seed);
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_CLIFFS_SCENARIO_H_
