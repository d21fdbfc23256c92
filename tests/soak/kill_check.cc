#include "tests/soak/kill_check.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <ctime>
#include <memory>

#include "absl/strings/str_cat.h"
#include "siftdb/db.h"
#include "tests/soak/child_process.h"
#include "tests/soak/ledger.h"
#include "tests/soak/shared.h"
#include "tests/support/model_generator.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

// In memory that the children share with their parent.
struct ChildReport {
  std::atomic<uint64_t> batches = 1;  // acknowledged
  std::atomic<bool> in_open = false;
  std::atomic<bool> has_mapped_files = false;
  std::atomic<bool> has_mapped_values = false;
  std::atomic<std::chrono::nanoseconds> open_time = std::chrono::nanoseconds(1'000'000);
};

// A kernel timer sends the signal, so the moment does not depend on when the parent gets to run.
absl::Status DieWithin(std::chrono::nanoseconds limit, ModelGenerator& random) {
  const auto delay = std::chrono::nanoseconds(1 + random.Below(limit.count()));
  const auto seconds = std::chrono::floor<std::chrono::seconds>(delay);
  const itimerspec when = {.it_interval = {},
                           .it_value = {seconds.count(), (delay - seconds).count()}};
  sigevent event = {};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGKILL;
  timer_t timer = {};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 ||
      timer_settime(timer, 0, &when, nullptr) != 0) {
    return absl::InternalError("cannot set a timer");
  }
  return absl::OkStatus();
}

absl::Status WriteNextBatch(DB& db, const Trial& trial, ChildReport& report) {
  SIFTDB_RETURN_IF_ERROR(WriteLedgerBatch(db, trial, report.batches + 1));
  ++report.batches;
  return absl::OkStatus();
}

// The child's life. It returns only on an error.
absl::Status WriteUntilKilled(const Trial& trial, const std::filesystem::path& checkpoint,
                              uint64_t seed, ChildReport& report) {
  ModelGenerator random(seed);
  if (random.OneIn(3)) SIFTDB_RETURN_IF_ERROR(DieWithin(report.open_time, random));
  const auto start = std::chrono::steady_clock::now();
  report.in_open = true;
  SIFTDB_ASSIGN_OR_RETURN(std::unique_ptr<DB> db, DB::Open(trial.path, trial.options));
  report.in_open = false;
  report.open_time = std::chrono::steady_clock::now() - start;

  for (uint64_t left = random.Below(trial.most_batches_before_kill); left > 0; --left) {
    SIFTDB_RETURN_IF_ERROR(WriteNextBatch(*db, trial, report));
  }
  report.has_mapped_files = HasMappedFilesIn(trial.path);
  report.has_mapped_values = HasMappedFilesIn(trial.path, ".blob");
  SIFTDB_RETURN_IF_ERROR(DieWithin(std::chrono::milliseconds(2), random));
  if (random.OneIn(5)) SIFTDB_RETURN_IF_ERROR(db->Checkpoint(checkpoint));
  if (random.OneIn(5)) SIFTDB_RETURN_IF_ERROR(db->Compact());
  if (random.OneIn(10)) SIFTDB_RETURN_IF_ERROR(db->RebuildFilters({.kind = FilterKind::kRibbon}));
  if (random.OneIn(5)) {
    SIFTDB_RETURN_IF_ERROR(db->Close());
    SIFTDB_ASSIGN_OR_RETURN(db, DB::Open(trial.path, trial.options));
  }
  while (true) SIFTDB_RETURN_IF_ERROR(WriteNextBatch(*db, trial, report));
}

// Brings `ledger` up to what survived. Reading alone leaves recovery to the next child.
absl::Status CheckSurvivors(const std::filesystem::path& path, uint64_t acknowledged,
                            Ledger& ledger) {
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(path, {.read_only = true}));
  return ledger.Follow(*db, acknowledged);
}

}  // namespace

absl::StatusOr<KillCounts> CheckKillsLoseNothing(const Trial& trial) {
  SIFTDB_RETURN_IF_ERROR(CreateLedgerDatabase(trial).status());
  const Shared<ChildReport> report;
  ModelGenerator seeds(trial.seed);
  Ledger ledger(trial.seed);
  const std::filesystem::path checkpoint = trial.path / "copies" / "checkpoint";
  KillCounts counts;
  while (counts.kills < trial.rounds || counts.kills_in_open < trial.rounds / 4) {
    const uint64_t seed = seeds.Below(UINT64_MAX);
    std::filesystem::remove_all(checkpoint.parent_path());
    const absl::Status end =
        ChildProcess([&] { return WriteUntilKilled(trial, checkpoint, seed, *report); }).Wait();
    if (!absl::IsCancelled(end)) {
      return absl::InternalError(absl::StrCat("not killed: ", end.ToString()));
    }
    ++counts.kills;
    if (report->in_open.exchange(false)) ++counts.kills_in_open;
    if (report->has_mapped_files.exchange(false)) ++counts.kills_with_mapped_files;
    if (report->has_mapped_values.exchange(false)) ++counts.kills_with_mapped_values;
    if (std::filesystem::exists(checkpoint)) {
      SIFTDB_RETURN_IF_ERROR(CheckSurvivors(checkpoint, ledger.batches(), ledger));
    }
    SIFTDB_RETURN_IF_ERROR(CheckSurvivors(trial.path, report->batches, ledger));
    if (ledger.batches() > report->batches + 1) {
      return absl::InternalError("the database holds a batch that was never written");
    }
    report->batches = counts.batches = ledger.batches();
  }
  return counts;
}

}  // namespace siftdb::test
