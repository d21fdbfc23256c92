#include "db/engine/ingest.h"

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "db/background/scheduler.h"
#include "db/catalog/edits.h"
#include "db/compaction/manual_picker.h"
#include "db/compaction/plan.h"
#include "db/compaction/tier_picker.h"
#include "db/engine/arrival.h"
#include "db/engine/families.h"
#include "db/files/live_table.h"
#include "db/version/dead_spans.h"
#include "db/version/read_state.h"
#include "db/write/memtable_switch.h"
#include "db/write/write_controller.h"
#include "siftdb/limits.h"
#include "siftdb/options.h"
#include "table/read/table_iterator.h"
#include "util/base/status.h"
#include "util/kv/entry.h"

namespace siftdb::internal {
namespace {

// A link takes no time, so the checks of several files run side by side.
absl::Status BringInAll(Engine& engine, std::span<const std::filesystem::path> paths,
                        const FamilyOptions& family, bool may_link, std::deque<Arrival>& arrivals) {
  constexpr size_t kMaxChecksAtOnce = 4;
  absl::Status brought;
  absl::Status checked;
  size_t awaited = 0;
  while (arrivals.size() < paths.size() && brought.ok() && checked.ok()) {
    const std::filesystem::path& path = paths[arrivals.size()];
    brought = arrivals.emplace_back(engine).BringIn(path, family, may_link);
    if (arrivals.size() - awaited == kMaxChecksAtOnce) checked = arrivals[awaited++].AwaitCheck();
  }
  while (awaited < arrivals.size()) checked.Update(arrivals[awaited++].AwaitCheck());
  return checked.ok() ? brought : checked;
}

// Adds the table's range, less the gaps in it at which spans begin. A table that feeds several
// queues spans the dead keys between them. `keys` holds the ranges' ends.
void AddRangesAround(const DeadSpans& spans, const LiveTable& table, std::deque<std::string>& keys,
                     std::vector<KeyRange>& ranges) {
  KeyRange rest = table.range();
  TableIterator rows({CacheUse::kLookOnly});
  for (const std::string& begin : spans.BeginsWithin(rest)) {
    if (begin <= rest.smallest) continue;
    rows.SeekBefore(table.table(), begin);
    if (!rows.valid()) break;
    const std::string_view before = keys.emplace_back(rows.key());
    rows.Next();
    if (!rows.valid()) break;
    ranges.push_back({rest.smallest, before});
    rest.smallest = keys.emplace_back(rows.key());
  }
  ranges.push_back(rest);
}

// With the family paused.
absl::StatusOr<std::vector<TableRef>> CommitArrivals(Engine& engine,
                                                     const std::shared_ptr<ColumnFamily>& family,
                                                     std::deque<Arrival>& arrivals,
                                                     SequenceNumber* number) {
  SIFTDB_RETURN_IF_ERROR(Flush(engine, {family}, MemtableSwitch::When::kBeforeSync));
  IngestEdit edit{family.get(), {}, engine.sequencer().DeadlineAfter(family->time_to_live())};
  // The manifest will have the real sequence numbers. For a repair, any from now on will do.
  Sequence sequence = engine.sequencer().visible();
  for (Arrival& arrival : arrivals)
    SIFTDB_RETURN_IF_ERROR(arrival.Finish(sequence = sequence + 1, edit));
  std::deque<std::string> range_ends;
  if (const std::shared_ptr<const ReadState> state = family->state()) {
    for (const TableRef& table : edit.tables)
      AddRangesAround(state->hints->dead_spans, *table, range_ends, edit.ranges);
  }
  const OrderedEdit ordered = edit;
  SIFTDB_ASSIGN_OR_RETURN(sequence, engine.pipeline().Apply({.edit = &ordered}));
  if (number != nullptr) *number = Public(sequence);
  return std::move(edit.tables);
}

absl::Status CommitAndPlace(Engine& engine, const std::shared_ptr<ColumnFamily>& family,
                            std::deque<Arrival>& arrivals, SequenceNumber* number) {
  Scheduler& scheduler = engine.scheduler();
  // Most of what is in memory is flushed, and level 0 has room, before any writer has to pause.
  SIFTDB_RETURN_IF_ERROR(Flush(engine, {family}, MemtableSwitch::When::kBeforeSync));
  SIFTDB_RETURN_IF_ERROR(scheduler.WaitUntil(
      [&] { return family->level0_runs() < kLevel0StopRuns || family->has_compaction_error(); }));
  SIFTDB_RETURN_IF_ERROR(WriteController::Refusal(*family));

  std::optional<IngestPlacement> placement;
  bool is_committed = false;
  const auto commit = [&]() -> absl::Status {
    if (family->is_claimed()) engine.precedence().GiveWay();
    SIFTDB_RETURN_IF_ERROR(scheduler.WaitUntil([&] { return family->SetPaused(true); }));
    const absl::StatusOr<std::vector<TableRef>> tables =
        CommitArrivals(engine, family, arrivals, number);
    family->SetPaused(false);
    scheduler.Schedule({&family, 1});
    SIFTDB_RETURN_IF_ERROR(tables.status());
    is_committed = true;
    const std::shared_ptr<const ReadState> state = family->state();
    if (state == nullptr) return family->ClosedStatus();
    placement.emplace(*tables, *state, TargetSizes(family->write_buffer_bytes()));
    return absl::OkStatus();
  };
  absl::Status outcome = scheduler.CompactInCaller(
      family, commit, [&](const ReadState& state) { return placement->Next(*state.version); });
  engine.jobs().CleanUp(*family);
  // A failure to move them has become the background error.
  return is_committed ? absl::OkStatus() : outcome;
}

}  // namespace

absl::Status IngestTables(Engine& engine, const std::shared_ptr<ColumnFamily>& family,
                          std::span<const std::filesystem::path> paths,
                          const IngestOptions& options) {
  if (paths.size() > kMaxIngestFiles) {
    return absl::InvalidArgumentError(absl::StrCat(
        "an ingest of ", paths.size(), " files is over the limit of ", kMaxIngestFiles));
  }
  return engine.scheduler().RunForegroundJob([&] {
    std::shared_ptr<const ReadState> state = family->state();
    if (state == nullptr) return family->ClosedStatus();
    const FamilyOptions settings = std::exchange(state, nullptr)->options();
    if (paths.empty()) return absl::OkStatus();
    std::deque<Arrival> arrivals;
    SIFTDB_RETURN_IF_ERROR(BringInAll(engine, paths, settings, options.link, arrivals));
    return CommitAndPlace(engine, family, arrivals, options.sequence);
  });
}

}  // namespace siftdb::internal
