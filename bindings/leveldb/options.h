// LevelDB's options as siftdb's. docs/leveldb.md has the table.

#ifndef SIFTDB_BINDINGS_LEVELDB_OPTIONS_H_
#define SIFTDB_BINDINGS_LEVELDB_OPTIONS_H_

#include <leveldb/options.h>

#include "siftdb/options.h"

namespace siftdb::drop_in {

// Takes the tuning and the log. The comparator and the `Env` are for the caller to check.
Options MapOptions(const leveldb::Options& options);

}  // namespace siftdb::drop_in

#endif  // SIFTDB_BINDINGS_LEVELDB_OPTIONS_H_
