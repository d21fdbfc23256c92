// A calendar clock that is wrong for a while, or is set.

#include <chrono>

#include "db/state/expiry_clock.h"
#include "gtest/gtest.h"
#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::hours kYear = 365 * 24h;
constexpr std::chrono::hours kHold = internal::ExpiryClock::kHold;

class ClockTest : public FeatureTest {
 protected:
  // Whether the key would be there if the clock were put back by that much.
  bool Survives(std::chrono::milliseconds error) {
    EXPECT_OK(db_->Compact());
    clock_.Jump(-error);
    const bool present = db_->Contains("week").value();
    clock_.Jump(error);
    return present;
  }

  absl::Status PutAWeek() { return db_->Put("week", "v", {.time_to_live = 7 * 24h}); }
};

TEST_F(ClockTest, ReadsAndDeadlinesFollowTheClockAsItIsAtTheCall) {
  ASSERT_OK(PutAWeek());
  clock_.Jump(kYear);
  EXPECT_EQ(Listing(*db_), "");
  clock_.Jump(-kYear - 1h);
  EXPECT_EQ(Listing(*db_), "week=v");
  ASSERT_OK(db_->Put("token", "", {.time_to_live = 10ms}));
  clock_.Advance(10ms);
  EXPECT_EQ(Listing(*db_), "week=v");
}

TEST_F(ClockTest, AJumpDestroysNothingUntilTheClockHasStayed) {
  ASSERT_OK(PutAWeek());
  clock_.Jump(kYear);
  EXPECT_TRUE(Survives(kYear));
  clock_.Advance(kHold - 1min);
  EXPECT_TRUE(Survives(kYear));
  clock_.Advance(1min);
  EXPECT_FALSE(Survives(kYear));
}

TEST_F(ClockTest, AFurtherJumpIsNotTimeSpentThere) {
  ASSERT_OK(PutAWeek());
  for (int years = 1; years <= 3; ++years) {
    clock_.Jump(kYear);
    EXPECT_TRUE(Survives(years * kYear));
  }
}

TEST_F(ClockTest, NorIsOneWhileItIsClosed) {
  clock_.Advance(kHold);
  ASSERT_OK(PutAWeek());
  for (int years = 1; years <= 3; ++years) {
    clock_.Jump(kYear);
    ASSERT_OK(Reopen());
    EXPECT_TRUE(Survives(years * kYear));
  }
}

TEST_F(ClockTest, OpeningWithAWrongClockDestroysNothingEither) {
  ASSERT_OK(PutAWeek());
  ASSERT_OK(db_->Close());
  clock_.Jump(kYear);
  for (int round = 0; round < 3; ++round) {
    ASSERT_OK(Reopen());
    EXPECT_TRUE(Survives(kYear));
  }
  ASSERT_OK(db_->Checkpoint("/copy"));
  ASSERT_OK(db_->Close());
  clock_.Advance(kHold);
  ASSERT_OK(Reopen());
  EXPECT_FALSE(Survives(kYear)) << "the time that it was closed counts";
  clock_.Jump(-kYear);
  EXPECT_EQ(Listing(*OpenAt("/copy", {}).value()), "week=v");
}

TEST_F(ClockTest, TimeThatReallyPassesNeedsNoWait) {
  ASSERT_OK(PutAWeek());
  ASSERT_OK(db_->Close());
  clock_.Advance(kYear);
  ASSERT_OK(Reopen());
  ASSERT_OK(Settle());
  EXPECT_EQ(db_->GetStats().tables, 0);
}

TEST_F(ClockTest, ASnapshotTakenDuringAJumpCostsLaterReadersNothing) {
  ASSERT_OK(PutAWeek());
  clock_.Jump(kYear);
  const Snapshot snapshot = db_->GetSnapshot();
  clock_.Jump(-kYear);
  ASSERT_OK(db_->Put("other", ""));
  ASSERT_OK(db_->Compact());
  EXPECT_EQ(Listing(*db_), "other= week=v");
  EXPECT_EQ(Listing(*db_, {.snapshot = &snapshot}), "");
}

}  // namespace
}  // namespace siftdb::test
