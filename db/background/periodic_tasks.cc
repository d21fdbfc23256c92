#include "db/background/periodic_tasks.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "db/catalog/edits.h"
#include "db/files/live_table.h"
#include "db/files/table_handle.h"
#include "db/version/read_state.h"
#include "siftdb/event.h"
#include "util/base/clock.h"

namespace siftdb::internal {

constexpr size_t kMaxIdleWals = 16;
constexpr uint64_t kMaxIdleWalBytes = uint64_t{1} << 20;

ColumnFamilies PeriodicTasks::DueForFlush(bool someone_waits) {
  const WallTime time = snapshots_.ExpiryTime();
  ColumnFamilies due;
  const MutexLock lock(mutex_);
  std::map<FamilyId, FlushPolicy> kept;
  for (const std::shared_ptr<ColumnFamily>& family : families_.all()) {
    FlushPolicy& policy = kept[family->id()] = std::move(policies_[family->id()]);
    const std::shared_ptr<const ReadState> state = family->state();
    if (state != nullptr && policy.IsDue(*family, *state, time, someone_waits))
      due.push_back(family);
  }
  policies_ = std::move(kept);

  // Once nothing is written, a few stray writes should not keep the logs of other families'
  // flushes.
  const Sequence visible = sequencer_.visible();
  if (std::exchange(last_seen_, visible) == visible && !someone_waits) {
    for (auto& family : families_.WithUnflushed(wals_.EndOfExcess(kMaxIdleWals, kMaxIdleWalBytes)))
      due.push_back(std::move(family));
  }
  return due;
}

void PeriodicTasks::ScheduleCompactions(bool someone_waits) {
  ColumnFamilies at_rest = families_.all();
  ColumnFamilies busy;
  if (const MutexLock lock(mutex_); !someone_waits) {
    std::erase_if(at_rest, [&](const auto& family) ABSL_NO_THREAD_SAFETY_ANALYSIS {
      const bool is_busy = !policies_[family->id()].is_at_rest();
      if (is_busy) busy.push_back(family);
      return is_busy;
    });
  }
  scheduler_.Schedule(busy, Scrutiny::kPeriodic);
  scheduler_.Schedule(at_rest, Scrutiny::kAtRest);
}

void PeriodicTasks::FitMemory() {
  families_.ReleaseOldStates();
  if (!ledger_.limit_bytes().has_value()) return;
  for (const std::shared_ptr<ColumnFamily>& family : families_.all()) FitFilters(*family);
}

void PeriodicTasks::FitFilters(ColumnFamily& family) {
  std::vector<std::shared_ptr<TableHandle>> tables;
  if (const std::shared_ptr<const ReadState> state = family.state()) {
    for (const auto& run : state->version->runs()) {
      for (const LiveTable* table : run->tables()) tables.push_back(table->handle());
    }
  }
  const auto bytes_of = [](const auto& table) {
    return static_cast<int64_t>(table->table().filters_bytes());
  };
  int64_t room = ledger_.filter_room_bytes();
  for (const auto& table : tables) room += table->filters() != nullptr ? bytes_of(table) : 0;

  // A version keeps the filters that it was made with, so each change needs a new one.
  bool has_changed = false;
  const auto publish = [&] {
    if (!std::exchange(has_changed, false)) return;
    catalog_.Apply(FilterEdit{&family});
    family.ReleaseOldStates();
  };
  std::vector<TableHandle*> wanted;
  for (const auto& table : tables) {
    const bool fits = bytes_of(table) <= room;
    room -= fits ? bytes_of(table) : 0;
    if (table->filters() == nullptr) {
      if (fits) wanted.push_back(table.get());
    } else if (!fits) {
      table->UnloadFilters();
      has_changed = true;
    }
  }
  publish();
  for (TableHandle* table : wanted) {
    if (absl::Status loaded = table->LoadFilters(); !loaded.ok())
      events_.Notify({.kind = Event::Kind::kBackgroundError,
                      .family = family.name(),
                      .error = std::move(loaded)});
    has_changed |= table->filters() != nullptr;
  }
  publish();
}

}  // namespace siftdb::internal
