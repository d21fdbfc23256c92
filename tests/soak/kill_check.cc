#include "tests/soak/kill_check.h"

#include <sys/mman.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <ctime>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "siftdb/db.h"
#include "tests/soak/child_process.h"
#include "tests/support/model_checks.h"
#include "tests/support/model_generator.h"
#include "util/status.h"

namespace siftdb::test {
namespace {

constexpr std::string_view kBatchCountKey = "batches";

// In memory that the children share with their parent.
struct ChildReport {
  std::atomic<uint64_t> batches = 0;  // acknowledged
  std::atomic<bool> in_open = false;
  std::atomic<std::chrono::nanoseconds> open_time = std::chrono::nanoseconds(1'000'000);
};

// `nullopt` deletes.
using KeyChanges = std::vector<std::pair<std::string, std::optional<std::string>>>;

KeyChanges ChangesOfBatch(const Trial& trial, uint64_t number) {
  ModelGenerator random(trial.seed ^ (number << 32));
  KeyChanges changes = {{std::string(kBatchCountKey), absl::StrCat(number)}};
  for (uint64_t left = random.Below(6); left > 0; --left) {
    std::string key = NumberedKey(random.Below(1000));
    changes.emplace_back(std::move(key),
                         random.OneIn(5) ? std::nullopt : std::optional(random.Value()));
  }
  return changes;
}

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
  WriteBatch batch;
  for (const auto& [key, value] : ChangesOfBatch(trial, report.batches + 1)) {
    value ? batch.Put(key, *value) : batch.Delete(key);
  }
  SIFTDB_RETURN_IF_ERROR(db.Write(batch, trial.write_options));
  ++report.batches;
  return absl::OkStatus();
}

// The child's life. It returns only on an error.
absl::Status WriteUntilKilled(const Trial& trial, uint64_t seed, ChildReport& report) {
  ModelGenerator random(seed);
  if (random.OneIn(3)) SIFTDB_RETURN_IF_ERROR(DieWithin(report.open_time, random));
  const auto start = std::chrono::steady_clock::now();
  report.in_open = true;
  SIFTDB_ASSIGN_OR_RETURN(std::unique_ptr<DB> db, DB::Open(trial.path, trial.options));
  report.in_open = false;
  report.open_time = std::chrono::steady_clock::now() - start;

  for (uint64_t left = random.Below(1000); left > 0; --left) {
    SIFTDB_RETURN_IF_ERROR(WriteNextBatch(*db, trial, report));
  }
  SIFTDB_RETURN_IF_ERROR(DieWithin(std::chrono::milliseconds(2), random));
  if (random.OneIn(5)) SIFTDB_RETURN_IF_ERROR(db->Compact());
  if (random.OneIn(5)) {
    SIFTDB_RETURN_IF_ERROR(db->Close());
    SIFTDB_ASSIGN_OR_RETURN(db, DB::Open(trial.path, trial.options));
  }
  while (true) SIFTDB_RETURN_IF_ERROR(WriteNextBatch(*db, trial, report));
}

// Brings `model` and `counts` up to what survived. Reading alone leaves recovery to the next child.
absl::Status CheckSurvivors(const Trial& trial, uint64_t acknowledged, Model& model,
                            KillCounts& counts) {
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(trial.path, {.read_only = true}));
  SIFTDB_ASSIGN_OR_RETURN(const std::string count, db->Get(kBatchCountKey));
  uint64_t stored = 0;
  if (!absl::SimpleAtoi(count, &stored) || stored < acknowledged || stored > acknowledged + 1) {
    return absl::InternalError(
        absl::StrCat(acknowledged, " batches acknowledged, ", count, " stored"));
  }
  while (counts.batches < stored) {
    for (auto& [key, value] : ChangesOfBatch(trial, ++counts.batches)) {
      model.erase(key);
      if (value) model.emplace(key, *std::move(value));
    }
  }
  return CheckContents(*db, model);
}

absl::StatusOr<KillCounts> KillRepeatedly(const Trial& trial, ChildReport& report) {
  {
    SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(trial.path, trial.options));
    SIFTDB_RETURN_IF_ERROR(WriteNextBatch(*db, trial, report));
  }
  ModelGenerator seeds(trial.seed);
  Model model;
  KillCounts counts;
  while (counts.kills < trial.rounds || counts.kills_in_open < trial.rounds / 4) {
    const uint64_t seed = seeds.Below(UINT64_MAX);
    const absl::Status end =
        ChildProcess([&] { return WriteUntilKilled(trial, seed, report); }).Wait();
    if (!absl::IsCancelled(end))
      return absl::InternalError(absl::StrCat("not killed: ", end.ToString()));
    ++counts.kills;
    if (report.in_open.exchange(false)) ++counts.kills_in_open;
    SIFTDB_RETURN_IF_ERROR(CheckSurvivors(trial, report.batches, model, counts));
    report.batches = counts.batches;
  }
  return counts;
}

}  // namespace

absl::StatusOr<KillCounts> CheckKillsLoseNothing(const Trial& trial) {
  auto* const shared = static_cast<ChildReport*>(mmap(
      nullptr, sizeof(ChildReport), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  if (shared == MAP_FAILED) return absl::InternalError("cannot map shared memory");
  const absl::Cleanup unmap = [shared] { munmap(shared, sizeof(ChildReport)); };
  return KillRepeatedly(trial, *std::construct_at(shared));
}

}  // namespace siftdb::test
