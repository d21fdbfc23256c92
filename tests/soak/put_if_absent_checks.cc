#include <algorithm>
#include <array>
#include <atomic>
#include <barrier>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "siftdb/db.h"
#include "tests/soak/crew.h"
#include "tests/soak/thread_checks.h"
#include "tests/support/model_checks.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

constexpr int kRacers = 4;

// Large enough to fill a write buffer every hundred keys or so.
std::string RacerValue(int racer) { return std::string(500, static_cast<char>('a' + racer)); }

// Distinct for each round and out of order, so that tables overlap.
std::string ContestedKey(uint64_t round) { return absl::StrCat(round % 97, "/", round); }

// Calls `attempt` from each racer in each round. The racers begin a round together.
absl::Status Race(uint64_t rounds,
                  absl::FunctionRef<absl::Status(int racer, uint64_t round)> attempt) {
  std::barrier start(kRacers);
  Crew crew;
  for (int racer = 0; racer < kRacers; ++racer) {
    crew.Start([&, racer] {
      absl::Status status;
      for (uint64_t round = 0; round < rounds; ++round) {
        start.arrive_and_wait();
        status.Update(attempt(racer, round));
      }
      return status;
    });
  }
  return crew.Finish();
}

}  // namespace

absl::Status CheckOneRacerWins(const Trial& trial) {
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(trial.path, trial.options));
  std::vector<std::array<bool, kRacers>> won(trial.rounds);
  SIFTDB_RETURN_IF_ERROR(Race(trial.rounds, [&](int racer, uint64_t round) -> absl::Status {
    SIFTDB_ASSIGN_OR_RETURN(
        won[round][racer],
        db->PutIfAbsent(ContestedKey(round), RacerValue(racer), trial.write_options));
    // Now and then the winner's write leaves memory while the others are still asking.
    return won[round][racer] && round % 50 == 0 ? db->Flush() : absl::OkStatus();
  }));

  Model winners;
  for (uint64_t round = 0; round < trial.rounds; ++round) {
    const auto count = std::ranges::count(won[round], true);
    if (count != 1) return absl::InternalError(absl::StrCat(count, " winners in round ", round));
    const auto winner = std::ranges::find(won[round], true) - won[round].begin();
    winners[ContestedKey(round)] = RacerValue(static_cast<int>(winner));
  }
  return CheckContents(*db, winners);
}

absl::Status CheckPutIfAbsentAgainstPut(const Trial& trial) {
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(trial.path, trial.options));
  const auto putter = [](uint64_t round) { return static_cast<int>(round % kRacers); };
  SIFTDB_RETURN_IF_ERROR(Race(trial.rounds, [&](int racer, uint64_t round) {
    const std::string key = ContestedKey(round);
    if (racer == putter(round)) return db->Put(key, RacerValue(racer), trial.write_options);
    return db->PutIfAbsent(key, RacerValue(racer), trial.write_options).status();
  }));

  // Whichever came first, the `Put` has the last word.
  Model puts;
  for (uint64_t round = 0; round < trial.rounds; ++round) {
    puts[ContestedKey(round)] = RacerValue(putter(round));
  }
  return CheckContents(*db, puts);
}

absl::Status CheckPutIfAbsentAgainstDelete(const Trial& trial) {
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(trial.path, trial.options));
  std::atomic<uint64_t> turns = 0;
  std::atomic<int> holders = 0;
  SIFTDB_RETURN_IF_ERROR(Race(trial.rounds, [&](int racer, uint64_t round) -> absl::Status {
    const std::string mine = RacerValue(racer);
    SIFTDB_ASSIGN_OR_RETURN(const bool held, db->PutIfAbsent("lock", mine, trial.write_options));
    if (!held) return absl::OkStatus();
    ++turns;
    if (++holders != 1) return absl::InternalError("two threads hold the lock");
    if (round % 50 == 0) SIFTDB_RETURN_IF_ERROR(db->Flush());
    std::this_thread::yield();
    SIFTDB_RETURN_IF_ERROR(CheckLookup(*db, {{"lock", mine}}, "lock"));
    --holders;
    return db->Delete("lock", trial.write_options);
  }));
  // The lock is free when a round begins, so someone must get it.
  if (turns < trial.rounds) return absl::InternalError("a deleted key was taken for present");
  return CheckContents(*db, {});
}

}  // namespace siftdb::test
