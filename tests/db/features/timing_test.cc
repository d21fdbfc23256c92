// Orders of events that threads would produce only now and then, made to happen every time.

#include <functional>
#include <future>
#include <latch>
#include <memory>
#include <thread>
#include <utility>

#include "db/api/open.h"
#include "tests/db/features/fixture.h"
#include "tests/support/holding_executor.h"

namespace siftdb::test {
namespace {

// A read asks the clock after it has taken its view. This lets another thread act just then.
class InterruptingClock final : public internal::Clock {
 public:
  std::chrono::steady_clock::time_point Now() override { return {}; }
  void Sleep(std::chrono::nanoseconds) override {}
  internal::WallTime WallNow() override {
    if (interruption != nullptr) std::jthread(std::exchange(interruption, nullptr)).join();
    return time;
  }

  std::function<void()> interruption;
  internal::WallTime time{};
};

class TimingTest : public FeatureTest {
 protected:
  void SetUp() override {
    ASSERT_OK_AND_ASSIGN(db_,
                         internal::OpenDatabase("/db", {.write_buffer_size = kMinWriteBufferBytes},
                                                {&files_, &interrupting_, executor_}));
  }

  InterruptingClock interrupting_;
  const std::shared_ptr<HoldingExecutor> executor_ = std::make_shared<HoldingExecutor>();
};

TEST_F(TimingTest, AKeyRenewedInANewMemtableDuringAReadIsNotSeenToExpire) {
  for (const bool scan : {false, true}) {
    ASSERT_OK(db_->Put("lease", "old", {.time_to_live = 10ms}));
    interrupting_.interruption = [&] {
      ASSERT_OK(db_->Flush());
      ASSERT_OK(db_->Put("lease", "new", {.time_to_live = 1000ms}));
      interrupting_.time += 10ms;
    };
    EXPECT_EQ(scan ? Listing(*db_) : db_->Get("lease").value_or("nothing"),
              scan ? "lease=new" : "new");
  }
}

TEST_F(TimingTest, ARangeDeletionIsWeighedAgainOnceWhatItCoversHasBeenFlushed) {
  executor_->Hold();
  ASSERT_OK(Fill(0, 700));
  ASSERT_OK(db_->DeleteRange("", "\xff"));
  executor_->RunChore();
  executor_->Release();
  ASSERT_EQ(db_->GetStats().tables, 1);
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_EQ(BytesOnDisk(".sst"), 0);
}

TEST_F(TimingTest, FlushDoesNotReturnBeforeItsEventHasBeenTold) {
  std::latch telling(1);
  std::latch told(1);
  const auto tell_slowly = [&](const Event& event) {
    if (event.kind != Event::Kind::kFlush) return;
    telling.count_down();
    told.wait();
  };
  ASSERT_OK_AND_ASSIGN(const auto db,
                       internal::OpenDatabase("/other", {.on_event = tell_slowly}, {&files_}));
  ASSERT_OK(db->Put("key", "value"));
  auto first = std::async(std::launch::async, [&] { return db->Flush(); });
  telling.wait();
  auto second = std::async(std::launch::async, [&] { return db->Flush(); });
  EXPECT_EQ(second.wait_for(20ms), std::future_status::timeout);
  told.count_down();
  EXPECT_OK(first.get());
  EXPECT_OK(second.get());
}

}  // namespace
}  // namespace siftdb::test
