// A seek steps over few dead keys, whatever their shape, and leaps over no live one.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <iterator>
#include <map>
#include <string>
#include <thread>
#include <tuple>
#include <utility>

#include "siftdb/table_file.h"
#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

using std::chrono::milliseconds;

constexpr uint64_t kFewSteps = 40;

class DeadKeysTest : public FeatureTest {
 protected:
  uint64_t Skipped() const { return db_->GetStats().dead_keys_skipped; }

  // The first key in that direction, or "none".
  static std::string FirstOf(Iterator iterator, bool forward) {
    forward ? iterator.SeekToFirst() : iterator.SeekToLast();
    EXPECT_OK(iterator.status());
    return std::string(iterator.Valid() ? iterator.key() : "none");
  }
};

enum class Death { kDeleted, kRangeDeleted, kExpired };

class QueueTest : public DeadKeysTest,
                  public testing::WithParamInterface<std::tuple<Death, bool /*forward*/>> {
 protected:
  static constexpr uint64_t kQueues = 40;
  static constexpr uint64_t kRounds = 12;
  static constexpr uint64_t kBatch = 50;

  static bool forward() { return std::get<bool>(GetParam()); }
  static std::string Prefix(uint64_t queue) { return "q" + std::to_string(queue) + "/"; }
  static std::string Job(uint64_t queue, uint64_t turn) {
    return Prefix(queue) + NumberedKey(forward() ? turn : 1'000'000 - turn);
  }

  void PushAll() {
    const bool expires = std::get<Death>(GetParam()) == Death::kExpired;
    for (uint64_t queue = 0; queue < kQueues; ++queue) {
      for (uint64_t turn = 0; turn <= kRounds * kBatch; ++turn) {
        ASSERT_OK(db_->Put(Job(queue, turn), "",
                           {.time_to_live = expires ? milliseconds(turn / kBatch + 1) : kForever}));
      }
    }
  }

  // Kills one batch of each queue, and writes a burst of other keys.
  void Pop(uint64_t round) {
    clock_.Advance(1ms);
    for (uint64_t queue = 0; queue < kQueues; ++queue) {
      const uint64_t first = round * kBatch;
      if (std::get<Death>(GetParam()) == Death::kDeleted) {
        for (uint64_t i = 0; i < kBatch; ++i) ASSERT_OK(db_->Delete(Job(queue, first + i)));
      } else if (std::get<Death>(GetParam()) == Death::kRangeDeleted) {
        const auto [low, high] = std::minmax({Job(queue, first), Job(queue, first + kBatch - 1)});
        ASSERT_OK(db_->DeleteRange(low, high + '\0'));
      }
      for (uint64_t i = 0; i < kBatch; ++i)
        ASSERT_OK(db_->Put("q" + std::to_string(queue) + "-" + NumberedKey(first + i), ""));
    }
  }

  // Each seek may walk the batch that has just died, and little more.
  void ExpectHeads(uint64_t batches_popped, const Snapshot* snapshot = nullptr) {
    for (uint64_t queue = 0; queue < kQueues; ++queue) {
      const uint64_t before = Skipped();
      ASSERT_EQ(
          FirstOf(db_->NewIterator({.snapshot = snapshot, .prefix = Prefix(queue)}), forward()),
          Job(queue, batches_popped * kBatch));
      ASSERT_LE(Skipped() - before, kBatch + kFewSteps) << "after " << batches_popped;
    }
  }
};

TEST_P(QueueTest, ManyQueuesStayCheapThroughBurstsAndFlushes) {
  PushAll();
  const Snapshot keeps_the_dead = db_->GetSnapshot();
  for (uint64_t round = 0; round < kRounds; ++round) {
    Pop(round);
    if (round % 3 == 2) {
      ASSERT_OK(db_->Flush());
    }
    ASSERT_NO_FATAL_FAILURE(ExpectHeads(round + 1));
  }
}

TEST_P(QueueTest, ASnapshotThatLagsIsAsCheapAsThePresent) {
  PushAll();
  const Snapshot keeps_the_dead = db_->GetSnapshot();
  for (uint64_t round = 0; round < kRounds; ++round) {
    const Snapshot behind = db_->GetSnapshot();
    Pop(round);
    ASSERT_NO_FATAL_FAILURE(ExpectHeads(round + 1));
    ASSERT_NO_FATAL_FAILURE(ExpectHeads(round, &behind));
  }
}

INSTANTIATE_TEST_SUITE_P(All, QueueTest,
                         testing::Combine(testing::Values(Death::kDeleted, Death::kRangeDeleted,
                                                          Death::kExpired),
                                          testing::Bool()));

TEST_F(DeadKeysTest, ScatteredDeadKeysAreWalkedAboutOnce) {
  constexpr uint64_t kKeys = 30'000;
  for (uint64_t i = 0; i < kKeys; ++i) ASSERT_OK(db_->Put(NumberedKey(i), ""));
  for (uint64_t i = 0; i < kKeys; ++i) {
    if (random_.OneIn(300)) continue;
    ASSERT_OK(db_->Delete(NumberedKey(i)));
  }
  constexpr uint64_t kSeeks = 5000;
  for (uint64_t i = 0; i < kSeeks; ++i) {
    const std::string key = NumberedKey(random_.Below(kKeys));
    ASSERT_OK(db_->Put("other" + key, ""));
    i % 2 == 0 ? FirstOf(db_->NewIterator({.lower_bound = key}), true)
               : FirstOf(db_->NewIterator({.upper_bound = key}), false);
  }
  EXPECT_LT(Skipped(), kKeys + kSeeks * kFewSteps / 2);
}

TEST_F(DeadKeysTest, AStreamThatGrowsIntoTheEndOfADeadSpanLeavesTheRestOfIt) {
  for (uint64_t i = 0; i < 2000; ++i) ASSERT_OK(db_->Put("a" + NumberedKey(i), ""));
  const Snapshot keeps_the_dead = db_->GetSnapshot();
  for (uint64_t i = 0; i < 2000; ++i) ASSERT_OK(db_->Delete("a" + NumberedKey(i)));
  ASSERT_EQ(FirstOf(db_->NewIterator(), true), "none");
  const uint64_t before = Skipped();
  for (uint64_t newest = 1000; newest > 0;) {
    for (int i = 0; i < 200; ++i) ASSERT_OK(db_->Put("b" + NumberedKey(--newest), ""));
    ASSERT_OK(db_->Flush());
    ASSERT_EQ(FirstOf(db_->NewIterator(), true), "b" + NumberedKey(newest));
  }
  EXPECT_LT(Skipped() - before, 5 * kFewSteps);
}

TEST_F(DeadKeysTest, ASmallFlushOfScatteredKeysLeavesTheRestOfALongDeadSpan) {
  constexpr uint64_t kDead = 20'000;
  constexpr uint64_t kRevived = 40;
  for (uint64_t i = 0; i < kDead; ++i) ASSERT_OK(db_->Put(NumberedKey(i), ""));
  const Snapshot keeps_them = db_->GetSnapshot();
  for (uint64_t i = 0; i < kDead; ++i) ASSERT_OK(db_->Delete(NumberedKey(i)));
  ASSERT_OK(db_->Flush());
  ASSERT_EQ(FirstOf(db_->NewIterator(), true), "none");
  for (uint64_t i = 0; i < kDead; i += kDead / kRevived) ASSERT_OK(db_->Put(NumberedKey(i), ""));
  ASSERT_OK(db_->Flush());

  const uint64_t before = Skipped();
  uint64_t found = 0;
  ASSERT_OK(db_->Scan({}, [&](std::string_view, std::string_view) { return ++found > 0; }));
  EXPECT_EQ(found, kRevived);
  EXPECT_LT(Skipped() - before, kRevived * kFewSteps);
}

TEST_F(DeadKeysTest, AScanThatKeepsLeapingWalksLessBeforeEachLeap) {
  constexpr uint64_t kRevived = 90;
  constexpr uint64_t kApart = 50;
  for (uint64_t i = 0; i < kRevived * kApart; ++i) ASSERT_OK(db_->Delete(NumberedKey(i)));
  ASSERT_EQ(FirstOf(db_->NewIterator(), true), "none");
  for (uint64_t i = 0; i < kRevived; ++i) ASSERT_OK(db_->Put(NumberedKey(i * kApart), ""));
  const uint64_t before = Skipped();
  uint64_t found = 0;
  Iterator iterator = db_->NewIterator();
  for (iterator.SeekToFirst(); iterator.Valid(); iterator.Next())
    ASSERT_EQ(iterator.key(), NumberedKey(found++ * kApart));
  EXPECT_EQ(found, kRevived);
  EXPECT_LE(Skipped() - before, 5 * kRevived);
}

TEST_F(DeadKeysTest, ARangeDeletedInTheMemtableIsLeaptAtFirstSight) {
  for (uint64_t i = 0; i < 5000; ++i) ASSERT_OK(db_->Put(NumberedKey(i), ""));
  ASSERT_OK(db_->DeleteRange(NumberedKey(0), NumberedKey(5000)));
  ASSERT_OK(db_->Put(NumberedKey(2500), ""));
  EXPECT_EQ(FirstOf(db_->NewIterator(), true), NumberedKey(2500));
  EXPECT_EQ(FirstOf(db_->NewIterator(), false), NumberedKey(2500));
  EXPECT_LT(Skipped(), 2 * kFewSteps);
}

TEST_F(DeadKeysTest, AClockSetBackRevivesExpiredKeysButCostsDeletedOnesNothing) {
  for (uint64_t i = 0; i < 500; ++i) {
    ASSERT_OK(db_->Put("brief" + NumberedKey(i), "", {.time_to_live = 10ms}));
    ASSERT_OK(db_->Delete("gone" + NumberedKey(i)));
  }
  clock_.Jump(20ms);
  EXPECT_EQ(FirstOf(db_->NewIterator({.prefix = "brief"}), true), "none");
  EXPECT_EQ(FirstOf(db_->NewIterator({.prefix = "gone"}), true), "none");
  clock_.Jump(-15ms);
  const uint64_t before = Skipped();
  EXPECT_EQ(FirstOf(db_->NewIterator({.prefix = "brief"}), true), "brief" + NumberedKey(0));
  EXPECT_EQ(FirstOf(db_->NewIterator({.prefix = "gone"}), true), "none");
  EXPECT_LT(Skipped() - before, kFewSteps);
}

TEST_F(DeadKeysTest, AnOldIteratorSeesAKeyThatAFlushHasSinceDroppedAsExpired) {
  for (uint64_t i = 0; i < 200; ++i) ASSERT_OK(db_->Put(NumberedKey(i), ""));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(db_->Put(NumberedKey(100) + "+", "", {.time_to_live = 10ms}));
  for (uint64_t i = 0; i < 200; ++i) ASSERT_OK(db_->Delete(NumberedKey(i)));
  Iterator old = db_->NewIterator();
  clock_.Advance(20ms);
  ASSERT_OK(db_->Flush());
  EXPECT_EQ(FirstOf(db_->NewIterator(), true), "none");
  EXPECT_EQ(FirstOf(std::move(old), true), NumberedKey(100) + "+");
}

TEST_F(DeadKeysTest, EveryReaderAgreesWithAModel) {
  constexpr uint64_t kKeys = 3000;
  struct Contents {
    std::map<std::string, int64_t> deadlines;
    int64_t now = 0;

    std::string First(const std::string& from, bool forward) const {
      const auto is_live = [&](const auto& entry) { return entry.second > now; };
      const auto at = deadlines.lower_bound(from);
      if (forward) {
        const auto found = std::find_if(at, deadlines.end(), is_live);
        return found != deadlines.end() ? found->first : "none";
      }
      const auto found = std::find_if(std::reverse_iterator(at), deadlines.rend(), is_live);
      return found != deadlines.rend() ? found->first : "none";
    }
  } present;
  struct Past {
    Snapshot snapshot;
    Contents contents;
  };
  std::deque<Past> pasts;
  int64_t flushed_at = 0;  // what had expired by then may be gone

  for (int step = 0; step < 6000; ++step) {
    const uint64_t first = random_.Below(kKeys);
    const uint64_t end = first + 1 + random_.Below(200);
    if (const uint64_t choice = random_.Below(200); choice < 20) {
      for (uint64_t i = first; i < end; ++i) {
        ASSERT_OK(db_->Delete(NumberedKey(i)));
        present.deadlines.erase(NumberedKey(i));
      }
    } else if (choice < 23) {
      ASSERT_OK(db_->DeleteRange(NumberedKey(first), NumberedKey(end)));
      for (uint64_t i = first; i < end; ++i) present.deadlines.erase(NumberedKey(i));
    } else if (choice < 80) {
      for (uint64_t i = first; i < (choice < 28 ? end : first + 1); ++i) {
        const auto life = static_cast<int64_t>(1 + random_.Below(choice < 28 ? 10 : 300));
        ASSERT_OK(db_->Put(NumberedKey(i), "", {.time_to_live = milliseconds(life)}));
        present.deadlines[NumberedKey(i)] = present.now + life;
      }
    } else if (choice < 120) {
      const int64_t by =
          std::max(choice < 110 ? int64_t{4} : int64_t{-6}, flushed_at - present.now);
      clock_.Jump(milliseconds(by));
      present.now += by;
    } else if (choice < 125) {
      pasts.push_back({db_->GetSnapshot(), present});
      if (pasts.size() > 5) pasts.pop_front();
    } else if (choice < 127) {
      ASSERT_OK(db_->Flush());
      flushed_at = present.now;
    }

    const Past* const past =
        !pasts.empty() && random_.OneIn(3) ? &pasts[random_.Below(pasts.size())] : nullptr;
    const std::string from = NumberedKey(random_.Below(kKeys));
    const bool forward = random_.OneIn(2);
    ReadOptions options{.snapshot = past != nullptr ? &past->snapshot : nullptr};
    (forward ? options.lower_bound : options.upper_bound) = from;
    ASSERT_EQ(FirstOf(db_->NewIterator(options), forward),
              (past != nullptr ? past->contents : present).First(from, forward))
        << "step " << step;
  }
}

using DeadKeysOnDiskTest = RealFilesFixture;

TEST_F(DeadKeysOnDiskTest, AnIngestedKeyIsFoundInsideADeadSpan) {
  ASSERT_OK(Reopen());
  for (uint64_t i = 0; i < 2000; ++i) ASSERT_OK(db_->Put(NumberedKey(i), ""));
  const Snapshot keeps_the_values = db_->GetSnapshot();
  for (uint64_t i = 0; i < 2000; ++i) ASSERT_OK(db_->Delete(NumberedKey(i)));
  EXPECT_EQ(Listing(*db_), "");

  ASSERT_OK_AND_ASSIGN(TableWriter writer, TableWriter::Create(directory_.path() / "new.sst"));
  ASSERT_OK(writer.Put(NumberedKey(1000), "back"));
  ASSERT_OK(writer.Finish());
  ASSERT_OK(db_->Ingest({directory_.path() / "new.sst"}));
  const uint64_t before = db_->GetStats().dead_keys_skipped;
  EXPECT_EQ(Listing(*db_), NumberedKey(1000) + "=back");
  EXPECT_LT(db_->GetStats().dead_keys_skipped - before, 4 * kFewSteps);
}

using DeadKeysThreadsTest = SimulatedFixture;

// One key is alive at any time, and hops about among dead ones.
TEST_F(DeadKeysThreadsTest, ReadersNeverLoseTheOneLiveKey) {
  constexpr uint64_t kKeys = 20'000;
  std::string live = NumberedKey(0);
  ASSERT_OK(db_->Put(live, ""));
  std::atomic<uint64_t> scans = 0;
  const auto scan = [&](const std::stop_token& stop, bool forward) {
    for (; !stop.stop_requested(); ++scans) {
      Iterator iterator = db_->NewIterator();
      int count = 0;
      for (forward ? iterator.SeekToFirst() : iterator.SeekToLast(); iterator.Valid(); ++count)
        forward ? iterator.Next() : iterator.Prev();
      EXPECT_EQ(count, 1);
    }
  };
  const std::jthread readers[] = {std::jthread(scan, true), std::jthread(scan, false),
                                  std::jthread(scan, true)};
  for (uint64_t hop = 0; hop < 8000 || scans < 100; ++hop) {
    WriteBatch batch;
    batch.Delete(live);
    live = NumberedKey(random_.Below(kKeys));
    batch.Put(live, "");
    ASSERT_OK(db_->Write(batch));
    if (hop % 2000 == 1999) {
      ASSERT_OK(db_->Flush());
    }
  }
}

}  // namespace
}  // namespace siftdb::test
