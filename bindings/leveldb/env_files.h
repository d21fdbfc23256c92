// The files that `leveldb::Env::Default` opens for a program's own use. A database uses none.

#ifndef SIFTDB_BINDINGS_LEVELDB_ENV_FILES_H_
#define SIFTDB_BINDINGS_LEVELDB_ENV_FILES_H_

#include <leveldb/env.h>

#include <string>

namespace siftdb::drop_in {

// Each takes over `descriptor`, and is for the caller to delete. `path` is for its errors.
leveldb::SequentialFile* NewSequentialReader(std::string path, int descriptor);
leveldb::RandomAccessFile* NewRandomReader(std::string path, int descriptor);
leveldb::WritableFile* NewWriter(std::string path, int descriptor);
leveldb::Logger* NewFileLogger(std::string path, int descriptor);
leveldb::FileLock* NewHeldLock(std::string path, int descriptor);

}  // namespace siftdb::drop_in

#endif  // SIFTDB_BINDINGS_LEVELDB_ENV_FILES_H_
