// The one order of keys that siftdb has.

#ifndef SIFTDB_BINDINGS_LEVELDB_COMPARATOR_H_
#define SIFTDB_BINDINGS_LEVELDB_COMPARATOR_H_

#include <leveldb/comparator.h>
#include <leveldb/status.h>

namespace siftdb::drop_in {

// `NotSupported` unless `comparator` is LevelDB's bytewise one, or has its name and its answers.
leveldb::Status CheckComparator(const leveldb::Comparator* comparator);

}  // namespace siftdb::drop_in

#endif  // SIFTDB_BINDINGS_LEVELDB_COMPARATOR_H_
