// `leveldb::RepairDB`. The code that salvages a database is in kvtool and not in the library, so a
// damaged one is handed to `kvtool repair`.

#ifndef SIFTDB_BINDINGS_LEVELDB_REPAIR_H_
#define SIFTDB_BINDINGS_LEVELDB_REPAIR_H_

#include <leveldb/env.h>

#include <string>

namespace siftdb::drop_in {

// Leaves a sound database as it is, and like LevelDB makes an empty one where there is none. What
// can be read of a damaged one takes its place in one step, and the old files and a report of the
// losses go to a folder `lost` in it. `log` may be null.
leveldb::Status Repair(const std::string& directory, leveldb::Logger* log);

}  // namespace siftdb::drop_in

#endif  // SIFTDB_BINDINGS_LEVELDB_REPAIR_H_
