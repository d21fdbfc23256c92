#include "db/engine/families.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/background/scheduler.h"
#include "db/catalog/edits.h"
#include "db/compaction/manual_picker.h"
#include "db/compaction/plan.h"
#include "db/format/key_errors.h"
#include "db/format/settings.h"
#include "db/version/read_state.h"
#include "db/version/run.h"
#include "siftdb/limits.h"
#include "util/base/status.h"
#include "util/kv/entry.h"

namespace siftdb::internal {
namespace {

absl::Status CommitEdit(Engine& engine, const OrderedEdit& edit) {
  return engine.scheduler().RunForegroundJob(
      [&] { return engine.pipeline().Apply({.edit = &edit}).status(); });
}

uint64_t BytesOf(const ColumnFamily& family, const KeySpan& keys) {
  uint64_t bytes = 0;
  if (const std::shared_ptr<const ReadState> state = family.state()) {
    for (const auto& run : state->version->runs()) bytes += BytesWithin(run->tables(), keys);
    for (const ValueFileSet::Member& member : state->version->value_files().members())
      bytes += member.dead_bytes() > 0 ? member.live_bytes() : 0;
  }
  return bytes;
}

absl::Status CompactRange(Engine& engine, const std::shared_ptr<ColumnFamily>& family,
                          const KeySpan& keys, const Scheduler::StepListener& after_step) {
  std::optional<RangeCompaction> steps;
  const auto pick = [&](const ReadState& state) {
    if (!steps.has_value()) steps.emplace(keys, state, engine.tables().file_numbers().next());
    return steps->Next(state, engine.jobs().Horizon(state),
                       TargetSizes(family->write_buffer_bytes()));
  };
  return engine.scheduler().CompactInCaller(
      family, [] { return absl::OkStatus(); }, pick, after_step);
}

}  // namespace

absl::StatusOr<std::shared_ptr<ColumnFamily>> CreateFamily(Engine& engine, std::string_view name,
                                                           const FamilyOptions& options) {
  if (name.empty() || name.size() > kMaxFamilyNameBytes) {
    return absl::InvalidArgumentError(absl::StrCat("a family's name has 1 to ", kMaxFamilyNameBytes,
                                                   " bytes, not ", name.size()));
  }
  SIFTDB_ASSIGN_OR_RETURN(const FamilySettings settings, FamilySettings().With(options));
  std::shared_ptr<ColumnFamily> created;
  SIFTDB_RETURN_IF_ERROR(
      CommitEdit(engine, CreateFamilyEdit{std::string(name), settings, &created}));
  engine.error_handler().NoteNewFamily();
  return created;
}

absl::StatusOr<std::shared_ptr<ColumnFamily>> FindFamily(Engine& engine, std::string_view name) {
  // Before any lock, which a thread that was not forked may hold.
  if (engine.error().in_forked_child()) return engine.error().status();
  std::shared_ptr<ColumnFamily> family = engine.families().Find(name);
  if (family == nullptr) return absl::FailedPreconditionError("there is no family " + Quoted(name));
  if (!family->is_open()) return family->ClosedStatus();
  return family;
}

absl::Status ChangeOptions(Engine& engine, ColumnFamily& family, const FamilyOptions& options) {
  SIFTDB_RETURN_IF_ERROR(CheckFamilyOptions(options));
  if (engine.error().in_forked_child()) return engine.error().status();
  absl::Status outcome = engine.catalog().Apply(
      SettingsEdit{&family, options, OperatorName(options), engine.read_only()});
  engine.scheduler().ReportError();
  engine.jobs().CleanUp(family);
  return outcome;
}

absl::Status DropFamily(Engine& engine, std::string_view name) {
  if (engine.error().in_forked_child()) return engine.error().status();
  std::shared_ptr<ColumnFamily> family = engine.families().Find(name);
  const bool is_unreadable = family != nullptr && family->is_unreadable();
  if (!is_unreadable) {
    SIFTDB_ASSIGN_OR_RETURN(family, FindFamily(engine, name));
  }
  if (family->id() == FamilyId::kDefault)
    return absl::InvalidArgumentError("the default family cannot be dropped");
  const OrderedEdit edit = DropFamilyEdit{family.get()};
  absl::Status outcome = CommitEdit(engine, edit);
  if (absl::IsResourceExhausted(outcome))
    outcome = engine.CommitOnFullDisk({.edit = &edit}).status();
  SIFTDB_RETURN_IF_ERROR(outcome);
  engine.jobs().CleanUp(*family);
  if (is_unreadable) engine.RemoveUnreadFiles(family->id());
  engine.scheduler().Schedule({&family, 1});  // wakes whoever waits for the family
  // The drop is durable. A failure to change logs has become the background error.
  engine.pipeline().SwitchMemtables({}, MemtableSwitch::When::kIfThereIsRoom).IgnoreError();
  return absl::OkStatus();
}

absl::Status DeleteRange(Engine& engine, const std::shared_ptr<ColumnFamily>& family,
                         std::string_view begin, std::string_view end,
                         const WriteOptions& options) {
  SIFTDB_RETURN_IF_ERROR(
      engine.writer().Write(*family, {EntryKind::kRangeDeletion, begin, end}, options).status());
  // A stuck compaction is tried again as soon as the tombstone is in a table.
  if (begin != end && family->has_compaction_error()) Flush(engine, {family}).IgnoreError();
  return absl::OkStatus();
}

absl::Status Flush(Engine& engine, const ColumnFamilies& families, MemtableSwitch::When when) {
  SIFTDB_RETURN_IF_ERROR(engine.pipeline().SwitchMemtables(PointersTo(families), when));
  for (const std::shared_ptr<ColumnFamily>& family : families)
    SIFTDB_RETURN_IF_ERROR(engine.scheduler().WaitUntilFlushed(*family));
  return absl::OkStatus();
}

absl::Status Compact(Engine& engine, const ColumnFamilies& families, const KeySpan& keys,
                     const ProgressListener& listener) {
  SIFTDB_RETURN_IF_ERROR(Flush(engine, families));
  Progress progress;
  for (const auto& family : families) progress.total_bytes += BytesOf(*family, keys);
  Scheduler::StepListener report = [&](uint64_t step_bytes) {
    progress.done_bytes += step_bytes;
    progress.total_bytes = std::max(progress.total_bytes, progress.done_bytes);
    return listener(progress) ? absl::OkStatus()
                              : absl::CancelledError("the compaction was cancelled");
  };
  if (listener == nullptr) report = nullptr;
  absl::Status damage;
  for (const std::shared_ptr<ColumnFamily>& family : families) {
    absl::Status outcome = CompactRange(engine, family, keys, report);
    const bool was_dropped = families.size() > 1 && !family->exists() && engine.error().ok();
    if (!outcome.ok() && !was_dropped && !absl::IsDataLoss(outcome)) return outcome;
    if (!was_dropped) damage.Update(outcome);
  }
  SIFTDB_RETURN_IF_ERROR(damage);
  // There is nothing left to cancel.
  if (report != nullptr) report(progress.total_bytes - progress.done_bytes).IgnoreError();
  return absl::OkStatus();
}

absl::Status RebuildFilters(Engine& engine, const std::shared_ptr<ColumnFamily>& family,
                            const FilterOptions& filter) {
  SIFTDB_RETURN_IF_ERROR(CheckFilterOptions(filter));
  SIFTDB_RETURN_IF_ERROR(engine.error().status());
  SIFTDB_RETURN_IF_ERROR(ChangeOptions(engine, *family, {.filter = filter}));
  // Once the jobs that began under the old options have ended, every new file has the new ones.
  std::optional<FilterRebuild> steps;
  const auto wait = [&] {
    SIFTDB_RETURN_IF_ERROR(engine.scheduler().WaitUntilFlushed(*family));
    SIFTDB_RETURN_IF_ERROR(engine.scheduler().WaitForRunningCompactions(*family));
    steps.emplace(engine.tables().file_numbers().next());
    return absl::OkStatus();
  };
  return engine.scheduler().CompactInCaller(
      family, wait, [&](const ReadState& state) { return steps->Next(*state.version); });
}

}  // namespace siftdb::internal
