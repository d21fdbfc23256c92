// Gives families empty memtables and the writer a new log. That also keeps all memtables together,
// and all logs, within a few write buffers, however many families there are. It never waits: where
// there is no room, it says so. Under the commit lock, unless noted.

#ifndef SIFTDB_DB_WRITE_MEMTABLE_SWITCH_H_
#define SIFTDB_DB_WRITE_MEMTABLE_SWITCH_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>

#include "absl/status/statusor.h"
#include "db/format/wal_format.h"
#include "db/version/column_family.h"
#include "db/version/column_family_set.h"
#include "db/wal/wal_set.h"
#include "siftdb/options.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

class MemtableSwitch {
 public:
  enum class When {
    kIfFull,
    kNow,
    kIfThereIsRoom,  // passes over the families that have none
    kBeforeSync,     // now, for a caller that is about to sync the log anyway
  };

  MemtableSwitch(ColumnFamilySet& families, WalSet& wals) : families_(families), wals_(wals) {}

  // From any thread: whether the bounds on all families want a look.
  bool is_due() const { return is_due_.load(std::memory_order_relaxed); }

  // From any thread: whether `Try` can go ahead for this family, or need not.
  bool HasRoom(const ColumnFamily& family, When when) const;
  // From any thread: whether all memtables together have so much memory that `Try` waits for a
  // flush.
  bool IsCrowded() const;
  uint64_t FreeDiskBytes() const { return wals_.FreeBytes(); }
  bool has_spare_wal() const { return wals_.has_spare(); }

  void NoteFirstWrite(Sequence first, ColumnFamily& family);
  void NoteWrite(size_t bytes) {
    unchecked_bytes_ += bytes;
    if (unchecked_bytes_ >= kBytesBetweenChecks) [[unlikely]]
      is_due_.store(true, std::memory_order_relaxed);
  }
  void NoteUnlogged() { wal_lacks_writes_ = true; }
  // The live log may now hold little that any memtable needs, and so would never be changed.
  void NoteEvent(const WalEvent& event);

  // The families that it has switched, or nothing, with nothing changed, for lack of room. `last`
  // is the last sequence number so far. An error is one of the log.
  absl::StatusOr<std::optional<ColumnFamilies>> Try(std::span<ColumnFamily* const> wanted,
                                                    When when, Sequence last);

 private:
  static constexpr size_t kBytesBetweenChecks = size_t{2} << 20;

  uint64_t unit_bytes() const { return unit_bytes_.load(std::memory_order_relaxed); }
  bool CanBeForced(const ColumnFamily& family) const;
  bool MayKeepWal(const std::set<ColumnFamily*>& due) const;
  void WeighActiveMemtables();
  void AddLargest(std::set<ColumnFamily*>& due) const;
  void AddForDiskSpace(std::set<ColumnFamily*>& due) const;
  void AddHoldersOfOldWals(std::set<ColumnFamily*>& due) const;

  ColumnFamilySet& families_;
  WalSet& wals_;
  // What the bounds are multiples of: the largest write buffer so far, or the default one.
  std::atomic<uint64_t> unit_bytes_ = FamilyOptions().write_buffer_size.get();
  // The memory of the active memtables when last weighed, or 0 if they hold little or are of one
  // family.
  std::atomic<uint64_t> active_bytes_ = 0;
  std::atomic<bool> is_due_ = false;
  // What the disk's free space allows the memtables, and the older logs, as of the last look.
  uint64_t most_bytes_for_disk_ = ~uint64_t{0};
  size_t unchecked_bytes_ = 0;
  size_t events_in_wal_ = 0;
  bool wal_lacks_writes_ = false;
  bool wants_new_wal_ = false;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_MEMTABLE_SWITCH_H_
