// Exports all the small collections in one pass over the database. Seeking to each takes many
// times as long as reading it.

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_SMALL_COLLECTIONS_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_SMALL_COLLECTIONS_H_

#include <cstddef>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "bindings/valkey/storage/layout.h"
#include "siftdb/db.h"

namespace siftdb::valkey {

// Of the changes that build one. All of them together then take memory in proportion to the number
// of keys, as the server does anyway.
inline constexpr size_t kSmallCollectionBytes = 1024;

// Each collection that `sink` gets is whole and not empty, also if an error follows.
absl::Status ExportSmallCollections(
    DB& db, const Snapshot& snapshot,
    absl::FunctionRef<absl::Status(CollectionId, std::string_view changes)> sink);

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_SMALL_COLLECTIONS_H_
