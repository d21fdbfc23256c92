// A model of a database's contents, which writes scripts for it and knows their answers.
//
// Making a script that writes changes the model at once. Such a script must therefore be run whole,
// before any that is made later. Scripts borrow their values from the dataset. Its random choices
// are seeded, so every engine gets the same work. One thread at a time may use it.

#ifndef SIFTDB_BENCH_WORKLOAD_DATASET_H_
#define SIFTDB_BENCH_WORKLOAD_DATASET_H_

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "bench/workload/keys.h"
#include "bench/workload/script.h"
#include "bench/workload/values.h"

namespace siftdb::bench {

class Dataset {
 public:
  static constexpr size_t kDefaultValueBytes = 100;

  // Starts empty. `keys` is the count that a fill stores.
  Dataset(KeyShape shape, size_t keys, size_t value_bytes = kDefaultValueBytes);

  size_t keys() const { return versions_.size() / 2; }

  // Restarts the random choices, so that the next scripts depend on `name` and not on which were
  // made before.
  void Reseed(std::string_view name);
  std::mt19937_64& random() { return random_; }

  // `count` different numbers below `keys()`, or all of them, in random order.
  std::vector<uint32_t> Sample(size_t count);

  void AddPut(Position position, Script& script);
  void AddGet(Position position, Script& script) const;
  // Seeks a present key and reads `entries` entries from there, or to the end.
  void AddScan(Position first, size_t entries, Script& script) const;

  Script SequentialFill();
  Script RandomFill() { return Overwrites(keys()); }
  Script Overwrites(size_t count);
  // Writes keys that a fill leaves out.
  Script Inserts(size_t count);
  // Two steps each: an insert, then a seek that must see it.
  Script InsertsAndSeeks(size_t count);

  // No key is asked twice, or the block that a false positive read would be in the cache.
  Script MissingReads(size_t count);
  Script UniformReads(size_t count);
  // Reads each of `hot_keys` random keys once, then chooses among them at random.
  Script HotReads(size_t count, size_t hot_keys);
  // `entries` steps each.
  Script Seeks(size_t count, size_t entries);
  // Each is from a missing key up to the next stored one.
  Script EmptyRanges(size_t count);
  Script FullScan() const;

 private:
  static constexpr uint8_t kAbsent = 0;

  uint8_t version(Position position) const { return versions_[static_cast<size_t>(position)]; }
  size_t Below(size_t limit);
  void Add(Action action, Position position, Script& script) const;

  KeySpace key_space_;
  ValuePool values_;
  std::vector<uint8_t> versions_;  // by position
  std::mt19937_64 random_;
};

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_WORKLOAD_DATASET_H_
