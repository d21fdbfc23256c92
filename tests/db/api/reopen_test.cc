// A program that opens the database for each write, as a shell script does, leaves nothing behind.

#include <string>

#include "tests/db/api/fixtures.h"

namespace siftdb::test {
namespace {

constexpr uint64_t kMostTablesLeft = 30;

enum class KeyOrder { kSequential, kRandom };

template <typename Fixture>
class ReopeningTest : public Fixture, public testing::WithParamInterface<KeyOrder> {
 protected:
  void PutCloseOpen(uint64_t rounds) {
    const bool sequential = GetParam() == KeyOrder::kSequential;
    for (; rounds > 0; --rounds) {
      ASSERT_OK(this->Fill(sequential ? this->model_.size() : this->random_.Below(1'000'000), 1));
      ASSERT_OK(this->db_->Close());
      ASSERT_OK(this->Reopen());
      ASSERT_LE(this->db_->GetStats().tables, kMostTablesLeft) << this->model_.size() << " keys";
    }
  }
};

class CountedReopeningTest : public ReopeningTest<InlineJobsFixture> {
 protected:
  uint64_t IosOf(uint64_t rounds) {
    const IoCounts before = files_.counts();
    PutCloseOpen(rounds);
    const IoCounts after = files_.counts();
    return after.reads + after.changes - before.reads - before.changes;
  }
};

TEST_P(CountedReopeningTest, TheIoOfARoundStaysFlat) {
  const uint64_t early = IosOf(100);
  PutCloseOpen(1300);
  EXPECT_LE(IosOf(100), early * 3 / 2);
  EXPECT_OK(MatchesModel());
}

using RealReopeningTest = ReopeningTest<RealFilesFixture>;

TEST_P(RealReopeningTest, FilesDoNotPileUp) {
  ASSERT_OK(Reopen());
  ASSERT_NO_FATAL_FAILURE(PutCloseOpen(200));
  ASSERT_OK(Reopen({.read_only = true}));
  EXPECT_LE(FilesOnDisk().size(), kMostTablesLeft);
  EXPECT_OK(MatchesModel());
}

const auto kKeyOrders = testing::Values(KeyOrder::kSequential, KeyOrder::kRandom);

std::string KeyOrderName(const testing::TestParamInfo<KeyOrder>& order) {
  return order.param == KeyOrder::kSequential ? "Sequential" : "Random";
}

INSTANTIATE_TEST_SUITE_P(Keys, CountedReopeningTest, kKeyOrders, KeyOrderName);
INSTANTIATE_TEST_SUITE_P(Keys, RealReopeningTest, kKeyOrders, KeyOrderName);

}  // namespace
}  // namespace siftdb::test
