// Files in memory, for a program's own tests. Safe to share between threads.
//
//   auto files = std::make_shared<siftdb::MemoryFileSystem>();
//   auto db = siftdb::DB::Open("/any/path", {.file_system = files});
//
// A database in it can be closed, reopened, locked, checkpointed and destroyed as on a disk, and
// lasts as long as anything uses the file system.

#ifndef SIFTDB_MEMORY_FILE_SYSTEM_H_
#define SIFTDB_MEMORY_FILE_SYSTEM_H_

#include <memory>

#include "siftdb/export.h"

namespace siftdb {

namespace internal {
class FileSystem;
}

class SIFTDB_EXPORT MemoryFileSystem {
 public:
  MemoryFileSystem();

 private:
  friend class internal::FileSystem;

  std::shared_ptr<internal::FileSystem> files_;
};

}  // namespace siftdb

#endif  // SIFTDB_MEMORY_FILE_SYSTEM_H_
