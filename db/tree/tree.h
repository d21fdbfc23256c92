// One family's memtables and tables, and the view of them that readers take. It knows nothing of
// logs or the manifest. Safe to share between threads.

#ifndef SIFTDB_DB_TREE_TREE_H_
#define SIFTDB_DB_TREE_TREE_H_

#include <atomic>
#include <memory>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "db/tree/version.h"
#include "memtable/memtable.h"
#include "util/hazard.h"
#include "util/mutex.h"

namespace siftdb::internal {

// All that a read needs. Only the first memtable ever changes.
struct View : Guardable, std::enable_shared_from_this<View> {
  // Newest first: the one being written, then the sealed ones that wait for a flush.
  absl::InlinedVector<std::shared_ptr<const Memtable>, 3> memtables;
  std::shared_ptr<const Version> version;
  Sequence flushed_sequence{};  // every later write is in the memtables

  size_t sealed_count() const { return memtables.size() - 1; }
};

class Tree {
 public:
  Tree(std::shared_ptr<Memtable> memtable, std::shared_ptr<const Version> version,
       Sequence flushed_sequence, size_t write_buffer_bytes);

  // A counted reference; null once closed. `ViewGuard` is cheaper for a short read.
  std::shared_ptr<const View> view() const;

  size_t level0_count() const { return level0_count_.load(std::memory_order_relaxed); }

  // For the one thread that is writing.
  Memtable& active_memtable() { return *active_; }
  bool IsActiveMemtableFull() const { return active_->used_bytes() >= write_buffer_bytes_; }
  void SealActiveMemtable();

  // With `flushed`, `version` holds the oldest sealed memtable, which leaves the view.
  void Install(std::shared_ptr<const Version> version, bool flushed);

  // Lets go of replaced views, but for any that a slow lookup still uses, which stay until next
  // time.
  // This is where memtables are freed and files removed, so writers leave it to background jobs.
  void ReleaseOldViews();

  // With no writer and no job running.
  void Close();

 private:
  friend class ViewGuard;

  void Publish(std::shared_ptr<const View> next) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  alignas(kCacheLineBytes) std::atomic<const View*> published_ = nullptr;
  std::atomic<size_t> level0_count_ = 0;
  const size_t write_buffer_bytes_;
  std::shared_ptr<Memtable> active_;

  alignas(kCacheLineBytes) mutable Mutex mutex_;
  std::shared_ptr<const View> current_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::shared_ptr<const View>> replaced_ ABSL_GUARDED_BY(mutex_);
};

// Holds a tree's view for one short read, writing to no shared memory. A thread holds one at a
// time, and runs no caller's code meanwhile.
class ViewGuard {
 public:
  explicit ViewGuard(const Tree& tree)
      : slot_(ThreadSlot::Current()), view_(slot_.Guard<HazardKind::kView>(tree.published_)) {}
  ViewGuard(const ViewGuard&) = delete;
  ViewGuard& operator=(const ViewGuard&) = delete;
  ~ViewGuard() { slot_.Release(HazardKind::kView); }

  // Null once the tree is closed.
  const View* get() const { return view_; }
  const ThreadSlot& slot() const { return slot_; }

 private:
  ThreadSlot& slot_;
  const View* const view_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TREE_TREE_H_
