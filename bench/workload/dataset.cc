#include "bench/workload/dataset.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace siftdb::bench {

Dataset::Dataset(KeyShape shape, size_t keys, size_t value_bytes)
    : key_space_(shape, keys),
      values_(value_bytes),
      versions_(key_space_.positions(), kAbsent),
      random_(keys) {}

void Dataset::Reseed(std::string_view name) {
  std::seed_seq seed(name.begin(), name.end());
  random_.seed(seed);
}

size_t Dataset::Below(size_t limit) {
  return std::uniform_int_distribution<size_t>(0, limit - 1)(random_);
}

std::vector<uint32_t> Dataset::Sample(size_t count) {
  std::vector<uint32_t> numbers(keys());
  std::iota(numbers.begin(), numbers.end(), 0);
  count = std::min(count, keys());
  for (size_t i = 0; i < count; ++i) std::swap(numbers[i], numbers[i + Below(keys() - i)]);
  numbers.resize(count);
  return numbers;
}

void Dataset::Add(Action action, Position position, Script& script) const {
  script.Add(action, key_space_.Key(position), values_.Value(position, version(position)));
}

void Dataset::AddPut(Position position, Script& script) {
  uint8_t& current = versions_[static_cast<size_t>(position)];
  current = current % std::numeric_limits<uint8_t>::max() + 1;  // wraps around to 1, not kAbsent
  Add(Action::kPut, position, script);
}

void Dataset::AddGet(Position position, Script& script) const {
  Add(version(position) == kAbsent ? Action::kMiss : Action::kGet, position, script);
}

void Dataset::AddScan(Position first, size_t entries, Script& script) const {
  Add(Action::kSeek, first, script);
  for (size_t next = static_cast<size_t>(first) + 1; entries > 1; ++next) {
    if (next == versions_.size()) {
      script.Add(Action::kEnd, "the end");
      return;
    }
    if (versions_[next] == kAbsent) continue;
    Add(Action::kNext, static_cast<Position>(next), script);
    --entries;
  }
}

Script Dataset::SequentialFill() {
  Script script(keys());
  for (size_t index = 0; index < keys(); ++index) AddPut(StoredKey(index), script);
  return script;
}

Script Dataset::Overwrites(size_t count) {
  Script script(count);
  for (const uint32_t index : Sample(count)) AddPut(StoredKey(index), script);
  return script;
}

Script Dataset::Inserts(size_t count) {
  Script script(count);
  for (const uint32_t index : Sample(count)) AddPut(MissingKey(index), script);
  return script;
}

Script Dataset::InsertsAndSeeks(size_t count) {
  Script script(2 * count);
  for (const uint32_t index : Sample(count)) {
    AddPut(MissingKey(index), script);
    AddScan(MissingKey(index), 1, script);
  }
  return script;
}

Script Dataset::MissingReads(size_t count) {
  Script script(count);
  for (const uint32_t index : Sample(count)) {
    if (version(MissingKey(index)) == kAbsent) AddGet(MissingKey(index), script);
  }
  return script;
}

Script Dataset::UniformReads(size_t count) {
  Script script(count);
  for (size_t i = 0; i < count; ++i) AddGet(StoredKey(Below(keys())), script);
  return script;
}

Script Dataset::HotReads(size_t count, size_t hot_keys) {
  const std::vector<uint32_t> hot = Sample(hot_keys);
  Script script(count);
  for (size_t i = 0; i < count; ++i) {
    AddGet(StoredKey(hot[i < hot.size() ? i : Below(hot.size())]), script);
  }
  return script;
}

Script Dataset::Seeks(size_t count, size_t entries) {
  Script script(count * entries);
  for (size_t i = 0; i < count; ++i) AddScan(StoredKey(Below(keys() - entries)), entries, script);
  return script;
}

Script Dataset::EmptyRanges(size_t count) {
  Script script(count);
  for (const uint32_t index : Sample(count)) {
    if (index + 1 == keys() || version(MissingKey(index)) != kAbsent) continue;
    const std::string_view end = script.Keep(key_space_.Key(StoredKey(index + 1)));
    script.Add(Action::kEmptyRange, key_space_.Key(MissingKey(index)), end);
  }
  return script;
}

Script Dataset::FullScan() const {
  Script script(keys() + 1);
  AddScan(StoredKey(0), std::numeric_limits<size_t>::max(), script);
  return script;
}

}  // namespace siftdb::bench
