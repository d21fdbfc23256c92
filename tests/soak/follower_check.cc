#include "tests/soak/follower_check.h"

#include <atomic>
#include <chrono>
#include <memory>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "siftdb/db.h"
#include "tests/soak/child_process.h"
#include "tests/soak/crew.h"
#include "tests/soak/ledger.h"
#include "tests/soak/shared.h"
#include "tests/support/model_generator.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

// Keeps the writer busy during each round, but never more than a round ahead. A writer that ran
// free would make the check last as long as the scheduler pleased.
class Pace {
 public:
  // For the follower: lets the writer go, and returns how many batches it has acknowledged once it
  // is under way.
  uint64_t StartRound() {
    const uint64_t before = acknowledged_;
    allowed_ = before + kBatchesInRound;
    while (acknowledged_ == before && !finished_) Nap();
    return acknowledged_;
  }

  // For the writer: false once there are no more rounds.
  bool AwaitTurn() const {
    while (acknowledged_ >= allowed_ && !finished_) Nap();
    return !finished_;
  }
  void Acknowledge(uint64_t batch) { acknowledged_ = batch; }

  // For either.
  void Finish() { finished_ = true; }

 private:
  static constexpr uint64_t kBatchesInRound = 16;

  static void Nap() { std::this_thread::sleep_for(std::chrono::microseconds(50)); }

  std::atomic<uint64_t> acknowledged_ = 0;
  std::atomic<uint64_t> allowed_ = 0;
  std::atomic<bool> finished_ = false;
};

absl::Status ReplaceFiles(DB& db, ModelGenerator& random) {
  if (random.OneIn(2)) return db.Flush();
  if (random.OneIn(2)) return db.Compact();
  absl::StatusOr<Family> passing = db.CreateFamily("passing");
  if (absl::IsAlreadyExists(passing.status())) return db.DropFamily("passing");
  return passing.ok() ? passing->Put("key", "value") : passing.status();
}

absl::Status WriteAtPace(DB& db, const Trial& trial, Pace& pace) {
  const absl::Cleanup finish = [&] { pace.Finish(); };
  ModelGenerator random(trial.seed);
  for (uint64_t batch = 2; pace.AwaitTurn(); ++batch) {
    SIFTDB_RETURN_IF_ERROR(WriteLedgerBatch(db, trial, batch));
    pace.Acknowledge(batch);
    if (random.OneIn(8)) SIFTDB_RETURN_IF_ERROR(ReplaceFiles(db, random));
  }
  return absl::OkStatus();
}

absl::Status FollowByOpenAndRefresh(const Trial& trial, Pace& pace) {
  // Without a cache, every answer needs files that the writer may have removed since.
  const Options options = {.read_only = true, .block_cache_size = 0};
  SIFTDB_ASSIGN_OR_RETURN(const auto refreshed, DB::Open(trial.path, options));
  SIFTDB_ASSIGN_OR_RETURN(auto previous, DB::Open(trial.path, options));
  Ledger of_refreshed(trial.seed);
  Ledger of_opened(trial.seed);
  SIFTDB_RETURN_IF_ERROR(of_refreshed.Follow(*refreshed, 1));
  SIFTDB_RETURN_IF_ERROR(of_opened.Follow(*previous, 1));

  for (uint64_t round = 0; round < trial.rounds; ++round) {
    const uint64_t before_open = pace.StartRound();
    SIFTDB_ASSIGN_OR_RETURN(auto opened, DB::Open(trial.path, options));
    SIFTDB_RETURN_IF_ERROR(of_opened.Check(*previous));
    SIFTDB_RETURN_IF_ERROR(of_opened.Follow(*opened, before_open));
    previous = std::move(opened);
    if (round % 4 != 0) continue;

    const Snapshot snapshot = refreshed->GetSnapshot();
    const uint64_t before_refresh = pace.StartRound();
    SIFTDB_RETURN_IF_ERROR(refreshed->Refresh());
    SIFTDB_RETURN_IF_ERROR(of_refreshed.Check(*refreshed, {.snapshot = &snapshot}));
    SIFTDB_RETURN_IF_ERROR(of_refreshed.Follow(*refreshed, before_refresh));
  }
  return absl::OkStatus();
}

absl::Status FollowByCheckpoint(DB& db, const Trial& trial, Pace& pace) {
  const std::filesystem::path path = trial.path / "checkpoint";
  Ledger ledger(trial.seed);
  for (uint64_t round = 0; round < trial.rounds; ++round) {
    const uint64_t acknowledged = pace.StartRound();
    SIFTDB_RETURN_IF_ERROR(db.Checkpoint(path));
    SIFTDB_ASSIGN_OR_RETURN(const auto copy, DB::Open(path, {.create_if_missing = false}));
    SIFTDB_RETURN_IF_ERROR(ledger.Follow(*copy, acknowledged));
    SIFTDB_RETURN_IF_ERROR(copy->Close());
    SIFTDB_RETURN_IF_ERROR(DB::Destroy(path));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckReadersBesideAWriter(const Trial& trial) {
  SIFTDB_RETURN_IF_ERROR(CreateLedgerDatabase(trial).status());
  const Shared<Pace> pace;
  ChildProcess writer([&] {
    const auto db = DB::Open(trial.path, trial.options);
    return db.ok() ? WriteAtPace(**db, trial, *pace) : db.status();
  });
  Crew crew;
  crew.Start([&] {
    const absl::Cleanup finish = [&] { pace->Finish(); };
    return writer.Wait();
  });
  absl::Status status = FollowByOpenAndRefresh(trial, *pace);
  pace->Finish();
  status.Update(crew.Finish());
  return status;
}

absl::Status CheckCheckpointsBesideAWriter(const Trial& trial) {
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, CreateLedgerDatabase(trial));
  Pace pace;
  Crew crew;
  crew.Start([&] { return WriteAtPace(*db, trial, pace); });
  absl::Status status = FollowByCheckpoint(*db, trial, pace);
  pace.Finish();
  status.Update(crew.Finish());
  return status;
}

}  // namespace siftdb::test
