#include "tests/durability/workload.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "util/coding.h"
#include "util/status.h"

namespace siftdb::test {
namespace {

// Few enough that writes replace and delete each other's keys.
constexpr int kWorkloadKeys = 16;

}  // namespace

Workload::Workload(std::string_view steps) : steps_(absl::StrSplit(std::string(steps), ' ')) {
  files_.Observe([this](const Io& io) {
    if (before_next_table_ && io.kind == IoKind::kCreate && io.path.extension() == ".sst") {
      std::exchange(before_next_table_, nullptr)();
    }
    if (observer_) observer_(io);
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

absl::Status Workload::Resume() {
  SIFTDB_RETURN_IF_ERROR(DurableIfOk(db_->Resume()));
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
  SIFTDB_RETURN_IF_ERROR(RunStep(step));
  return db_ ? db_->GetStats().write_error : absl::OkStatus();
}

absl::Status Workload::RunStep(std::string_view step) {
  if (step == "open") return Open();
  if (step == "close") return Close();
  if (step == "flush") return DurableIfOk(db_->Flush());
  if (step == "compact") return DurableIfOk(db_->Compact());
  if (step == "overtake") return Overtake();
  if (step == "hold") {
    executor_->Hold();
    return absl::OkStatus();
  }
  if (step == "release") {
    executor_->Release();
    return absl::OkStatus();
  }
  const bool sync = step.ends_with('!');
  if (sync) step.remove_suffix(1);
  return Write(MakeChanges(step), sync);
}

absl::Status Workload::Open() {
  if (db_) SIFTDB_RETURN_IF_ERROR(Close());
  SIFTDB_ASSIGN_OR_RETURN(db_, OpenOn(files_, kWritable, executor_));
  if (history_.in_doubt()) {
    SIFTDB_ASSIGN_OR_RETURN(const Contents contents, ReadAll(*db_));
    if (contents != history_.contents()) history_.Acknowledge();
    history_.Withdraw();
  }
  return DurableIfOk(db_->GetStats().write_error);
}

absl::Status Workload::Close() { return DurableIfOk(std::exchange(db_, nullptr)->Close()); }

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

absl::Status Workload::Write(std::vector<Change> changes, bool sync) {
  WriteBatch batch;
  for (const auto& [key, value] : changes) {
    if (value) {
      batch.Put(key, *value);
    } else {
      batch.Delete(key);
    }
  }
  history_.Begin(std::move(changes));
  SIFTDB_RETURN_IF_ERROR(db_->Write(batch, {.sync = sync}));
  history_.Acknowledge();
  if (sync) history_.MarkDurable();
  return absl::OkStatus();
}

absl::Status Workload::DurableIfOk(absl::Status outcome) {
  if (outcome.ok()) history_.MarkDurable();
  return outcome;
}

std::vector<Change> Workload::MakeChanges(std::string_view kind) {
  const Contents& contents = history_.contents();
  const Change deletion = {contents.empty()
                               ? RandomKey()
                               : std::next(contents.begin(), random_() % contents.size())->first,
                           std::nullopt};
  if (kind == "delete") return {deletion};
  // Each put also has a key of its own, so that no later write can hide its loss.
  std::vector<Change> changes = {{absl::StrCat("once", random_() % 1'000'000), RandomValue(8)},
                                 {RandomKey(), RandomValue(20)}};
  if (kind == "batch") {
    changes.push_back(deletion);
    // These compress, which keeps tables tiny while the log record spans sectors.
    for (int i = 0; i < 3; ++i) changes.push_back({RandomKey(), RandomValue(8).append(400, '.')});
  } else if (kind == "fill") {
    for (int i = 0; i < kWorkloadKeys; ++i) {
      changes.push_back(
          {absl::StrCat("key", i), RandomValue(kMinWriteBufferBytes / kWorkloadKeys)});
    }
  } else {
    EXPECT_EQ(kind, "put") << "is not a step";
  }
  return changes;
}

std::string Workload::RandomKey() { return absl::StrCat("key", random_() % kWorkloadKeys); }

std::string Workload::RandomValue(size_t size_bytes) {
  std::string value;
  while (value.size() < size_bytes) internal::AppendFixed(value, uint64_t{random_()});
  value.resize(size_bytes);
  return value;
}

}  // namespace siftdb::test
