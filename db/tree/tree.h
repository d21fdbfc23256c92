// One family's memtables and tables, and the view of them that readers take. It knows nothing of
// logs or the manifest. Safe to share between threads.

#ifndef SIFTDB_DB_TREE_TREE_H_
#define SIFTDB_DB_TREE_TREE_H_

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "db/tree/view.h"
#include "db/work_counters.h"
#include "util/cache/memory_ledger.h"
#include "util/sync/hazard.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

// A family as recovery finds it, or as it is created.
struct TreeContents {
  FamilyId id = FamilyId::kDefault;
  std::string name;
  FamilySettings settings;
  Sequence flushed_sequence{};
  std::shared_ptr<const Version> version;
  std::shared_ptr<Memtable> memtable;  // what the logs held
};

// The size of a family's write buffer while no other competes for the memory budget.
size_t WriteBufferBytes(const FamilyOptions& options, const MemoryLedger& ledger);

class Tree {
 public:
  Tree(const TreeContents& contents, MemoryLedger& ledger);

  FamilyId id() const { return id_; }
  const std::string& name() const { return name_; }
  const ReadCounts& counts() const { return *counts_; }
  WorkCounters& work_counters() { return work_counters_; }

  // A counted reference; null once closed. `ViewGuard` is cheaper for a short read.
  std::shared_ptr<const View> view() const;
  bool is_open() const { return published_.load(std::memory_order_acquire) != nullptr; }
  // Why it is not.
  absl::Status ClosedStatus() const;

  // These three copy what the view says, for the sake of every write.
  size_t level0_count() const { return level0_count_.load(std::memory_order_relaxed); }
  size_t write_buffer_bytes() const { return write_buffer_bytes_.load(std::memory_order_relaxed); }
  std::chrono::milliseconds time_to_live() const {
    return time_to_live_.load(std::memory_order_relaxed);
  }

  // For the one thread that is writing, while the tree is open.

  void Add(std::string_view key, const Entry& entry) {
    if (buffer_charge_ == nullptr) [[unlikely]]
      buffer_charge_ = ledger_.ChargeBuffer();
    active_->Add(key, entry);
  }
  const Memtable& active_memtable() const { return *active_; }
  bool IsFull(const Memtable& memtable) const {
    return memtable.used_bytes() >= std::min(write_buffer_bytes(), ledger_.buffer_bytes());
  }
  void SealActiveMemtable();

  // For a read-only database. Keeps the merge operator, unless the new settings name another.
  void Replace(const TreeContents& contents);

  // Publishes a changed copy of the view, unless the tree is closed.
  void Update(absl::FunctionRef<void(View&)> change);

  // Lets go of replaced views, but for any that a slow lookup still uses, which stay until next
  // time. This is where memtables are freed and files removed, so writers leave it to background
  // jobs.
  void ReleaseOldViews();

  // With no writer running.
  enum class End { kClosed, kDropped };
  void Close(End end);

 private:
  friend class ViewGuard;

  void Publish(std::shared_ptr<const View> next) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  alignas(kCacheLineBytes) std::atomic<const View*> published_ = nullptr;
  std::atomic<size_t> level0_count_ = 0;
  std::atomic<size_t> write_buffer_bytes_ = 0;
  std::atomic<std::chrono::milliseconds> time_to_live_{};
  const FamilyId id_;
  std::atomic<bool> dropped_ = false;
  MemoryLedger& ledger_;  // used only while the tree is open
  std::shared_ptr<Memtable> active_;
  MemoryLedger::Charge buffer_charge_;  // while `active_` is not empty
  const std::string name_;
  const std::shared_ptr<ReadCounts> counts_ = std::make_shared<ReadCounts>();
  WorkCounters work_counters_;

  alignas(kCacheLineBytes) mutable Mutex mutex_;
  std::shared_ptr<const View> current_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::shared_ptr<const View>> replaced_ ABSL_GUARDED_BY(mutex_);
};

// Holds a tree's view for one short read, writing to no shared memory. A thread holds one at a
// time, and meanwhile runs no caller's code that may use a database.
class ViewGuard {
 public:
  explicit ViewGuard(const Tree& tree)
      : source_(tree.published_),
        slot_(ThreadSlot::Current()),
        view_(slot_.Guard<HazardKind::kView>(source_)) {}
  ViewGuard(const ViewGuard&) = delete;
  ViewGuard& operator=(const ViewGuard&) = delete;
  ~ViewGuard() { slot_.Release(HazardKind::kView); }

  // Null once the tree is closed.
  const View* get() const { return view_; }
  const ThreadSlot& slot() const { return slot_; }

  // If the tree has a newer view, takes that instead and is true.
  bool Renew() {
    if (source_.load(std::memory_order_acquire) == view_) [[likely]]
      return false;
    view_ = slot_.Guard<HazardKind::kView>(source_);
    return true;
  }

 private:
  const std::atomic<const View*>& source_;
  ThreadSlot& slot_;
  const View* view_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TREE_TREE_H_
