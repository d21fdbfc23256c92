// Readies a writer to go on beside a family that is unreadable, since one of its tables cannot be
// opened. Everything that a repair could use, or that a restored table would need, is kept.

#ifndef SIFTDB_DB_RECOVERY_SET_ASIDE_H_
#define SIFTDB_DB_RECOVERY_SET_ASIDE_H_

#include "absl/status/status.h"
#include "db/recovery/recovery.h"

namespace siftdb::internal {

// The logs are about to be replaced, so what they hold for such families goes into new tables,
// which `recovered.manifest` then lists. Fails with the family's damage where going on would lose
// something.
absl::Status SetAsideUnreadableFamilies(Recovered& recovered);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_SET_ASIDE_H_
