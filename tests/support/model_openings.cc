#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/api/open.h"
#include "tests/support/inline_executor.h"
#include "tests/support/model_actions.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

enum class Access { kReadOnly, kWritable, kWritableAsStored };

// The workload's options, with the default family's as they are now.
absl::StatusOr<std::unique_ptr<DB>> OpenForModel(ModelRun& run, const std::filesystem::path& path,
                                                 Access access) {
  const FamilyOptions& family = run.families.front().options;
  Options options = run.workload.options;
  options.read_only = access == Access::kReadOnly;
  options.filter_bits_per_key = family.filter.bits_per_key;
  options.filter_false_positive_rate = family.filter.false_positive_rate;
  options.filter_kind = family.filter.kind;
  options.prefix_length = family.filter.prefix_length;
  options.prefix_delimiter = family.filter.prefix_delimiter;
  options.compression = family.compression;
  options.last_level_compression = family.last_level_compression;
  options.time_to_live = family.time_to_live;
  if (access == Access::kWritableAsStored) SetDefaultFamilyOptions({}, options);
  options.merge_operator = family.merge_operator;
  if (run.random.OneIn(3)) options.history_bytes = run.random.Below(2) << 18;

  internal::Environment environment = {
      .file_system = &internal::FileSystem::Of(options.file_system.get()),
      .clock = &run.clock,
      .background_threads = 4,
      .least_edit_log_bytes = 4096,
      .bytes_per_sync = run.random.Below(2) << 10};
  if (run.workload.background == Background::kInline) {
    environment.executor = std::make_shared<InlineExecutor>();
  }
  return internal::OpenDatabase(path, options, std::move(environment));
}

// The sizes and the time to live stay as the workload asks.
void RedrawDefaultOptions(ModelRun& run) {
  ModelFamily& family = run.families.front();
  family.options = AnyFamilyOptions(family.contents.merge_operator(), run.random);
  family.options.write_buffer_size = run.workload.options.write_buffer_size;
  family.options.filter.bits_per_key = run.workload.options.filter_bits_per_key.get();
  family.options.filter.false_positive_rate = run.workload.options.filter_false_positive_rate.get();
  family.options.time_to_live = run.workload.options.time_to_live.get();
  family.options.large_value_size = run.workload.options.large_value_size.get();
}

// Only an operator that is not built in has to be given again.
absl::StatusOr<Family> OpenAsStored(DB& db, const ModelFamily& family) {
  if (family.contents.merge_operator() != ModelOperator::kDigest) return db.OpenFamily(family.name);
  return db.OpenFamily(family.name, {.merge_operator = family.options.merge_operator});
}

bool SameSettings(const FamilyOptions& one, const FamilyOptions& other) {
  return one.write_buffer_size == other.write_buffer_size && one.filter == other.filter &&
         one.compression == other.compression &&
         one.last_level_compression == other.last_level_compression &&
         one.time_to_live == other.time_to_live && one.large_value_size == other.large_value_size;
}

absl::Status CheckEveryFamily(const ModelRun& run, DB& db) {
  if (!std::ranges::equal(db.ListFamilies(), run.families, {}, {}, &ModelFamily::name)) {
    return absl::InternalError("the wrong families are listed");
  }
  for (const ModelFamily& family : run.families) {
    SIFTDB_ASSIGN_OR_RETURN(Family handle, OpenAsStored(db, family));
    SIFTDB_ASSIGN_OR_RETURN(const FamilyOptions options, handle.GetFamilyOptions());
    if (!SameSettings(options, family.options)) {
      return absl::InternalError(absl::StrCat(family.name, " has the wrong options"));
    }
    SIFTDB_RETURN_IF_ERROR(CheckContents(handle, *family.contents.Now()));
  }
  return absl::OkStatus();
}

absl::Status CheckOldestSnapshot(ModelRun& run) {
  if (run.snapshots.empty()) return absl::OkStatus();
  const ModelSnapshot& oldest = run.snapshots.front();
  for (ModelFamily& family : run.families) {
    SIFTDB_RETURN_IF_ERROR(
        CheckContents(family.handle(), *oldest.ModelOf(family), {.snapshot = &oldest.snapshot}));
  }
  return absl::OkStatus();
}

absl::Status OpenWriter(ModelRun& run) {
  RedrawDefaultOptions(run);
  SIFTDB_ASSIGN_OR_RETURN(run.db, OpenForModel(run, run.directory / "db", Access::kWritable));
  for (ModelFamily& family : run.families) {
    if (family.name != kDefaultFamily && run.random.OneIn(4)) {
      // A compaction must keep the operands that it has no operator for.
      SIFTDB_ASSIGN_OR_RETURN(Family bare, run.db->OpenFamily(family.name));
      SIFTDB_RETURN_IF_ERROR(bare.Compact());
    }
    SIFTDB_ASSIGN_OR_RETURN(family.opened, OpenAsStored(*run.db, family));
  }
  return absl::OkStatus();
}

absl::Status CopyThroughABackup(ModelRun& run, const std::filesystem::path& path) {
  SIFTDB_RETURN_IF_ERROR(run.db->Backup(run.directory / "backups").status());
  const Backups backups(run.directory / "backups", run.workload.options.file_system);
  SIFTDB_RETURN_IF_ERROR(backups.Prune(2));
  return backups.Restore(path).status();
}

absl::Status CheckACheckpoint(ModelRun& run, ModelFamily& /*family*/) {
  const std::filesystem::path path = run.NewPath();
  SIFTDB_RETURN_IF_ERROR(run.random.OneIn(2) ? run.db->Checkpoint(path)
                                             : CopyThroughABackup(run, path));
  const Access access = run.random.OneIn(2) ? Access::kReadOnly : Access::kWritableAsStored;
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> copy, OpenForModel(run, path, access));
  SIFTDB_RETURN_IF_ERROR(CheckEveryFamily(run, *copy));
  SIFTDB_RETURN_IF_ERROR(copy->Close());
  return DB::Destroy(path, run.workload.options);
}

// The old one is as it was before the refresh, unless the writer has removed a table of it.
absl::Status ReplaceFollowerSnapshot(ModelRun& run) {
  const ModelFamily& family = run.families.front();
  ModelSnapshot& held = run.follower_snapshot;
  if (!held.models.empty()) {
    absl::Status status =
        CheckContents(*run.follower, *held.ModelOf(family), {.snapshot = &held.snapshot});
    if (!status.ok() && !absl::IsAborted(status)) return status;
  }
  held.snapshot = run.follower->GetSnapshot();
  held.models[family.name] = family.contents.Now();
  return absl::OkStatus();
}

absl::Status CheckTheFollower(ModelRun& run, ModelFamily& family) {
  // A follower cannot see writes that skipped the log, so it is left only logged ones to replay.
  SIFTDB_RETURN_IF_ERROR(run.db->Flush());
  for (uint64_t left = run.random.Below(20); left > 0; --left) {
    const ModelChange change = family.AnyWriteTo(family.AnyKey(run.random), run.random);
    SIFTDB_RETURN_IF_ERROR(run.Write(family, change, {}));
  }
  if (run.follower == nullptr) {
    SIFTDB_ASSIGN_OR_RETURN(run.follower,
                            OpenForModel(run, run.directory / "db", Access::kReadOnly));
  }
  absl::Status status;
  do {  // the writer's compactions may remove a table that the follower has not opened
    SIFTDB_RETURN_IF_ERROR(run.follower->Refresh());
    status = CheckEveryFamily(run, *run.follower);
  } while (absl::IsAborted(status) && run.workload.background == Background::kThreads);
  SIFTDB_RETURN_IF_ERROR(status);
  return ReplaceFollowerSnapshot(run);
}

}  // namespace

absl::Status StartModelRun(ModelRun& run) {
  constexpr std::array kOperators = {ModelOperator::kNone, ModelOperator::kAppend,
                                     ModelOperator::kDigest};
  const ModelOperator merge_operator = kOperators[run.workload.seed % kOperators.size()];
  const FamilyOptions drawn_on_opening;
  run.families.push_back(
      {std::string(kDefaultFamily), drawn_on_opening, ModelContents(merge_operator)});
  SIFTDB_RETURN_IF_ERROR(OpenWriter(run));
  SIFTDB_RETURN_IF_ERROR(AddModelFamily(run, "family 0", ModelOperator::kCounter));
  SIFTDB_RETURN_IF_ERROR(AddModelFamily(run, "family 1", ModelOperator::kAppend));
  return AddModelFamily(run, "family 2", ModelOperator::kDigest);
}

// The handles, snapshots and iterators outlive their database.
absl::Status ReopenModelRun(ModelRun& run) {
  SIFTDB_RETURN_IF_ERROR(CheckOldestSnapshot(run));
  const Stats stats = run.db->GetStats();
  run.coverage.large_value_reads += stats.large_value_reads;
  run.coverage.flushes += stats.flushes;
  run.coverage.compactions += stats.compactions;
  run.coverage.tables_skipped_by_prefix += stats.prefix_filter_negatives;
  run.coverage.dead_keys_skipped += stats.dead_keys_skipped;
  run.coverage.unloaded_filter_bytes += stats.unloaded_filter_bytes;
  ++run.coverage.reopenings;
  SIFTDB_RETURN_IF_ERROR(run.db->Close());
  if (run.random.OneIn(2)) run.PassTime(AnyTimeToLive(run.random));

  const bool read_only_first = run.random.OneIn(2);
  if (read_only_first) {
    SIFTDB_ASSIGN_OR_RETURN(run.db, OpenForModel(run, run.directory / "db", Access::kReadOnly));
    SIFTDB_RETURN_IF_ERROR(CheckEveryFamily(run, *run.db));
  }
  SIFTDB_RETURN_IF_ERROR(OpenWriter(run));
  run.snapshots.clear();
  run.iterators.clear();
  return read_only_first ? absl::OkStatus() : CheckEveryFamily(run, *run.db);
}

std::vector<ModelAction> ModelOpenings() {
  return {{"reopening", 6, [](ModelRun& run, ModelFamily&) { return ReopenModelRun(run); }},
          {"Checkpoint or Backup", 5, CheckACheckpoint},
          {"Refresh", 8, CheckTheFollower}};
}

}  // namespace siftdb::test
