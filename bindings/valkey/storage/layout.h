// Where things are in the database. All collections share one column family, so a server key costs
// no file, write buffer or sync of its own. Each has an id that is never used again, so renaming or
// moving its key touches nothing here.
//
//   key                        value
//   2 × id      member         a record: empty, or the deadline and then the member's value
//   2 × id + 1  deadline       a tally: how many members have that deadline, in decimal
//
// The numbers in keys have 8 bytes. Id 0 is the handover's.

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_LAYOUT_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_LAYOUT_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "bindings/valkey/storage/coding.h"
#include "siftdb/limits.h"
#include "siftdb/options.h"

namespace siftdb::valkey {

enum class CollectionId : uint64_t {};

inline constexpr size_t kPrefixBytes = sizeof(uint64_t);
inline constexpr size_t kMaxMemberBytes = kMaxKeyBytes - kPrefixBytes;

// After a crash the database is built again from the server's files, so its log would go unread.
inline constexpr WriteOptions kUnlogged = {.skip_log = true};

inline std::string Prefix(CollectionId id, uint64_t part) {
  std::string prefix;
  AppendOrdered(prefix, 2 * static_cast<uint64_t>(id) + part);
  return prefix;
}
inline std::string MembersOf(CollectionId id) { return Prefix(id, 0); }
inline std::string TalliesOf(CollectionId id) { return Prefix(id, 1); }
inline std::string EndOf(CollectionId id) { return Prefix(id, 2); }
inline CollectionId OwnerOf(std::string_view key) {
  return CollectionId{Decoder(key).ReadOrdered() / 2};
}

inline std::string TallyKey(CollectionId id, Deadline deadline) {
  std::string key = TalliesOf(id);
  AppendOrdered(key, deadline.time_since_epoch().count());
  return key;
}

// What is known of a member. It owns no bytes.
struct Record {
  std::string_view value = {};
  Deadline deadline = kNoDeadline;

  static Record Decode(std::string_view stored) {
    if (stored.empty()) return {};
    Decoder decoder(stored);
    const Deadline deadline = decoder.ReadDeadline();
    return {decoder.rest(), deadline};
  }

  void EncodeTo(std::string& stored) const {
    stored.clear();
    if (value.empty() && deadline == kNoDeadline) return;
    AppendDeadline(stored, deadline);
    stored += value;
  }
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_LAYOUT_H_
