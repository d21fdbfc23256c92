// Which data block holds a key. Each block has a separator: a key at or after all of its own, and
// before all of the next block's. Stored as:
//
//   | prefix shared by the separators | block count | for each: stored size, separator's rest |
//
// The blocks lie end to end from offset 0, so their offsets follow from the sizes.

#ifndef SIFTDB_TABLE_FORMAT_INDEX_BLOCK_H_
#define SIFTDB_TABLE_FORMAT_INDEX_BLOCK_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "table/format/block_frame.h"
#include "util/kv/key_index.h"
#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

class IndexBuilder {
 public:
  // `next_key` is the first key of the next block, or `last_key` again if there is none.
  void AddSeparator(std::string_view last_key, std::string_view next_key);
  // In the same order, but perhaps later, once the block has been compressed.
  void AddSize(uint64_t size_bytes) { sizes_.push_back(size_bytes); }

  // Needs at least one block.
  std::string Encode() const;

 private:
  std::vector<uint64_t> sizes_;
  std::vector<std::string> separators_;
};

// Safe to share between threads.
class BlockIndex {
 public:
  // The blocks must add up to `data_bytes`.
  static absl::StatusOr<BlockIndex> Decode(std::string_view bytes, uint64_t data_bytes);

  size_t block_count() const { return places_.size() - 1; }

  uint64_t data_bytes() const { return places_.back().offset; }

  // The only block that can hold `key`; `block_count()` if it is after them all.
  size_t Find(std::string_view key) const { return Approach(key).LowerBound(); }
  // The first half of `Find`, for a caller with other work to do while the index is fetched.
  KeyIndex::Search Approach(std::string_view key) const {
    const KeyIndex::Search search = separators_.Approach(key);
    const size_t count = std::min(KeyIndex::kGroupSize + 1, places_.size() - search.first());
    PrefetchBytes(reinterpret_cast<const char*>(&places_[search.first()]),
                  count * sizeof(Place) + kCacheLineBytes - 1);
    return search;
  }

  // The same with fewer cache lines, for a caller that can also wait for the block's slot.
  KeyIndex::Search ApproachSeparators(std::string_view key) const {
    return separators_.Approach(key);
  }

  std::string separator(size_t block) const { return separators_.key(block); }
  BlockHandle handle(size_t block) const {
    return {places_[block].offset, places_[block + 1].offset - places_[block].offset};
  }
  CacheSlot& cache_slot(size_t block) const { return places_[block].slot; }

  size_t memory_bytes() const {
    return separators_.memory_bytes() + places_.size() * sizeof(Place);
  }

 private:
  // Side by side, so that one cache miss finds a block whether it is in memory or not.
  struct Place {
    uint64_t offset = 0;
    mutable CacheSlot slot = nullptr;
  };

  BlockIndex(KeyIndex separators, std::vector<Place> places)
      : separators_(std::move(separators)), places_(std::move(places)) {}

  KeyIndex separators_;
  std::vector<Place> places_;  // one more than there are blocks
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_FORMAT_INDEX_BLOCK_H_
