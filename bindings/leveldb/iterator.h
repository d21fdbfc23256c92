// siftdb's iterator behind LevelDB's interface.

#ifndef SIFTDB_BINDINGS_LEVELDB_ITERATOR_H_
#define SIFTDB_BINDINGS_LEVELDB_ITERATOR_H_

#include <leveldb/iterator.h>

#include "siftdb/iterator.h"

namespace siftdb::drop_in {

// For the caller to delete.
leveldb::Iterator* NewAdapter(Iterator iterator);

}  // namespace siftdb::drop_in

#endif  // SIFTDB_BINDINGS_LEVELDB_ITERATOR_H_
