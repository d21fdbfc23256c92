#include "db/engine/engine.h"

#include <cstdint>
#include <optional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "db/compaction/level_picker.h"
#include "db/compaction/plan.h"
#include "db/compaction/policy.h"
#include "db/compaction/tier_picker.h"
#include "db/version/read_state.h"
#include "db/version/run.h"
#include "siftdb/event.h"
#include "util/base/status.h"
#include "util/kv/entry.h"

namespace siftdb::internal {
namespace {

std::multimap<FamilyId, FileName> UnreadFiles(const Recovered& recovered) {
  std::multimap<FamilyId, FileName> files;
  for (const FamilyContents& family : recovered.families) {
    if (family.damage.ok()) continue;
    const FamilyState& stored = recovered.manifest.families.at(family.id);
    for (const auto& [number, table] : stored.tables)
      files.insert({family.id, {FileKind::kTable, number, recovered.manifest.database}});
    for (const auto& [number, file] : stored.value_files)
      files.insert({family.id, {FileKind::kValues, number, recovered.manifest.database}});
    for (const std::shared_ptr<ValueFile>& logged : family.value_files)
      files.insert({family.id, {FileKind::kValues, logged->number(), recovered.manifest.database}});
  }
  return files;
}

}  // namespace

absl::StatusOr<std::shared_ptr<Engine>> Engine::Open(const std::filesystem::path& path,
                                                     const Options& options,
                                                     Environment environment) {
  SIFTDB_ASSIGN_OR_RETURN(
      OpenedDatabase opened,
      OpenDirectory(*environment.file_system, path, options, environment.opening_threads));
  const bool is_new = opened.is_new;
  auto engine = std::make_shared<Engine>(std::move(opened), options, std::move(environment));
  if (engine->read_only()) {
    // It has no periodic task that would do these.
    engine->periodic_.FitMemory();
    engine->tables().ledger().spare_pages()->Release(SparePages::Keep::kNoneEver);
    return engine;
  }
  absl::Status started = engine->Start();
  SIFTDB_RETURN_IF_ERROR(engine->executor().TakeFailure());
  if (!started.ok() && (is_new || !absl::IsResourceExhausted(started))) return started;
  if (!started.ok()) engine->Report(started);
  return engine;
}

Engine::Engine(OpenedDatabase opened, const Options& options, Environment environment)
    : read_only_(opened.lock == nullptr),
      in_memory_(options.file_system),
      file_system_(*environment.file_system),
      clock_(*environment.clock),
      events_(options.on_event),
      sequencer_(opened.recovered.last_sequence, *environment.clock),
      expiry_clock_(*environment.clock, opened.recovered.manifest.clock,
                    !opened.recovered.notes.has_deadlines),
      tables_(opened.recovered.tables),
      unread_files_(UnreadFiles(opened.recovered)),
      wals_(tables_->directory(), tables_->file_numbers(),
            options.map_log ? WriteMode::kMapped : WriteMode::kPlain,
            opened.recovered.manifest.history.limits.keeps_logs(),
            {opened.recovered.wals, opened.recovered.last_sequence,
             opened.recovered.manifest.UnsealedWals()}),
      // A follower starts from the same state.
      manifest_(
          tables_->directory(), tables_->file_numbers(),
          read_only_ ? opened.recovered.manifest : std::exchange(opened.recovered.manifest, {}),
          environment.least_edit_log_bytes),
      jobs_(catalog_, *snapshots_, *tables_, wals_, *environment.clock, *environment.executor,
            events_),
      scheduler_(jobs_, wals_, tables_->directory(), error_, *environment.executor, events_,
                 environment.background_threads),
      controller_(memtables_, scheduler_, error_, *environment.clock, events_),
      values_(*tables_, wals_, scheduler_, environment.bytes_per_sync),
      error_handler_(families_, *tables_, wals_, manifest_, catalog_, jobs_, scheduler_, pipeline_,
                     *snapshots_, error_, environment.disk_reserve_bytes),
      lock_(std::move(opened.lock)),
      executor_(std::move(environment.executor)) {
  error_.Reset(absl::FailedPreconditionError("the database is open read-only")).IgnoreError();
  Adopt(std::exchange(opened.recovered, {}));
  default_family_ = families_.Find(FamilyId::kDefault);
}

// A failed `Open` gets here without `Close`.
Engine::~Engine() {
  error_handler_.Close().IgnoreError();
  executor_->Repeat({}, nullptr);
  scheduler_.Drain();
}

void Engine::Adopt(const Recovered& recovered) {
  if (recovered.notes.has_deadlines) sequencer_.NoteDeadlines();
  catalog_.Apply(RecoveryEdit{recovered.families,
                              read_only_ ? recovered.last_committed : recovered.last_sequence});
  if (read_only_) follower_.emplace(recovered, families_, sequencer_, catalog_);
  for (const auto& [family, error] : recovered.notes.damaged_filters) Report(error, family);
  for (const FamilyContents& family : recovered.families) {
    if (!family.damage.ok()) Report(family.damage, family.name);
  }
}

void Engine::Report(const absl::Status& failure, const std::string& family) const {
  events_.Notify({.kind = Event::Kind::kBackgroundError, .family = family, .error = failure});
}

void Engine::RemoveUnreadFiles(FamilyId family) {
  // A file that stays is only clutter, and the next open removes it.
  for (auto [file, end] = unread_files_.equal_range(family); file != end; ++file)
    tables_->directory().Remove(file->second.ToString()).IgnoreError();
}

absl::Status Engine::Start() {
  absl::Status started = error_handler_.Resume();
  if (started.ok()) {
    const ColumnFamilies families = families_.all();
    for (const std::shared_ptr<ColumnFamily>& family : families) CatchUp(family);
    scheduler_.Schedule(families);
  }
  executor_->Repeat(PeriodicTasks::kPeriod, [this] { RunPeriodicTasks(); });
  return started;
}

// A process that opens, writes and exits gives background jobs no time, and would leave another
// table behind on every run. So `Open` does what is due if it is quick, and all that it takes while
// level 0 is full.
void Engine::CatchUp(const std::shared_ptr<ColumnFamily>& family) {
  if (family->level0_runs() < kLevel0CompactionRuns) return;
  CompactionPolicy policy;
  uint64_t written_bytes = 0;
  const auto is_quick = [&](const CompactionPlan& plan) {
    return plan.room_bytes() <= tables_->directory().FreeBytes() &&
           (written_bytes + plan.output_bytes <= kQuickMergeBytes ||
            family->level0_runs() >= kLevel0StopRuns);
  };
  const auto pick = [&](const ReadState& state) {
    return policy.PickForShape(*state.version, TargetSizes(family->write_buffer_bytes()), is_quick);
  };
  const auto count = [&](uint64_t output_bytes) {
    written_bytes += output_bytes;
    return absl::OkStatus();
  };
  // A failure has become the family's error or the background error.
  scheduler_
      .CompactInCaller(
          family, [] { return absl::OkStatus(); }, pick, count)
      .IgnoreError();
}

absl::Status Engine::Resume() {
  if (read_only_) return error_.status();
  SIFTDB_RETURN_IF_ERROR(CheckOpen());
  tables_->ReopenFiles();
  for (const std::shared_ptr<ColumnFamily>& family : families_.all()) {
    const std::shared_ptr<const ReadState> state = family->state();
    if (state == nullptr) continue;
    for (const ValueFileSet::Member& member : state->version->value_files().members())
      member.file->SetResistsCollection(false);
  }
  SIFTDB_RETURN_IF_ERROR(error_handler_.Resume());
  const ColumnFamilies families = families_.all();
  for (const std::shared_ptr<ColumnFamily>& family : families)
    family->SetCompactionError(absl::OkStatus());
  scheduler_.Schedule(families);
  return error_.status();
}

absl::StatusOr<Sequence> Engine::CommitOnFullDisk(const Commit& commit) {
  RangeTombstoneEdit ranges{commit.families};
  ForEachChange(commit.changes,
                [&](const Change& change) { ranges.range_deletions.push_back(change); });
  const OrderedEdit edit = commit.edit != nullptr ? *commit.edit : std::move(ranges);
  for (;;) {
    if (auto outcome = error_handler_.CommitOnFullDisk(edit)) {
      // The ranges may cover damage that has stopped a family's compactions.
      for (ColumnFamily* family : commit.families) {
        if (outcome->ok()) family->SetCompactionError(absl::OkStatus());
      }
      scheduler_.Schedule(families_.all(), Scrutiny::kPeriodic);
      return *std::move(outcome);
    }
    // Another thread has resumed or closed the database meanwhile.
    absl::StatusOr<Sequence> logged;
    absl::Status status =
        scheduler_.RunForegroundJob([&] { return (logged = pipeline_.Apply(commit)).status(); });
    if (status.ok()) return logged;
    if (!absl::IsResourceExhausted(status)) return status;
  }
}

void Engine::RunPeriodicTasks() {
  if (const absl::Status failure = executor_->TakeFailure(); !failure.ok()) Report(failure);
  error_handler_.Tend();
  // A failure has become the background error, or comes from there being one.
  FlushWhatIsDue(/*someone_waits=*/false).IgnoreError();
  TendHistory();
  periodic_.FitMemory();
  tables_->ledger().cache().ReleaseSomeIdleMemory();
  tables_->ledger().spare_pages()->Release(SparePages::Keep::kAsManyAsTaken);
  periodic_.ScheduleCompactions(/*someone_waits=*/false);
}

// A failure has become the background error, or comes from there being one.
void Engine::TendHistory() {
  if (!wals_.keeps_history()) return;
  pipeline_.MarkUnlogged().IgnoreError();
  catalog_.Apply(ExpireHistoryEdit{}).IgnoreError();
  scheduler_.ReportError();
  wals_.RemoveRetired();
}

absl::Status Engine::FlushWhatIsDue(bool someone_waits) {
  SIFTDB_RETURN_IF_ERROR(error_.status());
  const ColumnFamilies due = periodic_.DueForFlush(someone_waits);
  if (due.empty() && !memtables_.is_due()) return absl::OkStatus();
  return pipeline_.SwitchMemtables(PointersTo(due), someone_waits
                                                        ? MemtableSwitch::When::kNow
                                                        : MemtableSwitch::When::kIfThereIsRoom);
}

absl::Status Engine::WaitForCompactions() {
  // Twice, because what a memtable deletes is weighed against tables that the first round changes.
  for (int round = 0; round < 2; ++round) {
    SIFTDB_RETURN_IF_ERROR(FlushWhatIsDue(/*someone_waits=*/true));
    SIFTDB_RETURN_IF_ERROR(scheduler_.WaitUntilIdle());
    periodic_.ScheduleCompactions(/*someone_waits=*/true);
    SIFTDB_RETURN_IF_ERROR(scheduler_.WaitUntilIdle());
  }
  return scheduler_.RunForegroundJob([this] {
    TendHistory();
    periodic_.FitMemory();
    tables_->ledger().spare_pages()->Release(SparePages::Keep::kNone);
    absl::Status outcome;
    for (const auto& family : families_.all()) outcome.Update(family->compaction_error());
    return outcome;
  });
}

absl::Status Engine::Refresh() {
  if (error_.in_forked_child()) return error_.status();
  const MutexLock lock(mutex_);
  if (closed_) return ClosedError();
  if (!read_only_) return absl::OkStatus();
  if (!follower_.has_value()) return RecoverAgain();
  TableNotes notes;
  const absl::StatusOr<bool> has_changed = follower_->CatchUp(notes);
  if (const absl::Status& failure = has_changed.status(); !failure.ok()) {
    follower_.reset();
    return absl::IsDataLoss(failure) || absl::IsAborted(failure) ? RecoverAgain() : failure;
  }
  for (const auto& [family, error] : notes.damaged_filters) Report(error, family);
  if (*has_changed) periodic_.FitMemory();  // tables that have gone leave room
  return absl::OkStatus();
}

absl::Status Engine::RecoverAgain() {
  const absl::Cleanup fit = [this] { periodic_.FitMemory(); };  // once the old tables have gone
  SIFTDB_ASSIGN_OR_RETURN(const Recovered recovered, RecoverAsFollower(tables_));
  // Snapshots must keep their answers, so a family that is being read stays readable.
  for (const FamilyContents& contents : recovered.families) {
    const std::shared_ptr<ColumnFamily> known = families_.Find(contents.name);
    if (known != nullptr && known->is_open()) SIFTDB_RETURN_IF_ERROR(contents.damage);
  }
  Adopt(recovered);
  return absl::OkStatus();
}

absl::Status Engine::CheckOpen() const {
  if (error_.in_forked_child()) return error_.status();
  return default_family_->exists() ? absl::OkStatus() : ClosedError();
}

absl::StatusOr<Sequence> Engine::SettleForFeed() {
  SIFTDB_RETURN_IF_ERROR(CheckOpen());
  if (read_only_) return kMaxSequence;
  pipeline_.MarkUnlogged().IgnoreError();  // it has become the background error
  const Sequence visible = sequencer_.visible();
  return error_.ok() ? visible : pipeline_.last_synced();
}

absl::Status Engine::CheckComplete() {
  if (!read_only_) return absl::OkStatus();
  const MutexLock lock(mutex_);
  if (follower_.has_value() && !follower_->may_lack_writes()) return absl::OkStatus();
  return absl::UnavailableError(
      "the writer may have writes that skipped the log: call Refresh once it has flushed");
}

absl::Status Engine::Close() {
  if (error_.in_forked_child()) return error_.status();
  const MutexLock lock(mutex_);
  if (std::exchange(closed_, true)) return absl::OkStatus();
  absl::Status outcome = error_handler_.Close();
  scheduler_.Drain();
  executor_->Repeat({}, nullptr);
  pipeline_.Drain();

  if (HasUnloggedWrites()) outcome.Update(error_handler_.SaveMemtables());
  outcome.Update(catalog_.Apply(CloseEdit{}));
  families_.ReleaseOldStates();
  tables_->ledger().spare_pages()->Release(SparePages::Keep::kNoneEver);
  tables_->rings().Close();
  executor_->Join();  // a family's handle may keep the engine for long
  wals_.RemoveRetired();
  tables_->NoteUnlocked();
  lock_.reset();
  return read_only_ ? absl::OkStatus() : outcome;
}

}  // namespace siftdb::internal
