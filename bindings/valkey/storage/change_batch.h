// Some changes to a collection, as the database takes them.

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_CHANGE_BATCH_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_CHANGE_BATCH_H_

#include <cstdint>
#include <map>
#include <string_view>

#include "absl/status/statusor.h"
#include "bindings/valkey/storage/layout.h"
#include "siftdb/write_batch.h"

namespace siftdb::valkey {

// For each deadline, by how much the number of members that have it changes.
using Tallies = std::map<Deadline, int64_t>;

struct ChangeBatch {
  static absl::StatusOr<ChangeBatch> For(CollectionId id, std::string_view changes);

  WriteBatch writes;  // of the members and the tallies
  Tallies tallies;
  int64_t growth = 0;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_CHANGE_BATCH_H_
