// Chunks of mapped pages that one arena has left for the next. The system faults in and clears each
// new page, which takes a busy writer a seventh of its time and shows in its tail latency. Safe to
// share between threads.

#ifndef SIFTDB_UTIL_MEMORY_SPARE_PAGES_H_
#define SIFTDB_UTIL_MEMORY_SPARE_PAGES_H_

#include <array>
#include <bit>
#include <cstddef>
#include <vector>

#include "util/base/process.h"
#include "util/memory/aligned_buffer.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class SparePages {
 public:
  // Smaller chunks come from the heap, which reuses them itself.
  static bool Lends(size_t size_bytes) {
    return std::has_single_bit(size_bytes) && size_bytes >= kMinMappedBytes &&
           size_bytes <= kHugePageBytes;
  }

  // A spare one, or else a new one. So there are never more of a size than have been in use at
  // once.
  AlignedBuffer Take(size_t size_bytes);
  // Chunks that came from `Take`.
  void Give(std::vector<AlignedBuffer> chunks);

  enum class Keep {
    kAsManyAsTaken,  // since the last `Release`
    kNone,
    kNoneEver,
  };
  // Gives the others back to the system.
  void Release(Keep keep);

  size_t size_bytes() const;

 private:
  struct SizeClass {
    std::vector<AlignedBuffer> chunks;
    size_t lent = 0;
    size_t taken = 0;
  };

  SizeClass& ClassOf(size_t size_bytes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return classes_[std::countr_zero(size_bytes / kMinMappedBytes)];
  }

  const ForkDetector fork_;
  mutable Mutex mutex_;
  std::array<SizeClass, std::bit_width(kHugePageBytes / kMinMappedBytes)> classes_
      ABSL_GUARDED_BY(mutex_);
  bool keeps_ ABSL_GUARDED_BY(mutex_) = true;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_MEMORY_SPARE_PAGES_H_
