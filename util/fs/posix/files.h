// Real files, over descriptors that are already open.

#ifndef SIFTDB_UTIL_FS_POSIX_FILES_H_
#define SIFTDB_UTIL_FS_POSIX_FILES_H_

#include <memory>

#include "util/fs/file_system.h"
#include "util/fs/posix/descriptor.h"

namespace siftdb::internal {

// `kDirect` needs a descriptor opened with `O_DIRECT`.
std::unique_ptr<ReadableFile> NewPosixReadableFile(Descriptor descriptor, ReadMode mode);

// The file must be empty, and open for reading and writing.
std::unique_ptr<WritableFile> NewPosixWritableFile(Descriptor descriptor, WriteMode mode);

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FS_POSIX_FILES_H_
