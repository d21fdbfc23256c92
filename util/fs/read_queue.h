// Direct reads that the device works on together, through io_uring. That only saves time: where the
// kernel or a sandbox refuses it, the reads are simply not done, and their owner makes them one by
// one.

#ifndef SIFTDB_UTIL_FS_READ_QUEUE_H_
#define SIFTDB_UTIL_FS_READ_QUEUE_H_

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "util/base/process.h"
#include "util/fs/file_system.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class ReadRing;

// Rings that are kept between batches, since making one takes as long as several reads. Each has a
// descriptor, and there are as many as there have been batches at once. Safe to share between
// threads.
class ReadRings {
 public:
  ReadRings();
  ~ReadRings();

  // Frees them all, and makes no more.
  void Close();

 private:
  friend class ReadQueue;

  // Null if there is none to be had, as in a forked child, which would share its parent's.
  std::unique_ptr<ReadRing> Take();
  void Return(std::unique_ptr<ReadRing> ring);

  const ForkDetector fork_;
  Mutex mutex_;
  std::vector<std::unique_ptr<ReadRing>> idle_ ABSL_GUARDED_BY(mutex_);
  size_t made_ ABSL_GUARDED_BY(mutex_) = 0;  // those, and the ones in use
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
};

// For one thread. It takes no ring until the first direct read.
class ReadQueue {
 public:
  // Reads past this many are not done.
  static constexpr size_t kMaxReads = 64;

  explicit ReadQueue(ReadRings& rings);
  // Waits for the reads, and marks those that succeeded as done.
  ~ReadQueue();

  // The descriptor may be closed once this returns.
  void Submit(int descriptor, std::span<BatchedRead> reads);

 private:
  ReadRings& rings_;
  std::unique_ptr<ReadRing> ring_;
  bool has_asked_for_ring_ = false;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FS_READ_QUEUE_H_
