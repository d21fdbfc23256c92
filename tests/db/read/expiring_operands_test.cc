// A key whose operands expire is read in a few steps, and has the documented value.

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "siftdb/merge_operator.h"
#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

using std::chrono::milliseconds;

// Another operator, with its calls counted, that refuses to combine operands that contain `apart`.
class WatchedOperator final : public MergeOperator {
 public:
  explicit WatchedOperator(std::shared_ptr<const MergeOperator> inner, std::string_view apart = "!")
      : inner_(std::move(inner)), apart_(apart) {}

  std::string_view name() const override { return "watched"; }
  absl::Status Apply(std::string_view key, std::string_view operand, bool exists,
                     std::string& value) const override {
    ++calls_;
    return inner_->Apply(key, operand, exists, value);
  }
  bool Combine(std::string& earlier, std::string_view later) const override {
    ++calls_;
    return later.find(apart_) == std::string_view::npos && inner_->Combine(earlier, later);
  }

  uint64_t calls() const { return calls_; }

 private:
  const std::shared_ptr<const MergeOperator> inner_;
  const std::string_view apart_;
  mutable std::atomic<uint64_t> calls_ = 0;
};

class ExpiringOperandsTest : public FeatureTest {
 protected:
  // Each millisecond, adds 1 to each key and reads it. Gives the operator's calls for each read.
  double Count(uint64_t keys, int64_t life_ms, int64_t ticks) {
    const uint64_t before = counter_->calls();
    for (const int64_t end = now_ + ticks; now_ < end; ++now_, clock_.Advance(1ms)) {
      for (uint64_t key = 0; key < keys; ++key) {
        EXPECT_OK(db_->Merge(NumberedKey(key), "1", {.time_to_live = milliseconds(life_ms)}));
        EXPECT_EQ(db_->Get(NumberedKey(key)).value_or(""),
                  std::to_string(std::min(now_ + 1, life_ms)));
      }
    }
    return static_cast<double>(counter_->calls() - before) / static_cast<double>(keys * ticks);
  }

  const std::shared_ptr<WatchedOperator> counter_ =
      std::make_shared<WatchedOperator>(CounterOperator());
  int64_t now_ = 0;
};

TEST_F(ExpiringOperandsTest, ReadsCostUnderTwiceAsMuchOnceExpiryBegins) {
  for (const auto& [keys, life_ms] : {std::pair{1, 200}, {1, 10'000}, {400, 60}}) {
    SCOPED_TRACE(testing::Message() << keys << " keys of " << life_ms << " operands");
    ASSERT_OK(Recreate({.merge_operator = counter_}));
    now_ = 0;
    const double before = Count(keys, life_ms, life_ms);
    EXPECT_LT(Count(keys, life_ms, 2 * int64_t{life_ms}), 2 * before);
  }
}

TEST_F(ExpiringOperandsTest, SnapshotsAFlushAndAClockSetBackCostLittle) {
  constexpr int64_t kLifeMs = 2000;
  ASSERT_OK(Recreate({.merge_operator = counter_}));
  Count(1, kLifeMs, kLifeMs + 100);
  std::vector<Snapshot> snapshots;
  for (int i = 0; i < 20; ++i) {
    snapshots.push_back(db_->GetSnapshot());
    Count(1, kLifeMs, 10);
  }
  ASSERT_OK(db_->Flush());
  const uint64_t before = counter_->calls();
  for (const Snapshot& snapshot : snapshots) {
    EXPECT_EQ(db_->Get(NumberedKey(0), {.snapshot = &snapshot}).value_or(""), "1999");
    Count(1, kLifeMs, 1);
    clock_.Jump(-5ms);
    EXPECT_EQ(db_->Get(NumberedKey(0)).value_or(""), "2004");
    clock_.Jump(5ms);
  }
  EXPECT_LT(counter_->calls() - before, 100 * snapshots.size());
}

// The documented meaning, worked out the slow way.
struct History {
  struct Write {
    bool is_operand;
    std::string value;
    int64_t deadline;  // 0 for a deletion
  };

  std::vector<Write> writes;
  int64_t now = 0;

  std::string Value() const {
    size_t first = writes.size();
    while (first > 0 && writes[first - 1].deadline > now) {
      if (!writes[--first].is_operand) break;
    }
    if (first == writes.size()) return "none";
    std::string value = writes[first].value;
    while (++first < writes.size()) value.append(",").append(writes[first].value);
    return value;
  }
};

class ExpiringListTest : public FeatureTest, public testing::WithParamInterface<int> {};

TEST_P(ExpiringListTest, EveryReaderAgreesWithAModel) {
  // The operator combines all operands, most, or none. Lives are equal or not, operands short or
  // not.
  const char* const apart = std::array{"!", "77", ""}[GetParam() % 3];
  const uint64_t spread_ms = GetParam() / 3 % 2 == 0 ? 1 : 40;
  const size_t padding = GetParam() < 6 ? 0 : 200;
  ASSERT_OK(
      Recreate({.merge_operator = std::make_shared<WatchedOperator>(AppendOperator(","), apart)}));
  struct Past {
    Snapshot snapshot;
    Iterator iterator;
    std::string value;
  };
  std::deque<Past> pasts;
  History history;
  int64_t flushed_at = 0;  // what had expired by then may be gone

  for (int step = 0; step < 5000; ++step) {
    const std::string value = std::to_string(step) + std::string(padding, '.');
    const auto life = static_cast<int64_t>(100 + random_.Below(spread_ms));
    if (const uint64_t choice = random_.Below(1000); choice < 3) {
      ASSERT_OK(choice == 0 ? db_->Delete("key") : db_->DeleteRange("a", "z"));
      history.writes.push_back({false, "", 0});
    } else if (choice < 600) {
      const WriteOptions options{.time_to_live = milliseconds(life)};
      ASSERT_OK(choice < 6 ? db_->Put("key", value, options) : db_->Merge("key", value, options));
      history.writes.push_back({choice >= 6, value, history.now + life});
    } else if (choice < 950) {
      const int64_t by = std::max<int64_t>(choice < 947 ? 1 : -30, flushed_at - history.now);
      clock_.Jump(milliseconds(by));
      history.now += by;
    } else if (choice < 965) {
      pasts.push_back({db_->GetSnapshot(), db_->NewIterator(), history.Value()});
      if (pasts.size() > 4) pasts.pop_front();
    } else if (choice < 972) {
      ASSERT_OK(db_->Flush());
      flushed_at = history.now;
    }

    if (random_.OneIn(3)) continue;
    ASSERT_EQ(db_->Get("key").value_or("none"), history.Value()) << "step " << step;
    if (pasts.empty() || !random_.OneIn(4)) continue;
    Past& past = pasts[random_.Below(pasts.size())];
    ASSERT_EQ(db_->Get("key", {.snapshot = &past.snapshot}).value_or("none"), past.value);
    past.iterator.SeekToFirst();
    ASSERT_EQ(past.iterator.Valid() ? past.iterator.value() : "none", past.value);
  }
}

INSTANTIATE_TEST_SUITE_P(All, ExpiringListTest, testing::Range(0, 12));

// The operands of a batch cancel out, and share a deadline.
TEST_F(ExpiringOperandsTest, ThreadsShareAWindow) {
  ASSERT_OK(Recreate({.time_to_live = 300ms, .merge_operator = CounterOperator()}));
  std::atomic<uint64_t> reads = 0;
  const auto read = [&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++reads) EXPECT_EQ(db_->Get("sum").value_or("0"), "0");
  };
  const std::jthread readers[] = {std::jthread(read), std::jthread(read), std::jthread(read)};
  for (int step = 1; step < 4000 || reads < 1000; ++step) {
    WriteBatch batch;
    batch.Merge("sum", std::to_string(step));
    batch.Merge("sum", std::to_string(-step));
    ASSERT_OK(db_->Write(batch));
    ASSERT_EQ(db_->Get("sum").value_or(""), "0");
    clock_.Advance(1ms);
    if (step % 1000 == 0) {
      ASSERT_OK(db_->Flush());
    }
  }
}

}  // namespace
}  // namespace siftdb::test
