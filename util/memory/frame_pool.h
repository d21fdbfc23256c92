// Memory for cached blocks of the usual size, on huge pages.
//
// A large cache on small pages outgrows the processor's address translation too, which in a virtual
// machine makes every hit half as slow again. Safe to share between threads.

#ifndef SIFTDB_UTIL_MEMORY_FRAME_POOL_H_
#define SIFTDB_UTIL_MEMORY_FRAME_POOL_H_

#include <cstddef>
#include <memory>
#include <vector>

#include "util/memory/aligned_buffer.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

// Must be owned by a `shared_ptr`: frames keep their pool alive.
class FramePool : public std::enable_shared_from_this<FramePool> {
 public:
  // A 4 KiB block with its headers.
  static constexpr size_t kFrameBytes = 4096 + 128;

  char* Take();

  static void Return(char* frame);

  // A page whose last frame has come back is kept for a while: a compaction empties many that the
  // next reads fill again, and a new one holds its reader up for as long as fifty reads take. Each
  // call gives a few of them back to the system.
  void ReleaseSomeIdlePages();

 private:
  struct Page;

  Mutex mutex_;
  std::vector<Page*> with_room_ ABSL_GUARDED_BY(mutex_);
  std::vector<AlignedBuffer> idle_ ABSL_GUARDED_BY(mutex_);
  size_t page_count_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_MEMORY_FRAME_POOL_H_
