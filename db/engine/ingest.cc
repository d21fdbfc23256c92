#include "db/engine/ingest.h"

#include <cstdint>
#include <deque>
#include <future>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "db/background/scheduler.h"
#include "db/catalog/edits.h"
#include "db/compaction/level_picker.h"
#include "db/compaction/manual_picker.h"
#include "db/compaction/plan.h"
#include "db/engine/families.h"
#include "db/files/live_table.h"
#include "db/files/new_tables.h"
#include "db/files/output_path.h"
#include "db/files/standalone_table.h"
#include "db/files/table_cache.h"
#include "db/version/read_state.h"
#include "db/write/write_controller.h"
#include "siftdb/limits.h"
#include "table/build/table_copier.h"
#include "table/read/table.h"
#include "table/read/verify.h"
#include "util/base/status.h"
#include "util/kv/entry.h"
#include "util/sync/beside.h"

namespace siftdb::internal {
namespace {

struct Arrival {
  explicit Arrival(TableCache& tables) : table(tables) {}

  NewTable table;
  std::unique_ptr<TableCopier> copier;  // null if it was linked
  uint64_t size_bytes = 0;
};

absl::Status LinkOrCopy(Engine& engine, const Table& source, const IngestOptions& options,
                        Arrival& arrival) {
  if (options.link) {
    SIFTDB_ASSIGN_OR_RETURN(const OutputPath path,
                            OutputPath::Open(engine.file_system(), source.file().path()));
    SIFTDB_ASSIGN_OR_RETURN(const bool linked,
                            arrival.table.Link(*path.parent, path.name, source.file().footer().id));
    arrival.size_bytes = source.file().size_bytes();
    if (linked) return absl::OkStatus();
  }
  SIFTDB_ASSIGN_OR_RETURN(auto file, arrival.table.Create());
  arrival.copier = std::make_unique<TableCopier>(std::move(file), arrival.table.id());
  return arrival.copier->Copy(source, [&] { return engine.error().status(); });
}

// Right checksums do not show that a file is sorted, so every key is checked, beside the copying.
absl::Status BringIn(Engine& engine, const std::filesystem::path& path,
                     const IngestOptions& options, Arrival& arrival) {
  SIFTDB_ASSIGN_OR_RETURN(const std::shared_ptr<const Table> source,
                          OpenStandaloneTable(engine.file_system(), path));
  std::future<absl::Status> checked = RunBeside(engine.executor(), [&engine, source] {
    return FirstFault(*source, [&] { return engine.error().status(); });
  });
  absl::Status outcome = LinkOrCopy(engine, *source, options, arrival);
  outcome.Update(checked.get());
  return outcome;
}

// With the family paused.
absl::StatusOr<std::vector<TableRef>> CommitArrivals(Engine& engine,
                                                     const std::shared_ptr<ColumnFamily>& family,
                                                     std::deque<Arrival>& arrivals) {
  SIFTDB_RETURN_IF_ERROR(Flush(engine, {family}));
  IngestEdit edit{family.get(), {}, engine.sequencer().DeadlineAfter(family->time_to_live())};
  // The manifest will have the real sequence numbers. A copy also says where it comes among the
  // family's writes, for a repair that has no manifest, and any number from now on does for that.
  Sequence sequence = engine.sequencer().visible();
  for (Arrival& arrival : arrivals) {
    sequence = sequence + 1;
    if (arrival.copier != nullptr) {
      arrival.copier->properties().family = family->id();
      arrival.copier->properties().MarkIngested(sequence, edit.deadline);
      SIFTDB_RETURN_IF_ERROR(arrival.copier->Finish());
      arrival.size_bytes = std::exchange(arrival.copier, nullptr)->size_bytes();
    }
    SIFTDB_ASSIGN_OR_RETURN(edit.tables.emplace_back(), arrival.table.Open(arrival.size_bytes));
  }
  const OrderedEdit ordered = edit;
  SIFTDB_RETURN_IF_ERROR(engine.pipeline().Apply({.edit = &ordered}).status());
  return std::move(edit.tables);
}

absl::Status CommitAndPlace(Engine& engine, const std::shared_ptr<ColumnFamily>& family,
                            std::deque<Arrival>& arrivals) {
  Scheduler& scheduler = engine.scheduler();
  // Most of what is in memory is flushed, and level 0 has room, before any writer has to pause.
  SIFTDB_RETURN_IF_ERROR(Flush(engine, {family}));
  SIFTDB_RETURN_IF_ERROR(scheduler.WaitUntil(
      [&] { return family->level0_runs() < kLevel0StopRuns || family->has_compaction_error(); }));
  SIFTDB_RETURN_IF_ERROR(WriteController::Refusal(*family));

  std::optional<IngestPlacement> placement;
  bool is_committed = false;
  const auto commit = [&]() -> absl::Status {
    SIFTDB_RETURN_IF_ERROR(scheduler.WaitUntil([&] { return family->SetPaused(true); }));
    const absl::StatusOr<std::vector<TableRef>> tables = CommitArrivals(engine, family, arrivals);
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
      family, commit, [&](const ReadState& state) { return placement->Next(*state.version); },
      [](const CompactionPlan&) { return absl::OkStatus(); });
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
    if (!family->is_open()) return family->ClosedStatus();
    if (paths.empty()) return absl::OkStatus();
    std::deque<Arrival> arrivals;
    for (const std::filesystem::path& path : paths)
      SIFTDB_RETURN_IF_ERROR(
          BringIn(engine, path, options, arrivals.emplace_back(engine.tables())));
    return CommitAndPlace(engine, family, arrivals);
  });
}

}  // namespace siftdb::internal
