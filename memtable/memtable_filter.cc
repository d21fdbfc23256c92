#include "memtable/memtable_filter.h"

#include <algorithm>
#include <limits>
#include <span>

namespace siftdb::internal {
namespace {

// A sixty-fourth of the memtable: 19 bits for an entry of 150 bytes.
constexpr size_t kMemtableBytesPerWord = 64 * sizeof(uint64_t);
constexpr size_t kMaxWords = size_t{1} << 23;

// Growing hashes every key again. In steps this large, that is 3% of a full memtable's keys.
constexpr size_t kGrowthFactor = 32;
constexpr size_t kLeastCapacityBytes = size_t{4} << 10;

}  // namespace

void MemtableFilter::Grow(size_t used_bytes, const RecordTree& keys) {
  size_t capacity = expected_bytes_;
  while (capacity / kGrowthFactor > std::max(used_bytes, kLeastCapacityBytes))
    capacity /= kGrowthFactor;
  const size_t word_count = std::clamp<size_t>(capacity / kMemtableBytesPerWord, 1, kMaxWords);
  writable_ = arrays_.emplace_back(kHeaderWords + word_count).data();
  writable_->store(word_count, std::memory_order_relaxed);

  LeafCopy leaf;
  for (keys.CopyLeaf(RecordTree::Goal::kHolding, "", leaf);; leaf.CopyFrom(*leaf.next)) {
    for (const Record* const record : std::span(leaf.records).first(leaf.count))
      Add(HashKey(record->key()));
    if (leaf.next == nullptr) break;
  }
  published_.store(writable_, std::memory_order_release);
  capacity_bytes_ = capacity < expected_bytes_ ? capacity : std::numeric_limits<size_t>::max();
  memory_bytes_.set(memory_bytes() + arrays_.back().size() * sizeof(Word));
}

}  // namespace siftdb::internal
