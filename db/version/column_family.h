// One column family: its memtables and tables, and the read state that readers take of them. It
// knows nothing of logs or the manifest. Safe to share between threads.

#ifndef SIFTDB_DB_VERSION_COLUMN_FAMILY_H_
#define SIFTDB_DB_VERSION_COLUMN_FAMILY_H_

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "db/files/value_file.h"
#include "db/files/value_file_writer.h"
#include "db/format/manifest_state.h"
#include "db/format/settings.h"
#include "db/state/counters.h"
#include "db/version/read_state.h"
#include "db/version/version.h"
#include "memtable/memtable.h"
#include "util/base/prefetch.h"
#include "util/cache/memory_ledger.h"
#include "util/kv/entry.h"
#include "util/sync/hazard.h"
#include "util/sync/lock_order.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

// A family as recovery finds it, or as it is created.
struct FamilyContents {
  FamilyId id = FamilyId::kDefault;
  std::string name;
  FamilySettings settings;
  Sequence flushed_sequence{};
  std::shared_ptr<const Version> version;
  std::shared_ptr<Memtable> memtable;  // what the logs held
  absl::Status damage = {};            // if a table cannot be opened; `version` is then empty
  ValueFiles value_files = {};         // that it refers to

  static FamilyContents Empty(const FamilyState& stored, const MemoryLedger& ledger);
};

class ColumnFamily : public std::enable_shared_from_this<ColumnFamily> {
 public:
  ColumnFamily(const FamilyContents& contents, MemoryLedger& ledger);

  FamilyId id() const { return id_; }
  const std::string& name() const { return *name_; }
  const ReadCounts& counts() const { return *counts_; }
  WorkCounters& work_counters() const { return work_counters_; }

  // A counted reference; null once closed. `ReadStateGuard` is cheaper for a short read.
  std::shared_ptr<const ReadState> state() const;
  // Whether an iterator or a job has such a reference just now, to this state or an older one.
  bool is_state_held() const;

  bool is_open() const { return published_.load(std::memory_order_acquire) != nullptr; }
  // Why it is not.
  absl::Status ClosedStatus() const;
  // Recovery could not open one of its tables. Such a family is never open, and `ClosedStatus` is
  // that damage until it is dropped or the database is closed.
  bool is_unreadable() const { return unreadable_; }
  bool exists() const { return is_open() || is_unreadable(); }

  // These copy what the read state says, for the sake of every write.
  size_t level0_runs() const { return level0_runs_.load(std::memory_order_relaxed); }
  size_t write_buffer_bytes() const { return write_buffer_bytes_.load(std::memory_order_relaxed); }
  std::chrono::milliseconds time_to_live() const {
    return time_to_live_.load(std::memory_order_relaxed);
  }

  // The size of the write buffer before any memory budget, which large values do not take from.
  uint64_t value_buffer_bytes() const {
    return value_buffer_bytes_.load(std::memory_order_relaxed);
  }
  // Whether a write of that belongs in a value file.
  bool IsLarge(EntryKind kind, size_t value_bytes) const {
    return value_bytes >= large_value_bytes_.load(std::memory_order_relaxed) &&
           kind == EntryKind::kValue;
  }

  bool IsFull(const Memtable& memtable) const {
    return memtable.used_bytes() >= std::min(write_buffer_bytes(), ledger_.buffer_bytes()) ||
           memtable.referenced_bytes() >= value_buffer_bytes();
  }
  // Whether the last write left the active memtable full.
  bool needs_switch() const { return needs_switch_.load(std::memory_order_relaxed); }

  // Why compaction cannot go on: a damaged table, or too little room on the disk. OK if it can.
  absl::Status compaction_error() const;
  bool has_compaction_error() const { return has_error_.load(std::memory_order_relaxed); }
  void SetCompactionError(absl::Status error);

  // An ingest keeps the family's writers out while it empties the memtables.
  bool is_paused() const { return paused_.load(std::memory_order_relaxed); }
  // False if it was so already.
  bool SetPaused(bool paused) { return paused_.exchange(paused) != paused; }

  // Whether its writers have to give way to a commit that has `Precedence`.
  bool is_claimed() const { return claimed_.load(std::memory_order_relaxed); }
  void SetClaimed(bool claimed) { claimed_ = claimed; }

  // Under the commit lock, while the family is open.

  Memtable::Place Approach(std::string_view key, Sequence sequence) {
    return active_->Approach(key, sequence);
  }
  void Add(std::string_view key, const Entry& entry, Memtable::Place place = {}) {
    if (buffer_charge_ == nullptr) [[unlikely]]
      buffer_charge_ = ledger_.ChargeBuffer();
    active_->Add(key, entry, place);
    if (IsFull(*active_)) [[unlikely]]
      needs_switch_.store(true, std::memory_order_relaxed);
  }
  // Before a log record or an entry of the active memtable refers to it. `writer` may be null.
  void AddValueFile(std::shared_ptr<ValueFile> file, std::shared_ptr<ValueFileWriter> writer);
  // Takes that back, as nothing has come to refer to it.
  void RemoveValueFile(ValueFile& file);
  const Memtable& active_memtable() const { return *active_; }
  // Makes the active memtable immutable.
  void SwitchMemtable();

  // For the catalog. All but the last do nothing once the family is closed.

  // `version` holds the so many oldest memtables too, and all writes up to `flushed_sequence`. Any
  // keys that it has from an ingest lie in the ranges `ingested`.
  void InstallVersion(std::shared_ptr<const Version> version, Sequence flushed_sequence,
                      size_t flushed_memtables, std::span<const KeyRange> ingested);
  void InstallSettings(const FamilySettings& settings);
  // Once the memtables are empty and the logs gone: those of a commit that failed.
  void ForgetUnflushedValueFiles();
  // For the one thread that refreshes a read-only database, while the family is open.
  FamilyContents Contents() const;

  // For a read-only database. Keeps the merge operator, unless the new settings name another.
  void Replace(const FamilyContents& contents);
  // With no writer running.
  enum class End { kClosed, kDropped };
  void Close(End end);

  // Lets go of replaced read states, but for any that a slow lookup still uses, which stay until
  // next time. This is where memtables are freed and files removed, so no lock may be held.
  void ReleaseOldStates();

 private:
  friend class ReadStateGuard;

  void Change(absl::FunctionRef<void(ReadState&)> change);
  void Publish(std::shared_ptr<const ReadState> next) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  alignas(kCacheLineBytes) std::atomic<const ReadState*> published_ = nullptr;
  std::atomic<size_t> level0_runs_ = 0;
  std::atomic<size_t> write_buffer_bytes_ = 0;
  std::atomic<size_t> large_value_bytes_ = 0;
  std::atomic<uint64_t> value_buffer_bytes_ = 0;
  std::atomic<std::chrono::milliseconds> time_to_live_{};
  const FamilyId id_;
  std::atomic<bool> needs_switch_ = false;
  std::atomic<bool> has_error_ = false;
  std::atomic<bool> paused_ = false;
  std::atomic<bool> claimed_ = false;
  std::atomic<bool> dropped_ = false;
  std::atomic<bool> unreadable_;
  MemoryLedger& ledger_;  // used only while the family is open

  std::shared_ptr<Memtable> active_;
  MemoryLedger::Charge buffer_charge_;  // while `active_` is not empty

  const std::shared_ptr<const std::string> name_;
  const absl::Status damage_;
  const std::shared_ptr<ReadCounts> counts_ = std::make_shared<ReadCounts>();

  alignas(kCacheLineBytes) mutable WorkCounters work_counters_;
  mutable Mutex mutex_{LockRank::kFamily};
  std::shared_ptr<const ReadState> current_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::shared_ptr<const ReadState>> replaced_ ABSL_GUARDED_BY(mutex_);
  absl::Status error_ ABSL_GUARDED_BY(mutex_);
};

using ColumnFamilies = std::vector<std::shared_ptr<ColumnFamily>>;

// Holds a family's read state for one short read, writing to no shared memory. A thread holds one
// at a time, and meanwhile runs no caller's code that may use a database.
class ReadStateGuard {
 public:
  explicit ReadStateGuard(const ColumnFamily& family)
      : source_(family.published_),
        slot_(ThreadSlot::Current()),
        state_(slot_.Guard<HazardKind::kReadState>(source_)) {}
  ReadStateGuard(const ReadStateGuard&) = delete;
  ReadStateGuard& operator=(const ReadStateGuard&) = delete;
  ~ReadStateGuard() { slot_.Release(HazardKind::kReadState); }

  // Null once the family is closed.
  const ReadState* get() const { return state_; }
  const ThreadSlot& slot() const { return slot_; }

  // If the family has a newer read state, takes that instead and is true.
  bool Renew() {
    if (source_.load(std::memory_order_acquire) == state_) [[likely]]
      return false;
    state_ = slot_.Guard<HazardKind::kReadState>(source_);
    return was_renewed_ = true;
  }
  // Addresses cannot tell that: a new state may have the one of a state that has been let go.
  bool was_renewed() const { return was_renewed_; }

 private:
  const std::atomic<const ReadState*>& source_;
  ThreadSlot& slot_;
  const ReadState* state_;
  bool was_renewed_ = false;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_COLUMN_FAMILY_H_
