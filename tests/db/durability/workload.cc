#include "tests/db/durability/workload.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "db/api/open.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

// With the default family's, these cover each codec and each kind of filter.
FamilyOptions OptionsOfFamily(const std::string& name) {
  const bool first = name == "a";
  return {.write_buffer_size = kMinWriteBufferBytes,
          .filter = {.kind = first ? FilterKind::kRibbonInLastLevel : FilterKind::kRibbon,
                     .prefix_delimiter = '.'},
          .compression = first ? Compression::kZstd : Compression::kNone,
          .merge_operator = AppendOperator(),
          .large_value_size = name == "v" ? kMinLargeValueBytes : SIZE_MAX};
}

void AddToBatch(WriteBatch::Part part, const Change& change) {
  if (change.kind == Change::Kind::kPut) part.Put(change.key, change.value);
  if (change.kind == Change::Kind::kDelete) part.Delete(change.key);
  if (change.kind == Change::Kind::kDeleteRange) part.DeleteRange(change.key, change.value);
  if (change.kind == Change::Kind::kMerge) part.Merge(change.key, change.value);
}

}  // namespace

Workload::Workload(std::string_view steps) : steps_(absl::StrSplit(std::string(steps), ' ')) {
  files_.Observe([this](const Io& io) {
    if (before_next_table_ && io.kind == IoKind::kCreate && io.path.extension() == ".sst") {
      std::exchange(before_next_table_, nullptr)();
    }
    if (!observer_ || std::exchange(observing_, true)) return;
    observer_(io);
    observing_ = false;
  });
}

Workload::~Workload() {
  files_.Observe(nullptr);
  executor_->Release();
}

absl::Status Workload::Run() {
  absl::Status status;
  while (status.ok() && !steps_.empty()) status = RunNextStep();
  if (!status.ok()) executor_->Release();
  return status;
}

absl::Status Workload::Run(std::string_view steps) {
  for (const auto step : absl::StrSplit(internal::ToAbsl(steps), ' ')) steps_.emplace_back(step);
  return Run();
}

absl::Status Workload::Resume() {
  // Not every failure stops writes, and then `Resume` has nothing to do.
  SIFTDB_RETURN_IF_ERROR(
      SavedIfOk(db_->GetStats().write_error.ok() ? db_->Flush() : db_->Resume()));
  history_.Withdraw();
  return absl::OkStatus();
}

absl::Status Workload::Reopen() {
  db_.reset();
  return Open();
}

absl::Status Workload::RunNextStep() {
  const std::string step = std::move(steps_.front());
  steps_.pop_front();
  const std::pair<std::string, std::string> words = absl::StrSplit(step, absl::ByAnyChar("@!"));
  verb_ = words.first;
  absl::Status status = RunStep(words.first, words.second, step.ends_with('!'));
  // Later steps depend on these.
  if (!status.ok() && (verb_ == "create" || verb_ == "drop")) steps_.push_front(step);
  return status.ok() && db_ ? db_->GetStats().write_error : status;
}

absl::Status Workload::RunStep(std::string_view verb, const std::string& family, bool sync) {
  if (verb == "open") return Open();
  if (verb == "close") return Close();
  if (verb == "flush" && family.empty()) return SavedIfOk(db_->Flush());
  if (verb == "compact") return SavedIfOk(db_->Compact());
  if (verb == "sync") return SyncedIfOk(db_->SyncLog());
  if (verb == "checkpoint") return Checkpoint();
  if (verb == "wait" || verb == "age") return LetTimePass(verb == "wait");
  if (verb == "rolling") environment_.least_edit_log_bytes = 0;
  if (verb == "reserve") environment_.disk_reserve_bytes = kReserveBytes;
  if (verb == "cores") environment_.background_threads = 8;
  if (verb == "slow") environment_.bytes_per_sync = 1 << 20;
  if (verb == "history") options_.history_age = kForever;
  if (verb == "history" || verb == "rolling" || verb == "reserve" || verb == "cores" ||
      verb == "slow")
    return absl::OkStatus();
  if (verb == "create") return CreateOrDrop(Change::Kind::kCreateFamily, family);
  if (verb == "drop") return CreateOrDrop(Change::Kind::kDropFamily, family);
  if (verb == "flush" || verb == "refilter") {
    SIFTDB_ASSIGN_OR_RETURN(Family handle, Handle(family));
    return verb == "flush" ? SyncedIfOk(handle.Flush()) : handle.RebuildFilters(kRebuiltFilter);
  }
  if (verb == "overtake") return Overtake();
  if (verb == "hold" || verb == "release") {
    verb == "hold" ? executor_->Hold() : executor_->Release();
    return absl::OkStatus();
  }
  const Write write = maker_.Make(verb, family, history_.contents());
  history_.Begin(write);
  SIFTDB_RETURN_IF_ERROR(verb == "ingest" ? Ingest(write) : WriteAsBatch(write, sync));
  history_.Acknowledge();
  if (sync || verb == "ingest") history_.MarkSynced();
  return absl::OkStatus();
}

absl::Status Workload::Open() {
  if (db_) SIFTDB_RETURN_IF_ERROR(Close());
  SIFTDB_ASSIGN_OR_RETURN(db_, internal::OpenDatabase(kDatabasePath, options_, environment_));
  if (history_.in_doubt()) {
    SIFTDB_ASSIGN_OR_RETURN(const Contents contents, ReadAll(*db_));
    history_.Settle(contents);
  }
  return SavedIfOk(db_->GetStats().write_error);
}

absl::Status Workload::Close() { return SavedIfOk(std::exchange(db_, nullptr)->Close()); }

// A job holds no lock when it creates a table, so the steps can run inside that call.
absl::Status Workload::Overtake() {
  absl::Status status;
  before_next_table_ = [&] {
    while (status.ok() && !steps_.empty() && steps_.front() != "release") status = RunNextStep();
  };
  executor_->Release();
  before_next_table_ = nullptr;
  return status;
}

absl::Status Workload::LetTimePass(bool waits) {
  TestClock().Advance(kBriefLife);
  history_.Expire();
  if (waits) return db_->WaitForCompactions();
  executor_->RunChore();
  return absl::OkStatus();
}

absl::Status Workload::Checkpoint() {
  const std::string path = absl::StrCat(kDatabasePath, "-copy", history_.checkpoints().size());
  history_.BeginCheckpoint(path);
  SIFTDB_RETURN_IF_ERROR(db_->Checkpoint(path));
  history_.AcknowledgeCheckpoint();
  return absl::OkStatus();
}

absl::Status Workload::CreateOrDrop(Change::Kind kind, const std::string& family) {
  const bool create = kind == Change::Kind::kCreateFamily;
  // A failed attempt may have taken effect.
  if (history_.contents().contains(FullKey(family, "")) == create) return absl::OkStatus();
  history_.Begin({{{kind, family}}});
  SIFTDB_RETURN_IF_ERROR(create ? db_->CreateFamily(family, OptionsOfFamily(family)).status()
                                : db_->DropFamily(family));
  history_.Acknowledge();
  history_.MarkSynced();
  return absl::OkStatus();
}

absl::Status Workload::Ingest(const Write& write) {
  std::vector<TableEntries> tables(2);
  for (size_t i = 0; i < write.changes.size(); ++i) {
    const Change& change = write.changes[i];
    tables[i * tables.size() / write.changes.size()][change.key] =
        change.kind == Change::Kind::kPut ? std::optional(change.value) : std::nullopt;
  }
  std::vector<std::filesystem::path> paths;
  for (const TableEntries& entries : tables) {
    paths.emplace_back(
        absl::StrCat(kDatabasePath, "-input/", ingests_, "-", paths.size(), ".table"));
    files_.WriteFile(paths.back(), TableFileBytes(entries));
  }
  SIFTDB_ASSIGN_OR_RETURN(Family handle, Handle(write.changes.front().family));
  return handle.Ingest(paths, {.link = ++ingests_ % 2 == 0});
}

absl::Status Workload::WriteAsBatch(const Write& write, bool sync) {
  if (const Change& only = write.changes.front();
      write.changes.size() == 1 && only.kind == Change::Kind::kDeleteRange) {
    SIFTDB_ASSIGN_OR_RETURN(Family handle, Handle(only.family));
    return handle.DeleteRange(only.key, only.value, {.sync = sync});
  }
  WriteBatch batch;
  for (const Change& change : write.changes) {
    SIFTDB_ASSIGN_OR_RETURN(const Family handle, Handle(change.family));
    AddToBatch(batch.In(handle), change);
  }
  WriteOptions options = {.sync = sync, .skip_log = write.skip_log};
  if (write.deadline != internal::kNever) options.time_to_live = kBriefLife;
  return db_->Write(batch, options);
}

absl::StatusOr<Family> Workload::Handle(const std::string& family) {
  return db_->OpenFamily(family.empty() ? kDefaultFamily : family);
}

absl::Status Workload::SyncedIfOk(absl::Status outcome) {
  if (outcome.ok()) history_.MarkSynced();
  return outcome;
}

absl::Status Workload::SavedIfOk(absl::Status outcome) {
  if (outcome.ok()) history_.MarkSaved();
  return outcome;
}

}  // namespace siftdb::test
