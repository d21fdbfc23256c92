// Huge pages that one arena has left for the next. The system clears each new page, which takes a
// busy writer a seventh of its time. Safe to share between threads.

#ifndef SIFTDB_UTIL_MEMORY_SPARE_PAGES_H_
#define SIFTDB_UTIL_MEMORY_SPARE_PAGES_H_

#include <cstddef>
#include <vector>

#include "util/base/process.h"
#include "util/memory/aligned_buffer.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class SparePages {
 public:
  // A spare one, or else a new one. So there are never more than have been in use at once.
  AlignedBuffer Take();
  // Pages that came from `Take`.
  void Give(std::vector<AlignedBuffer> pages);

  enum class Keep {
    kAsManyAsTaken,  // since the last `Release`
    kNone,
    kNoneEver,
  };
  // Gives the others back to the system.
  void Release(Keep keep);

  size_t size_bytes() const;

 private:
  const ForkDetector fork_;
  mutable Mutex mutex_;
  std::vector<AlignedBuffer> pages_ ABSL_GUARDED_BY(mutex_);
  size_t lent_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t taken_ ABSL_GUARDED_BY(mutex_) = 0;
  bool keeps_ ABSL_GUARDED_BY(mutex_) = true;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_MEMORY_SPARE_PAGES_H_
