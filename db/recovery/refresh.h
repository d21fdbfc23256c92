// Brings a forest to what a recovery found: an empty one, or that of a read-only database.

#ifndef SIFTDB_DB_RECOVERY_REFRESH_H_
#define SIFTDB_DB_RECOVERY_REFRESH_H_

#include "db/recovery/recovery.h"
#include "db/tree/forest.h"

namespace siftdb::internal {

// Trees that it has lost are closed, and the rest keep their handles and their merge operators.
void Adopt(const Recovered& recovered, Forest& forest);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_REFRESH_H_
