// Real files, over descriptors that are already open.

#ifndef SIFTDB_UTIL_FS_POSIX_FILES_H_
#define SIFTDB_UTIL_FS_POSIX_FILES_H_

#include <functional>
#include <memory>

#include "util/fs/file_system.h"
#include "util/fs/posix/descriptor.h"

namespace siftdb::internal {

// `kDirect` needs a descriptor opened with `O_DIRECT`.
std::unique_ptr<ReadableFile> NewPosixReadableFile(Descriptor descriptor, ReadMode mode);

// The file must be empty, and open for reading and writing. It is not mapped while
// `is_synced_by_others` says so.
std::unique_ptr<WritableFile> NewPosixWritableFile(
    Descriptor descriptor, WriteMode mode,
    std::function<bool()> is_synced_by_others = [] { return false; });

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FS_POSIX_FILES_H_
