#include "db/write/write_controller.h"

#include <chrono>

#include "db/engine/engine.h"
#include "db/engine/families.h"
#include "gtest/gtest.h"
#include "siftdb/limits.h"
#include "tests/support/inline_executor.h"
#include "tests/support/simulated_file_system.h"
#include "tests/support/status_matchers.h"

namespace siftdb::internal {
namespace {

using namespace std::chrono_literals;

// Time passes only in its sleeps.
struct SleepingClock final : Clock {
  std::chrono::steady_clock::time_point Now() override {
    return std::chrono::steady_clock::time_point(slept);
  }
  void Sleep(std::chrono::nanoseconds time) override { slept += time; }
  WallTime WallNow() override { return {}; }

  std::chrono::nanoseconds slept{0};
};

class WriteControllerTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK_AND_ASSIGN(engine_,
                         Engine::Open("/db", {},
                                      {.file_system = &files_,
                                       .executor = std::make_shared<test::InlineExecutor>()}));
    const std::shared_ptr<ColumnFamily> family = engine_->families().Find(kDefaultFamily);
    ASSERT_OK(engine_->writer().Write(*family, {EntryKind::kValue, "key", "value"}, {}));
    ASSERT_OK(Flush(*engine_, {family}));
    table_ = family->state()->version->runs().front()->tables().front()->shared_from_this();
  }

  // For which a family with so many runs in level 0 holds back its writer.
  std::chrono::nanoseconds TotalDelay(size_t writes, size_t bytes_each, size_t level0_runs) {
    TableCache& tables = engine_->tables();
    VersionEdit runs;
    for (size_t run = 1; run <= level0_runs; ++run) runs.runs[{0, Epoch{run}}].added = {table_};
    FamilyContents contents = FamilyContents::Empty({}, tables.ledger());
    contents.version = std::make_shared<Version>(Version().RunsAfter(runs));
    ColumnFamily family(contents, tables.ledger());

    ColumnFamilySet families;
    WalSet wals(tables.directory(), tables.file_numbers(), WriteMode::kPlain, false, {});
    const MemtableSwitch memtables(families, wals);
    SleepingClock clock;
    const EventListener events(nullptr);
    WriteController controller(memtables, engine_->scheduler(), engine_->error(), clock, events);
    const std::string changes(bytes_each, '\0');
    for (size_t i = 0; i < writes; ++i) EXPECT_OK(controller.Admit(family, changes));
    return clock.slept;
  }

  test::SimulatedFileSystem files_;
  std::shared_ptr<Engine> engine_;
  TableRef table_;
};

TEST_F(WriteControllerTest, SlowsWritersByDegrees) {
  EXPECT_EQ(TotalDelay(1000, 10'000, kLevel0SlowdownRuns - 1), 0ns);
  for (size_t count = kLevel0SlowdownRuns; count <= kLevel0StopRuns; ++count) {
    EXPECT_GT(TotalDelay(1000, 10'000, count), TotalDelay(1000, 10'000, count - 1)) << count;
  }
}

TEST_F(WriteControllerTest, SavesUpSmallWritesWithoutForgivingThem) {
  EXPECT_EQ(TotalDelay(1, 100, kLevel0SlowdownRuns), 0ns);
  const auto in_small_writes = TotalDelay(100'000, 100, kLevel0StopRuns);
  const auto in_large_writes = TotalDelay(100, 100'000, kLevel0StopRuns);
  EXPECT_NEAR(1.0 * in_small_writes / in_large_writes, 1, 0.05);
}

TEST(WriteDelayTest, IsNeverALongSleep) { EXPECT_LT(WriteDelay(kMaxBatchBytes, 1000), 1s); }

}  // namespace
}  // namespace siftdb::internal
