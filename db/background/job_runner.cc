#include "db/background/job_runner.h"

#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "db/catalog/edits.h"
#include "db/compaction/compaction_job.h"
#include "db/compaction/flush_job.h"
#include "db/compaction/job_context.h"
#include "db/compaction/policy.h"
#include "db/files/live_table.h"
#include "db/files/value_file.h"
#include "db/format/file_names.h"
#include "db/version/value_file_set.h"
#include "db/version/version.h"
#include "db/wal/wal_writer.h"
#include "memtable/memtable.h"

namespace siftdb::internal {
namespace {

auto OrClosed(const ColumnFamily& family, Interruption interruption) {
  return
      [&family, interruption] { return family.is_open() ? interruption() : family.ClosedStatus(); };
}

uint64_t FileBytes(std::span<const TableRef> tables, FileNumber first_new = {}) {
  uint64_t bytes = 0;
  for (const TableRef& table : tables)
    bytes += table->number() >= first_new ? table->file_bytes() : 0;
  return bytes;
}

uint64_t FileBytes(std::span<const std::shared_ptr<ValueFile>> files, FileNumber first_new = {}) {
  uint64_t bytes = 0;
  for (const auto& file : files)
    bytes += file != nullptr && file->number() >= first_new ? file->layout().size_bytes : 0;
  return bytes;
}

// Goes on past a failure, and returns the first.
absl::Status FinishValueFiles(const ReadState& state, Memtables memtables) {
  absl::Status outcome;
  for (const UnflushedValueFile& each : state.unflushed_value_files) {
    if (each.IsOf(memtables) && each.writer != nullptr) outcome.Update(each.writer->Finish());
  }
  return outcome;
}

FlushEdit EditFor(ColumnFamily& family, Memtables memtables, Sequence last,
                  const FlushOutput& output) {
  return {&family,       memtables.size(),        last,
          output.tables, output.range_tombstones, output.value_files};
}

}  // namespace

absl::Status JobRunner::MakeSpareWal() {
  SIFTDB_ASSIGN_OR_RETURN(std::unique_ptr<WalWriter> wal, wals_.Create());
  SIFTDB_RETURN_IF_ERROR(catalog_.Apply(SpareWalEdit{std::move(wal)}));
  wals_.RemoveRetired();
  return absl::OkStatus();
}

absl::Status JobRunner::Flush(ColumnFamily& family, Interruption interruption) {
  const auto start = clock_.Now();
  const std::shared_ptr<const ReadState> state = family.state();
  if (state == nullptr || state->immutable().empty()) return absl::OkStatus();
  const Memtables oldest = state->immutable().last(1);
  SIFTDB_RETURN_IF_ERROR(FinishValueFiles(*state, oldest));
  const FileNumber first_new = tables_.file_numbers().next();
  const auto or_closed = OrClosed(family, interruption);
  const absl::StatusOr<FlushOutput> output =
      RunFlush(ContextFor(family, *state, or_closed), oldest, FlushCuts::kAtInsertions);
  if (!family.is_open()) return absl::OkStatus();
  SIFTDB_RETURN_IF_ERROR(output.status());
  SIFTDB_RETURN_IF_ERROR(
      catalog_.Apply(EditFor(family, oldest, oldest.front()->last_sequence(), *output)));
  // They may cover the damage.
  if (!output->range_tombstones.empty()) family.SetCompactionError(absl::OkStatus());
  Report(Event::Kind::kFlush, family,
         FileBytes(output->tables) + FileBytes(output->value_files, first_new), start);
  return absl::OkStatus();
}

absl::Status JobRunner::Restart(const ColumnFamilies& families) {
  const auto start = clock_.Now();
  const auto never = [] { return absl::OkStatus(); };
  const FileNumber first_new = tables_.file_numbers().next();
  std::deque<FlushOutput> outputs;
  RestartEdit edit;
  for (const std::shared_ptr<ColumnFamily>& family : families) {
    if (family->is_unreadable()) continue;
    if (!family->active_memtable().empty()) family->SwitchMemtable();
    const std::shared_ptr<const ReadState> state = family->state();
    const Memtables all = state->immutable();
    if (state->LastSequence(all) == state->flushed_sequence) continue;
    FinishValueFiles(*state, all).IgnoreError();  // the flush copies what such a file holds
    SIFTDB_ASSIGN_OR_RETURN(outputs.emplace_back(), RunFlush(ContextFor(*family, *state, never),
                                                             all, FlushCuts::kAtInsertions));
    edit.flushes.push_back(EditFor(*family, all, state->LastSequence(all), outputs.back()));
  }
  const std::vector<FlushEdit> flushes = edit.flushes;
  SIFTDB_ASSIGN_OR_RETURN(edit.live_wal, wals_.Create());
  SIFTDB_ASSIGN_OR_RETURN(edit.spare_wal, wals_.Create());
  SIFTDB_RETURN_IF_ERROR(catalog_.Apply(std::move(edit)));
  for (const FlushEdit& flush : flushes) {
    Report(Event::Kind::kFlush, *flush.family,
           FileBytes(flush.tables) + FileBytes(flush.value_files, first_new), start);
  }
  return absl::OkStatus();
}

absl::Status JobRunner::Compact(ColumnFamily& family, const ReadState& state,
                                const CompactionPlan& plan, Interruption interruption) {
  const auto start = clock_.Now();
  const FileNumber first_new = tables_.file_numbers().next();
  const auto or_closed = OrClosed(family, interruption);
  absl::StatusOr<VersionEdit> edit =
      RunCompaction(ContextFor(family, state, or_closed), plan, executor_);
  if (!family.is_open()) return absl::OkStatus();
  SIFTDB_RETURN_IF_ERROR(edit.status());
  uint64_t written_bytes =
      FileBytes(edit->values.new_files) + FileBytes({&edit->values.collected_into, 1});
  for (const auto& [run, change] : edit->runs) written_bytes += FileBytes(change.added, first_new);
  SIFTDB_RETURN_IF_ERROR(catalog_.Apply(CompactionEdit{&family, *std::move(edit)}));
  Report(Event::Kind::kCompaction, family, written_bytes, start);
  return absl::OkStatus();
}

void JobRunner::CleanUp(ColumnFamily& family) {
  family.ReleaseOldStates();
  wals_.RemoveRetired();
}

JobContext JobRunner::ContextFor(const ColumnFamily& family, const ReadState& state,
                                 Interruption interruption) const {
  return {family.id(),
          state,
          snapshots_.Readers(state.flushed_sequence),
          tables_,
          TargetSizes(family.write_buffer_bytes()),
          interruption};
}

void JobRunner::Report(Event::Kind kind, ColumnFamily& family, uint64_t written_bytes,
                       std::chrono::steady_clock::time_point start) const {
  WorkCounters& counters = family.work_counters();
  ++(kind == Event::Kind::kFlush ? counters.flushes : counters.compactions);
  (kind == Event::Kind::kFlush ? counters.flush_bytes : counters.compaction_bytes) += written_bytes;
  events_.Notify({.kind = kind,
                  .family = family.name(),
                  .duration = clock_.Now() - start,
                  .bytes_written = written_bytes,
                  .compaction_debt_bytes = CompactionDebtOf(family)});
}

std::shared_ptr<const ReadState> TablesOnly(const ReadState& state) {
  auto copy = std::make_shared<ReadState>(state);
  copy->memtables.clear();
  copy->unflushed_value_files.clear();
  return copy;
}

}  // namespace siftdb::internal
