// siftdb's database behind LevelDB's interface.

#ifndef SIFTDB_BINDINGS_LEVELDB_DATABASE_H_
#define SIFTDB_BINDINGS_LEVELDB_DATABASE_H_

#include <leveldb/db.h>

#include <memory>

#include "siftdb/db.h"

namespace siftdb::drop_in {

// For the caller to delete. `log`, which may be null, hears of failures in the calls to which
// LevelDB gives no status.
leveldb::DB* NewAdapter(std::unique_ptr<DB> db, leveldb::Logger* log);

}  // namespace siftdb::drop_in

#endif  // SIFTDB_BINDINGS_LEVELDB_DATABASE_H_
