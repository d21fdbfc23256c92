#include "bindings/valkey/storage/small_collections.h"

#include <string>

#include "bindings/valkey/status.h"
#include "bindings/valkey/storage/change.h"
#include "bindings/valkey/storage/coding.h"

namespace siftdb::valkey {

absl::Status ExportSmallCollections(
    DB& db, const Snapshot& snapshot,
    absl::FunctionRef<absl::Status(CollectionId, std::string_view changes)> sink) {
  const Deadline now = Now();
  Iterator entries = db.NewIterator({.snapshot = &snapshot, .fill_cache = false});
  std::string changes;
  for (entries.Seek(MembersOf(CollectionId{1})); entries.Valid();) {
    const CollectionId id = OwnerOf(entries.key());
    const std::string prefix = MembersOf(id);
    changes.clear();
    for (; entries.Valid() && entries.key().starts_with(prefix); entries.Next()) {
      const Record record = Record::Decode(entries.value());
      if (!entries.Valid()) break;  // a large value could not be read
      if (record.deadline > now)
        Change{entries.key().substr(kPrefixBytes), record}.AppendTo(changes);
      if (changes.size() > kSmallCollectionBytes) break;
    }
    SIFT_RETURN_IF_ERROR(entries.status());
    if (!changes.empty() && changes.size() <= kSmallCollectionBytes)
      SIFT_RETURN_IF_ERROR(sink(id, changes));
    // Past its other members, or its tallies.
    if (entries.Valid() && OwnerOf(entries.key()) == id) entries.Seek(EndOf(id));
  }
  return entries.status();
}

}  // namespace siftdb::valkey
