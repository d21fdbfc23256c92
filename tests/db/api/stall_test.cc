// What becomes of a writer when compaction cannot keep up.

#include <atomic>
#include <chrono>
#include <optional>
#include <thread>

#include "db/api/open.h"
#include "db/compaction/tier_picker.h"
#include "tests/db/api/fixtures.h"
#include "tests/db/api/io_gate.h"
#include "tests/soak/crew.h"
#include "util/base/clock.h"

namespace siftdb::test {
namespace {

// Counts sleeps, and lets their time pass at once.
class SleeplessClock final : public internal::Clock {
 public:
  std::chrono::steady_clock::time_point Now() override {
    return std::chrono::steady_clock::now() + std::chrono::nanoseconds(skipped_ns_);
  }
  internal::WallTime WallNow() override { return {}; }
  void Sleep(std::chrono::nanoseconds duration) override {
    skipped_ns_ += duration.count();
    ++sleeps_;
  }

  uint64_t sleeps() const { return sleeps_; }

 private:
  std::atomic<int64_t> skipped_ns_ = 0;
  std::atomic<uint64_t> sleeps_ = 0;
};

// Holds the first compaction, and returns from `SetUp` once a writer has come to a stop.
class StallTest : public SimulatedFixture {
 protected:
  // Enough for a hundred level-0 tables.
  static constexpr uint64_t kWrites = 300;
  // So few keys to a write buffer that its flush does not look for gaps in older tables.
  static constexpr size_t kValueBytes = 30'000;
  // Write buffers that were already sealed still become tables, and lower levels are runs too.
  static constexpr uint64_t kMostRuns = internal::kLevel0StopRuns + 4;

  void SetUp() override {
    const Options options = {.write_buffer_size = kMinWriteBufferBytes,
                             .on_event =
                                 [this](const Event& event) {
                                   if (event.kind == Event::Kind::kStall)
                                     reported_stall_ns_ += event.duration.count();
                                 },
                             .large_value_size = SIZE_MAX};
    // A second thread would merge the newer runs with each other.
    const internal::Environment environment = {
        .file_system = &files_, .clock = &clock_, .background_threads = 1};
    ASSERT_OK_AND_ASSIGN(db_, internal::OpenDatabase("/db", options, environment));
    ASSERT_OK(Fill(0, 200, 5));
    ASSERT_OK(db_->Flush());
    // Every later table overlaps this one, and nothing but a compaction reads it.
    gate_.emplace(files_, [first = files_.Files()](const Io& io) {
      return IsTableRead(io) && first.contains(io.path);
    });
    writer_.Start([this] {
      for (; written_ < kWrites; ++written_) {
        const uint64_t key = written_ % 2 * 900 + random_.Below(100);
        SIFTDB_RETURN_IF_ERROR(Store(NumberedKey(key), random_.Bytes(kValueBytes)));
      }
      return absl::OkStatus();
    });
    gate_->WaitUntilReached();
    WaitUntilWriterStops();
  }

  void TearDown() override {
    gate_.reset();
    writer_.Finish().IgnoreError();
    db_.reset();
  }

  bool IsLevel0Full() const {
    return db_->GetStats().levels[0].tables >= internal::kLevel0StopRuns;
  }

  // A writer that is only starved may pass for stopped, which makes a test weaker but not wrong.
  void WaitUntilWriterStops() {
    uint64_t before = 0;
    do {
      before = written_;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    } while (written_ < kWrites && (written_ != before || !IsLevel0Full()));
  }

  SleeplessClock clock_;
  std::optional<IoGate> gate_;
  std::atomic<uint64_t> written_ = 0;
  std::atomic<int64_t> reported_stall_ns_ = 0;
  Crew writer_;
};

TEST_F(StallTest, AWriterIsSlowedThenStoppedThenLetGo) {
  EXPECT_GT(clock_.sleeps(), 0);
  EXPECT_LT(written_, kWrites);
  EXPECT_LE(db_->GetStats().sorted_runs, kMostRuns);
  EXPECT_GT(db_->GetStats().compaction_debt_bytes, 0);
  EXPECT_OK(db_->Get(NumberedKey(0)));

  gate_->Open();
  ASSERT_OK(writer_.Finish());
  EXPECT_LE(db_->GetStats().sorted_runs, kMostRuns);
  EXPECT_GT(db_->GetStats().stall_time.count(), 0);
  EXPECT_EQ(db_->GetStats().stall_time.count(), reported_stall_ns_);
  EXPECT_OK(MatchesModel());
}

TEST_F(StallTest, CloseReleasesAStoppedWriterAndOpenCatchesUp) {
  Crew closer;
  closer.Start([&] { return db_->Close(); });
  EXPECT_TRUE(HasCode(writer_.Finish(), Code::kFailedPrecondition));
  gate_->Open();
  ASSERT_OK(closer.Finish());
  ASSERT_OK(Reopen({.read_only = true}));
  EXPECT_TRUE(IsLevel0Full()) << "Close abandons the compaction";
  ASSERT_OK(Reopen());
  EXPECT_FALSE(IsLevel0Full());
  EXPECT_OK(MatchesModel());
}

TEST_F(StallTest, AFailedCompactionReleasesAStoppedWriter) {
  files_.SetFault(Fault{.matches = IsTableRead});
  gate_->Open();
  EXPECT_TRUE(HasCode(writer_.Finish(), Code::kInternal, ".sst"));
  ASSERT_OK(db_->Resume());
  ASSERT_OK(Store("key", "value"));
  EXPECT_OK(MatchesModel());
}

}  // namespace
}  // namespace siftdb::test
