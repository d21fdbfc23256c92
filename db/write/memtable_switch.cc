#include "db/write/memtable_switch.h"

#include <algorithm>

#include "db/compaction/tier_picker.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

constexpr size_t kMaxImmutableMemtables = 2;  // of one family

// The bounds on all families together, in write buffers.
constexpr uint64_t kMaxActiveBuffers = 2;
constexpr uint64_t kMaxImmutableBuffers = 2;
// With their filters and unused ends. A family that is waiting for a flush cannot be switched, so
// without this many families would each fill a whole buffer while the disk lags.
constexpr uint64_t kMaxBuffersInMemory = 3;
constexpr uint64_t kMaxOlderWalBuffers = 3;

// A family that is seldom written would otherwise keep every log since its last flush.
constexpr size_t kLeastMaxOlderWals = 16;

// Leaves room for the flush, and for a step of a merge after it.
constexpr uint64_t kFreeBytesPerUnflushed = 4;

constexpr size_t kMaxEventsInWal = 1 << 14;

}  // namespace

bool MemtableSwitch::HasRoom(const ColumnFamily& family, When when) const {
  const ReadStateGuard guard(family);
  if (guard.get() == nullptr || guard.get()->memtables.front()->empty() ||
      (when == When::kIfFull && !family.needs_switch()))
    return true;
  // Where compaction is stuck, the deletions that can free it must still reach a table.
  return guard.get()->immutable().size() < kMaxImmutableMemtables &&
         families_.immutable_bytes() / kMaxImmutableBuffers < unit_bytes() &&
         (family.level0_runs() < kLevel0StopRuns || family.has_compaction_error());
}

bool MemtableSwitch::IsCrowded() const {
  const uint64_t active = active_bytes_;
  const uint64_t immutable = families_.immutable_bytes();
  return active > 0 && immutable > 0 && (active + immutable) / kMaxBuffersInMemory >= unit_bytes();
}

void MemtableSwitch::NoteFirstWrite(Sequence first, ColumnFamily& family) {
  families_.AddUnflushed(first, family);
  unit_bytes_ = std::max<uint64_t>(
      unit_bytes(), std::min<uint64_t>(family.write_buffer_bytes(), uint64_t{1} << 56));
}

void MemtableSwitch::NoteEvent(const WalEvent& event) {
  if (event.kind == WalEvent::Kind::kDropFamily || ++events_in_wal_ >= kMaxEventsInWal)
    is_due_ = wants_new_wal_ = true;
}

absl::StatusOr<std::optional<ColumnFamilies>> MemtableSwitch::Try(
    std::span<ColumnFamily* const> wanted, When when, Sequence last) {
  std::set<ColumnFamily*> due;
  for (ColumnFamily* family : wanted) {
    if (!family->is_open() || family->active_memtable().empty() ||
        (when == When::kIfFull && !family->needs_switch()))
      continue;
    if (HasRoom(*family, when)) {
      due.insert(family);
    } else if (when != When::kIfThereIsRoom) {
      return std::nullopt;
    }
  }
  if (is_due()) {
    WeighActiveMemtables();
    if (IsCrowded()) return std::nullopt;
    active_bytes_ = 0;
    AddLargest(due);
    most_bytes_for_disk_ = FreeDiskBytes() / kFreeBytesPerUnflushed;
    AddForDiskSpace(due);
    wants_new_wal_ |= wals_.live_bytes() >= unit_bytes() + unit_bytes() / 4;
  }
  const bool rotates =
      wants_new_wal_ || (!due.empty() && (when != When::kBeforeSync || !MayKeepWal(due)));
  if (rotates && !wals_.has_spare()) return std::nullopt;
  is_due_ = wants_new_wal_ = false;
  unchecked_bytes_ = 0;

  // So an immutable memtable's writes are either synced or all in older logs, which a flush can
  // sync beside the writer.
  if (rotates) {
    SIFTDB_RETURN_IF_ERROR(wals_.Rotate(last));
    events_in_wal_ = 0;
    wal_lacks_writes_ = false;
    AddHoldersOfOldWals(due);
  } else if (!due.empty()) {
    SIFTDB_RETURN_IF_ERROR(wals_.Sync());
  }
  ColumnFamilies switched;
  for (ColumnFamily* family : due) {
    families_.NoteImmutable(family->active_memtable());
    family->SwitchMemtable();
    switched.push_back(family->shared_from_this());
  }
  std::ranges::sort(switched, {}, &ColumnFamily::id);
  return switched;
}

// Whatever its level 0 holds, as no other family's writer may wait for its compactions.
bool MemtableSwitch::CanBeForced(const ColumnFamily& family) const {
  const ReadStateGuard guard(family);
  return guard.get() != nullptr && guard.get()->immutable().empty() &&
         !family.active_memtable().empty();
}

// A memtable's value files end with its log. And only the end of a log tells its readers that the
// writes which skipped it are in tables. Small write buffers are to mean small logs as well.
bool MemtableSwitch::MayKeepWal(const std::set<ColumnFamily*>& due) const {
  const auto has_large_values = [](const ColumnFamily* family) {
    return family->active_memtable().referenced_bytes() > 0;
  };
  const auto [memtables, buffer_bytes] = families_.UnflushedBuffers();
  return wals_.IsShort() && wals_.live_bytes() < buffer_bytes && !wal_lacks_writes_ &&
         std::ranges::none_of(due, has_large_values);
}

void MemtableSwitch::WeighActiveMemtables() {
  std::set<FamilyId> weighed;
  uint64_t used_bytes = 0;
  uint64_t memory_bytes = 0;
  for (const auto& family : families_.WithUnflushed()) {
    if (!family->is_open() || !weighed.insert(family->id()).second) continue;
    used_bytes += family->active_memtable().used_bytes();
    memory_bytes += family->active_memtable().memory_bytes();
  }
  active_bytes_ = weighed.size() > 1 && used_bytes > unit_bytes() / 4 ? memory_bytes : 0;
}

void MemtableSwitch::AddLargest(std::set<ColumnFamily*>& due) const {
  const ColumnFamilies written = families_.WithUnflushed();
  uint64_t bytes = 0;
  for (const auto& family : written)
    bytes += CanBeForced(*family) ? family->active_memtable().used_bytes() : 0;
  if (bytes / kMaxActiveBuffers < unit_bytes()) return;
  for (const auto& family : written) {
    if (CanBeForced(*family) && family->active_memtable().used_bytes() >= bytes / written.size())
      due.insert(family.get());
  }
}

// A log goes, and replaced data shows, only with a flush. So that has to come while it still fits.
void MemtableSwitch::AddForDiskSpace(std::set<ColumnFamily*>& due) const {
  constexpr uint64_t kLeastBytesWorthATable = 16 << 10;
  const ColumnFamilies written = families_.WithUnflushed();
  uint64_t bytes = 0;
  for (const auto& family : written)
    bytes += CanBeForced(*family) ? family->active_memtable().used_bytes() : 0;
  if (std::max(bytes, wals_.live_bytes()) < most_bytes_for_disk_) return;
  for (const auto& family : written) {
    if (!CanBeForced(*family) || family->level0_runs() + 1 >= kLevel0StopRuns) continue;
    const Memtable& memtable = family->active_memtable();
    if (memtable.used_bytes() + memtable.referenced_bytes() >= kLeastBytesWorthATable)
      due.insert(family.get());
  }
}

void MemtableSwitch::AddHoldersOfOldWals(std::set<ColumnFamily*>& due) const {
  // Each family's switch changes the log, so many families are allowed many short ones.
  const auto [memtables, buffer_bytes] = families_.UnflushedBuffers();
  const Sequence overdue = wals_.EndOfExcess(
      std::max(kLeastMaxOlderWals, 2 * memtables),
      std::min(kMaxOlderWalBuffers * std::min(buffer_bytes, unit_bytes()), most_bytes_for_disk_));
  for (const auto& family : families_.WithUnflushed(overdue)) {
    if (CanBeForced(*family)) due.insert(family.get());
  }
}

}  // namespace siftdb::internal
