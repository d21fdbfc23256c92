// Whose files a directory holds, going by their names.

#ifndef SIFTDB_BINDINGS_LEVELDB_DIRECTORY_H_
#define SIFTDB_BINDINGS_LEVELDB_DIRECTORY_H_

#include <leveldb/status.h>

#include <string>

namespace siftdb::drop_in {

// Such as `000012-9f3a61c2.sst`, the manifest or the lock.
bool IsSiftdbFile(const std::string& name);

// `NotSupported`, with the command that imports it, if LevelDB has data in `directory`. It is never
// `Corruption`, to which programs answer by repairing or destroying the database.
leveldb::Status CheckNotLevelDb(const std::string& directory);

}  // namespace siftdb::drop_in

#endif  // SIFTDB_BINDINGS_LEVELDB_DIRECTORY_H_
