#include "util/fs/read_queue.h"

#include <algorithm>
#include <cerrno>
#include <thread>
#include <utility>

#include "util/fs/posix/descriptor.h"
#include "util/fs/posix/sectors.h"

// Last, since it defines macros with everyday names.
#include <liburing.h>

namespace siftdb::internal {

class ReadRing {
 public:
  ReadRing() {
    pending_.reserve(ReadQueue::kMaxReads);
    outcome_ = io_uring_queue_init(ReadQueue::kMaxReads, &ring_, 0);
    if (outcome_ != 0) return;
    SetClosedInChildren(ring_.ring_fd, true);
    io_uring_ring_dontfork(&ring_);
  }
  ReadRing(const ReadRing&) = delete;
  ReadRing& operator=(const ReadRing&) = delete;
  ~ReadRing() {
    if (outcome_ != 0 || fork_.in_child()) return;
    SetClosedInChildren(ring_.ring_fd, false);
    io_uring_queue_exit(&ring_);
  }

  bool is_usable() const { return outcome_ == 0 && !is_jammed_; }
  // Whether it failed for more than a passing shortage.
  bool was_refused() const {
    return outcome_ != 0 && outcome_ != -EMFILE && outcome_ != -ENFILE && outcome_ != -ENOMEM;
  }

  void Submit(int descriptor, std::span<BatchedRead> reads) {
    if (is_jammed_) return;
    // All memory first: an exception must not leave an entry in the ring for the next batch.
    const size_t first = pending_.size();
    for (BatchedRead& read : reads.first(std::min(reads.size(), ReadQueue::kMaxReads - first)))
      pending_.push_back({&read, Sectors(read.offset, read.buffer.size())});
    for (Pending& pending : std::span(pending_).subspan(first)) {
      io_uring_sqe* const entry = io_uring_get_sqe(&ring_);
      const std::span<char> memory = pending.sectors.span();
      io_uring_prep_read(entry, descriptor, memory.data(), memory.size(), pending.sectors.offset());
      io_uring_sqe_set_data(entry, &pending);
    }
    const size_t taken = std::max(io_uring_submit(&ring_), 0);
    in_flight_ += taken;
    // What the kernel has left in the ring names a descriptor that may soon be another file's.
    is_jammed_ = taken < pending_.size() - first;
  }

  // Never gives up, since the kernel writes to the sectors until their reads are complete.
  void Drain() {
    while (in_flight_ > 0) {
      io_uring_cqe* completion = nullptr;
      // This call submits nothing, even from a jammed ring.
      if (io_uring_wait_cqe(&ring_, &completion) != 0) {
        std::this_thread::yield();
        continue;
      }
      const auto& [read, sectors] = *static_cast<Pending*>(io_uring_cqe_get_data(completion));
      read->done =
          sectors.CopyTo(read->buffer, std::max(completion->res, 0)) == read->buffer.size();
      io_uring_cqe_seen(&ring_, completion);
      --in_flight_;
    }
    pending_.clear();
  }

 private:
  struct Pending {
    BatchedRead* read;
    Sectors sectors;
  };

  const ForkDetector fork_;
  io_uring ring_{};
  int outcome_ = 0;  // of setting it up: 0, or an error number negated
  bool is_jammed_ = false;
  std::vector<Pending> pending_;  // never moved, as the kernel holds their addresses
  size_t in_flight_ = 0;
};

ReadRings::ReadRings() = default;
ReadRings::~ReadRings() = default;

void ReadRings::Close() {
  const MutexLock lock(mutex_);
  closed_ = true;
  idle_.clear();
}

std::unique_ptr<ReadRing> ReadRings::Take() {
  if (fork_.in_child()) return nullptr;
  const MutexLock lock(mutex_);
  if (closed_) return nullptr;
  std::unique_ptr<ReadRing> ring;
  if (!idle_.empty()) {
    ring = std::move(idle_.back());
    idle_.pop_back();
    return ring;
  }
  idle_.reserve(++made_);  // so that `Return`, which a destructor calls, cannot throw
  ring = std::make_unique<ReadRing>();
  if (ring->is_usable()) return ring;
  --made_;
  closed_ = ring->was_refused();
  return nullptr;
}

void ReadRings::Return(std::unique_ptr<ReadRing> ring) {
  const MutexLock lock(mutex_);
  if (ring->is_usable() && !closed_) {
    idle_.push_back(std::move(ring));
  } else {
    --made_;
  }
}

ReadQueue::ReadQueue(ReadRings& rings) : rings_(rings) {}

ReadQueue::~ReadQueue() {
  if (ring_ == nullptr) return;
  ring_->Drain();
  rings_.Return(std::move(ring_));
}

void ReadQueue::Submit(int descriptor, std::span<BatchedRead> reads) {
  if (!std::exchange(has_asked_for_ring_, true)) ring_ = rings_.Take();
  if (ring_ != nullptr) ring_->Submit(descriptor, reads);
}

}  // namespace siftdb::internal
