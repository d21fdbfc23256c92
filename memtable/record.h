// One write in a memtable's arena. Records never change, and are unaligned to waste no memory:
//
//   | key size varint | key | tag u64 | older record, if the tag says so | value size varint |
//   value |

#ifndef SIFTDB_MEMTABLE_RECORD_H_
#define SIFTDB_MEMTABLE_RECORD_H_

#include <cstring>
#include <string_view>

#include "util/arena.h"
#include "util/coding.h"
#include "util/entry.h"

namespace siftdb::internal {

class Record {
 public:
  Record() = delete;

  // `older` is the key's previous record, or null.
  static const Record* Make(Arena& arena, std::string_view key, const Entry& entry,
                            const Record* older) {
    const size_t link_bytes = older != nullptr ? kLinkBytes : 0;
    char* const start =
        arena.Allocate(VarintSize(key.size()) + key.size() + kTagBytes + link_bytes +
                       VarintSize(entry.value.size()) + entry.value.size());
    char* next = StoreBytes(StoreVarint(start, key.size()), key);
    next = StoreFixed(next, EntryTag::For(entry, older != nullptr).bits);
    if (older != nullptr) std::memcpy(next, &older, kLinkBytes);
    StoreBytes(StoreVarint(next + link_bytes, entry.value.size()), entry.value);
    return reinterpret_cast<const Record*>(start);
  }

  std::string_view key() const { return StringAt(reinterpret_cast<const char*>(this)); }

  Entry entry() const {
    const char* const at = key().end();
    const EntryTag tag{LoadFixed<uint64_t>(at)};
    return {tag.sequence(), tag.kind(),
            StringAt(at + kTagBytes + (tag.has_older() ? kLinkBytes : 0))};
  }

  const Record* older() const {
    const char* const at = key().end();
    const Record* older = nullptr;
    if (EntryTag{LoadFixed<uint64_t>(at)}.has_older())
      std::memcpy(&older, at + kTagBytes, kLinkBytes);
    return older;
  }

 private:
  static constexpr size_t kTagBytes = sizeof(EntryTag);
  static constexpr size_t kLinkBytes = sizeof(uintptr_t);

  // These bytes are our own, so unlike `ByteReader` this checks no bounds.
  static std::string_view StringAt(const char* at) {
    size_t size = 0;
    for (int shift = 0;; shift += 7) {
      const size_t byte = static_cast<uint8_t>(*at++);
      size |= (byte & 0x7f) << shift;
      if (byte < 0x80) [[likely]]
        return {at, size};
    }
  }
};

// The entries of one key in a memtable, newest first.
class RecordChain {
 public:
  explicit RecordChain(const Record* newest) : next_(newest) {}

  // False when there are no more.
  bool Next(Entry& entry) {
    if (next_ == nullptr) return false;
    entry = next_->entry();
    next_ = next_->older();
    return true;
  }

 private:
  const Record* next_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_MEMTABLE_RECORD_H_
