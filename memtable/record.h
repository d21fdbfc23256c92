// One write in a memtable's arena. Records never change, and are unaligned to waste no memory:
//
//   | key size | key | tag | if the key has older records: depth, links | value size | value |
//
// The numbers are varints, and `depth` counts the older records. So that an old snapshot need not
// pass a million overwrites one by one, every 16th record also links to the last such, and to a far
// one. Those are the jump pointers of Myers's applicative random-access stack: each takes constant
// time to find, and a search follows a logarithmic number.

#ifndef SIFTDB_MEMTABLE_RECORD_H_
#define SIFTDB_MEMTABLE_RECORD_H_

#include <cstring>
#include <string_view>

#include "util/base/coding.h"
#include "util/kv/entry.h"
#include "util/memory/arena.h"

namespace siftdb::internal {

class Record {
 public:
  struct Links {
    uint64_t depth = 0;
    const Record* older = nullptr;
    const Record* near = nullptr;  // both or neither
    const Record* far = nullptr;
  };

  Record() = delete;

  // `older` is the key's previous record, or null.
  static const Record* Make(Arena& arena, std::string_view key, const Entry& entry,
                            const Record* older) {
    const EntryTag tag = EntryTag::For(entry, older != nullptr);
    const Links links = older != nullptr ? LinksAbove(*older) : Links{};
    const size_t link_bytes =
        older == nullptr ? 0
                         : VarintSize(links.depth) + (links.far != nullptr ? 3 : 1) * kLinkBytes;
    char* const start =
        arena.Allocate(VarintSize(key.size()) + key.size() + VarintSize(tag.bits) + link_bytes +
                       VarintSize(entry.value.size()) + entry.value.size());
    char* next = StoreVarint(StoreBytes(StoreVarint(start, key.size()), key), tag.bits);
    if (older != nullptr) next = StoreLink(StoreVarint(next, links.depth), older);
    if (links.far != nullptr) next = StoreLink(StoreLink(next, links.near), links.far);
    StoreBytes(StoreVarint(next, entry.value.size()), entry.value);
    return reinterpret_cast<const Record*>(start);
  }

  std::string_view key() const { return StringAt(reinterpret_cast<const char*>(this)); }

  Links Read(Entry& entry) const {
    const char* at = key().end();
    const EntryTag tag{TakeVarint(at)};
    Links links;
    if (tag.has_older()) {
      links.depth = TakeVarint(at);
      links.older = TakeLink(at);
      if (links.depth % kStride == 0) {
        links.near = TakeLink(at);
        links.far = TakeLink(at);
      }
    }
    entry = {tag.sequence(), tag.kind(), StringAt(at)};
    return links;
  }

  Entry entry() const {
    Entry read;
    Read(read);
    return read;
  }

 private:
  static constexpr size_t kLinkBytes = sizeof(uintptr_t);
  static constexpr uint64_t kStride = 16;

  Links links() const {
    Entry unused;
    return Read(unused);
  }

  static Links LinksAbove(const Record& older) {
    Links links{older.links().depth + 1, &older};
    if (links.depth % kStride != 0) return links;
    links.near = &older;
    for (uint64_t step = 1; step < kStride; ++step) links.near = links.near->links().older;
    links.far = links.near;
    // Two jumps of equal length become one.
    const Links first = links.near->links();
    const Links second = first.far != nullptr ? first.far->links() : Links{};
    if (second.far != nullptr &&
        first.depth - second.depth == second.depth - second.far->links().depth)
      links.far = second.far;
    return links;
  }

  static char* StoreLink(char* to, const Record* link) {
    std::memcpy(to, &link, kLinkBytes);
    return to + kLinkBytes;
  }

  // These bytes are our own, so unlike `ByteReader` these check no bounds.

  static const Record* TakeLink(const char*& at) {
    const Record* link = nullptr;
    std::memcpy(&link, at, kLinkBytes);
    at += kLinkBytes;
    return link;
  }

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

  // Calls `visit` with each entry up to `limit` until it returns false. True if it never did.
  template <typename Visit>
  bool ForEachEntry(Visit visit, Sequence limit = kMaxSequence) const {
    Entry entry;
    for (const Record* record = newest_; record != nullptr;) {
      const Record::Links links = record->Read(entry);
      record = links.older;
      if (entry.sequence <= limit) [[likely]] {
        if (!visit(entry)) return false;
      } else if (links.far != nullptr) {
        if (links.far->entry().sequence > limit) {
          record = links.far;
        } else if (links.near->entry().sequence > limit) {
          record = links.near;
        }
      }
    }
    return true;
  }

 private:
  const Record* newest_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_MEMTABLE_RECORD_H_
