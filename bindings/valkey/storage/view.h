// Reads the members of one collection, as they are now or as of a snapshot. Members whose deadlines
// have passed are left out. Cheap to copy, and for any thread.

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_VIEW_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_VIEW_H_

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bindings/valkey/storage/layout.h"
#include "bindings/valkey/storage/overlay.h"
#include "siftdb/db.h"

namespace siftdb::valkey {

using Members = std::span<const std::string_view>;

// Takes some of the changes that build a collection. There is at least one.
using ChunkSink = absl::FunctionRef<absl::Status(std::string_view changes)>;

struct View {
  DB* db;
  CollectionId id;
  std::shared_ptr<const Snapshot> snapshot = {};
  std::shared_ptr<const Overlay> overlay = {};  // only with a snapshot

  absl::StatusOr<std::vector<bool>> Contains(Members members) const;

  // Calls `found` for each that is present, in no particular order.
  absl::Status Find(Members members,
                    absl::FunctionRef<void(size_t index, const Record&)> found) const;

  // In order, from `first` on, until `visit` returns false.
  absl::Status Walk(std::string_view first,
                    absl::FunctionRef<bool(std::string_view member, const Record&)> visit) const;

  // All the members, in order and in chunks of a bounded size.
  absl::Status Export(ChunkSink sink) const;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_VIEW_H_
