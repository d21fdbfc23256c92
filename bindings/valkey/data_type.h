// How the server saves, loads, copies and frees a collection.
//
// In an RDB file or a `DUMP`, a collection is the two numbers of its stamp, and then chunks of
// changes with the members in order, each after a marker, and a marker for the end. So it needs no
// local file to be restored. A rewritten append-only file without an RDB preamble, and an atomic
// slot migration, have a `SIFT.APPLY` for each chunk.

#ifndef SIFTDB_BINDINGS_VALKEY_DATA_TYPE_H_
#define SIFTDB_BINDINGS_VALKEY_DATA_TYPE_H_

#include "absl/status/status.h"
#include "bindings/valkey/server/api.h"

namespace siftdb::valkey {

absl::Status RegisterDataType(Context* context);

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_DATA_TYPE_H_
