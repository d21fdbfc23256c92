// Transactions and conditional writes in many threads at once.

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tests/db/features/fixture.h"
#include "tests/soak/child_process.h"

namespace siftdb::test {
namespace {

using TransactionThreadsTest = SimulatedFixture;

void InThreads(int count, const std::function<void(int)>& body) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int thread = 0; thread < count; ++thread) threads.emplace_back(body, thread);
}

absl::Status AddTo(Transaction& txn, const std::string& key, int amount) {
  const absl::StatusOr<std::string> old = txn.Get(key);
  if (!old.ok() && !absl::IsNotFound(old.status())) return old.status();
  return txn.Put(key, std::to_string(std::stoi(old.value_or("0")) + amount));
}

// What one commit saw and did. Replayed alone, each step must see the same.
struct Committed {
  struct Step {
    enum Kind { kRead, kPut, kDelete } kind;
    std::string begin;
    std::string end;     // the step is about the keys up to here
    Model entries = {};  // that it saw or put
  };

  SequenceNumber sequence{};
  std::vector<Step> steps;
};

absl::Status TakeAnyStep(Transaction& txn, ModelGenerator& random, Committed& log) {
  const std::string key = NumberedKey(random.Below(24));
  Committed::Step& step =
      log.steps.emplace_back(Committed::Step{Committed::Step::kRead, key, key + '\0'});
  switch (random.Below(5)) {
    case 0:
      step.kind = Committed::Step::kDelete;
      return txn.Delete(key);
    case 1:
      step.kind = Committed::Step::kPut;
      return txn.Put(key, step.entries[key] = random.Bytes(1 + random.Below(1500)));
    case 2:
      step.end = NumberedKey(random.Below(24));
      return txn.Scan({.lower_bound = key, .upper_bound = step.end}, [&](auto found, auto value) {
        return step.entries.emplace(found, value).second;
      });
    default:
      if (const auto value = txn.Get(key); value.ok()) step.entries[key] = *value;
      return absl::OkStatus();
  }
}

TEST_F(TransactionThreadsTest, EqualTheirSerialReplayInCommitOrder) {
  ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes}));
  constexpr int kThreads = 6;
  std::array<std::vector<Committed>, kThreads> logs;
  std::atomic<int> attempts = 0;
  InThreads(kThreads, [&](int thread) {
    ModelGenerator random(thread);
    for (int left = 300; left > 0; --left) {
      Committed& log = logs[thread].emplace_back();
      const WriteOptions options = {.sync = random.OneIn(4), .sequence = &log.sequence};
      if (const uint64_t first = random.Below(240); first < 24) {
        log.steps = {{Committed::Step::kDelete, NumberedKey(first), NumberedKey(first + 3)}};
        EXPECT_OK(db_->DeleteRange(log.steps[0].begin, log.steps[0].end, options));
        ++attempts;
        continue;
      }
      const auto body = [&](Transaction& txn) {
        ++attempts;
        log.steps.clear();
        for (uint64_t steps = 1 + random.Below(5); steps > 0; --steps) {
          SIFTDB_RETURN_IF_ERROR(TakeAnyStep(txn, random, log));
          if (random.OneIn(3)) std::this_thread::yield();
        }
        return random.OneIn(60) ? db_->Flush() : absl::OkStatus();
      };
      EXPECT_OK(db_->Transact(body, options));
    }
  });

  std::vector<Committed> history;
  for (const auto& log : logs) history.insert(history.end(), log.begin(), log.end());
  EXPECT_GT(attempts, history.size()) << "there was no conflict to catch";
  // One that only reads has the number of the commit before it.
  std::ranges::sort(history, {}, [](const Committed& commit) {
    return std::pair(commit.sequence, std::ranges::all_of(commit.steps, [](const auto& step) {
                       return step.kind == Committed::Step::kRead;
                     }));
  });
  for (const Committed& commit : history) {
    for (const auto& [kind, begin, end, entries] : commit.steps) {
      const auto first = model_.lower_bound(begin);
      const auto last = model_.lower_bound(std::max(begin, end));
      if (kind == Committed::Step::kRead) {
        ASSERT_TRUE(Model(first, last) == entries) << "commit " << internal::Raw(commit.sequence);
      } else {
        model_.erase(first, last);
        model_.insert(entries.begin(), entries.end());
      }
    }
  }
  EXPECT_OK(MatchesModel());
}

TEST_F(TransactionThreadsTest, SixteenOnOneCounterAllFinishWithTheExactSum) {
  InThreads(16, [&](int /*thread*/) {
    for (int i = 0; i < 200; ++i) {
      EXPECT_OK(db_->Transact([&](Transaction& txn) {
        const absl::Status added = AddTo(txn, "count", 1);
        std::this_thread::yield();
        return added;
      }));
    }
  });
  EXPECT_EQ(Listing(*db_), "count=3200");
}

TEST_F(TransactionThreadsTest, ASlowOneGetsPastAWriterThatNeverRests) {
  const std::jthread writer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) EXPECT_OK(db_->Put("hot", ""));
  });
  EXPECT_OK(db_->Transact([&](Transaction& txn) {
    std::this_thread::sleep_for(20ms);
    return txn.Contains("hot").status();
  }));
}

TEST_F(TransactionThreadsTest, OneWithPrecedenceMayWaitForAnotherThreadsWrite) {
  int runs = 0;
  EXPECT_OK(db_->Transact([&](Transaction& txn) {
    if (++runs < 12) std::jthread([&] { EXPECT_OK(db_->Put("k", "")); }).join();
    return txn.Contains("k").status();
  }));
  EXPECT_EQ(runs, 12);
}

TEST_F(TransactionThreadsTest, SwapsAndBatchesOfAbsentKeysHaveOneWinnerEach) {
  ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes}));
  ASSERT_OK(db_->Put("count", "0"));
  std::atomic<int> swaps = 0;
  std::atomic<int64_t> puts = 0;
  InThreads(6, [&](int thread) {
    const WriteOptions options = {.sync = thread % 2 == 0};
    for (uint64_t round = 0; round < 300; ++round) {
      const std::string old = db_->Get("count").value();
      swaps +=
          db_->CompareAndSwap("count", old, std::to_string(std::stoi(old) + 1), options).value()
              ? 1
              : 0;
      std::vector<std::string> keys;
      for (uint64_t i = 0; i < 20; ++i) keys.push_back(NumberedKey(round * 20 + (i + thread) % 20));
      const std::vector<std::string_view> views(keys.begin(), keys.end());
      puts += std::ranges::count(db_->MultiPutIfAbsent(views, {}, options).value(), true);
    }
  });
  EXPECT_EQ(db_->Get("count").value(), std::to_string(swaps));
  EXPECT_EQ(puts, 6000);
}

using TransactionKillTest = RealFilesFixture;

TEST_F(TransactionKillTest, BankTransfersKeepTheirSum) {
  int transfers = 0;
  for (int round = 1; round <= 8; ++round) {
    db_.reset();
    ChildProcess bank([&] {
      SIFTDB_RETURN_IF_ERROR(Reopen({.write_buffer_size = kMinWriteBufferBytes}));
      std::atomic<int> done = 0;
      InThreads(4, [&](int thread) {
        ModelGenerator random(round * 4 + thread);
        const auto transfer = [&](Transaction& txn) {
          const int amount = static_cast<int>(random.Below(100));
          SIFTDB_RETURN_IF_ERROR(AddTo(txn, NumberedKey(random.Below(10)), -amount));
          SIFTDB_RETURN_IF_ERROR(AddTo(txn, NumberedKey(random.Below(10)), amount));
          return AddTo(txn, absl::StrCat("~transfers ", thread), 1);
        };
        while (db_->Transact(transfer).ok()) {
          if (++done == 150 * round) std::raise(SIGKILL);
        }
      });
      return absl::InternalError("a transfer failed");
    });
    ASSERT_TRUE(HasCode(bank.Wait(), Code::kCancelled));

    ASSERT_OK(Reopen());
    std::array<int, 2> sums = {};
    ASSERT_OK(db_->Scan({}, [&](std::string_view key, std::string_view value) {
      sums[key.starts_with('~') ? 1 : 0] += std::stoi(std::string(value));
      return true;
    }));
    EXPECT_EQ(sums[0], 0);
    EXPECT_GE(sums[1], std::exchange(transfers, sums[1]) + 150 * round);
  }
}

}  // namespace
}  // namespace siftdb::test
