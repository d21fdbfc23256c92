// One write in a memtable's arena. Records never change, and are unaligned to waste no memory:
//
//   | key size | key | tag | older record, if the tag says so | value size | value |
//
// The sizes and the tag are varints.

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
    const EntryTag tag = EntryTag::For(entry, older != nullptr);
    const size_t link_bytes = older != nullptr ? kLinkBytes : 0;
    char* const start =
        arena.Allocate(VarintSize(key.size()) + key.size() + VarintSize(tag.bits) + link_bytes +
                       VarintSize(entry.value.size()) + entry.value.size());
    char* const link = StoreVarint(StoreBytes(StoreVarint(start, key.size()), key), tag.bits);
    if (older != nullptr) std::memcpy(link, &older, kLinkBytes);
    StoreBytes(StoreVarint(link + link_bytes, entry.value.size()), entry.value);
    return reinterpret_cast<const Record*>(start);
  }

  std::string_view key() const { return StringAt(reinterpret_cast<const char*>(this)); }

  // Returns the key's previous record, or null.
  const Record* Read(Entry& entry) const {
    const char* at = key().end();
    const EntryTag tag{TakeVarint(at)};
    const Record* older = nullptr;
    if (tag.has_older()) {
      std::memcpy(&older, at, kLinkBytes);
      at += kLinkBytes;
    }
    entry = {tag.sequence(), tag.kind(), StringAt(at)};
    return older;
  }

 private:
  static constexpr size_t kLinkBytes = sizeof(uintptr_t);

  // These bytes are our own, so unlike `ByteReader` this checks no bounds.
  static uint64_t TakeVarint(const char*& at) {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const uint64_t byte = static_cast<uint8_t>(*at++);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) [[likely]]
        return value;
    }
  }

  static std::string_view StringAt(const char* at) {
    const size_t size = TakeVarint(at);
    return {at, size};
  }
};

// The entries of one key in a memtable, newest first.
class RecordChain {
 public:
  explicit RecordChain(const Record* newest) : newest_(newest) {}

  // Calls `visit` with each entry until it returns false. True if it never did.
  template <typename Visit>
  bool ForEachEntry(Visit visit) const {
    Entry entry;
    for (const Record* record = newest_; record != nullptr;) {
      record = record->Read(entry);
      if (!visit(entry)) return false;
    }
    return true;
  }

 private:
  const Record* newest_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_MEMTABLE_RECORD_H_
