// The exact check of a transaction's reads, for when the memtables alone cannot tell. It takes no
// lock, and may read tables.
//
// A key has changed if its newest entry is a later one that no range tombstone hides, or if the
// transaction could see it and a later range tombstone hides it. The transaction's snapshot makes
// compactions keep all the evidence for both, so the verdict does not depend on when they ran.

#ifndef SIFTDB_DB_TRANSACTION_CONFLICTS_H_
#define SIFTDB_DB_TRANSACTION_CONFLICTS_H_

#include "absl/status/status.h"
#include "db/read/reader.h"
#include "db/write/precondition.h"
#include "siftdb/snapshot.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

// `Aborted`, naming a key, if any has changed after `since`. `snapshot` is the transaction's, and
// none has changed between the two.
absl::Status CheckUnchanged(const Reader& reader, const FamilyReads& reads,
                            const Snapshot& snapshot, Sequence since);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TRANSACTION_CONFLICTS_H_
