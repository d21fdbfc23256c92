// Brief runs of the soak program's thread checks.

#include <cstdint>

#include "gtest/gtest.h"
#include "tests/db/api/fixtures.h"
#include "tests/soak/thread_checks.h"

namespace siftdb::test {
namespace {

class RaceTest : public testing::TestWithParam<bool> {
 protected:
  // Synced rounds wait for the disk, so there are fewer.
  Trial TrialOf(uint64_t rounds) const {
    const bool sync = GetParam();
    return {.path = directory_.path(),
            .rounds = sync ? rounds / 4 : rounds,
            .write_options = {.sync = sync}};
  }

  const TempDirectory directory_ = QuickTempDirectory();
};

TEST_P(RaceTest, ExactlyOnePutIfAbsentWins) { EXPECT_OK(CheckOneRacerWins(TrialOf(2000))); }

TEST_P(RaceTest, PutIfAbsentNeverOverwritesAPut) {
  EXPECT_OK(CheckPutIfAbsentAgainstPut(TrialOf(2000)));
}

TEST_P(RaceTest, PutIfAbsentAndDeleteMakeALock) {
  EXPECT_OK(CheckPutIfAbsentAgainstDelete(TrialOf(1000)));
}

TEST_P(RaceTest, ReadersSeeWholeBatchesAndNeverGoBack) {
  EXPECT_OK(CheckReadersSeeWholeBatches(TrialOf(1600)));
}

TEST_P(RaceTest, CloseBesideEveryOtherCall) { EXPECT_OK(CheckCloseBesideOtherCalls(TrialOf(12))); }

INSTANTIATE_TEST_SUITE_P(Writes, RaceTest, testing::Bool(),
                         [](const auto& sync) { return sync.param ? "Synced" : "Unsynced"; });

}  // namespace
}  // namespace siftdb::test
