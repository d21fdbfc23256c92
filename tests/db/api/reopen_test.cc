// A program that opens the database for each write, as a shell script does, leaves nothing behind.

#include <chrono>
#include <iostream>
#include <string>

#include "absl/base/config.h"
#include "tests/db/api/fixtures.h"

namespace siftdb::test {
namespace {

#ifdef ABSL_HAVE_THREAD_SANITIZER
constexpr uint64_t kReopenings = 200;  // each is ten times as slow, and further ones find no races
#else
constexpr uint64_t kReopenings = 1500;
#endif
constexpr uint64_t kMostTablesLeft = 30;

enum class KeyOrder { kSequential, kRandom };

template <typename Fixture>
class ReopeningTest : public Fixture, public testing::WithParamInterface<KeyOrder> {
 protected:
  // The mean growth of `meter` during `Open`, over the first and over the last hundred rounds.
  struct OpenCost {
    uint64_t early = 0;
    uint64_t late = 0;
  };

  void OpenPutClose(absl::FunctionRef<uint64_t()> meter, OpenCost& cost) {
    for (uint64_t round = 0; round < kReopenings; ++round) {
      this->db_.reset();
      const uint64_t before = meter();
      ASSERT_OK(this->Reopen());
      if (round < 100) cost.early += meter() - before;
      if (round >= kReopenings - 100) cost.late += meter() - before;
      ASSERT_LE(this->db_->GetStats().tables, kMostTablesLeft) << "in round " << round;
      const bool sequential = GetParam() == KeyOrder::kSequential;
      ASSERT_OK(this->Fill(sequential ? round : this->random_.Below(1'000'000), 1));
      ASSERT_OK(this->db_->Close());
    }
    cost = {cost.early / 100, cost.late / 100};
    ASSERT_OK(this->Reopen({.read_only = true}));
    EXPECT_OK(this->MatchesModel());
  }
};

using CountedReopeningTest = ReopeningTest<SimulatedFixture>;

TEST_P(CountedReopeningTest, TheIoOfAnOpenStaysFlat) {
  OpenCost ios;
  OpenPutClose([&] { return files_.counts().reads + files_.counts().changes; }, ios);
  EXPECT_GT(ios.early, 0);
  EXPECT_LE(ios.late, ios.early * 3 / 2);
}

using RealReopeningTest = ReopeningTest<RealFilesFixture>;

TEST_P(RealReopeningTest, FilesDoNotPileUp) {
  const auto microseconds = [] {
    return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  };
  OpenCost time;
  OpenPutClose(microseconds, time);
  EXPECT_LE(FilesOnDisk().size(), kMostTablesLeft);
  std::cout << "Open took " << time.early << " us in the first 100 rounds and " << time.late
            << " us in the last, which left " << FilesOnDisk().size() << " files\n";
}

const auto kKeyOrders = testing::Values(KeyOrder::kSequential, KeyOrder::kRandom);

std::string KeyOrderName(const testing::TestParamInfo<KeyOrder>& order) {
  return order.param == KeyOrder::kSequential ? "Sequential" : "Random";
}

INSTANTIATE_TEST_SUITE_P(Keys, CountedReopeningTest, kKeyOrders, KeyOrderName);
INSTANTIATE_TEST_SUITE_P(Keys, RealReopeningTest, kKeyOrders, KeyOrderName);

}  // namespace
}  // namespace siftdb::test
