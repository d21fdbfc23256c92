// What a database tells its operator: events, and stats as Prometheus text.

#include <map>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

class EventTest : public FeatureTest {
 protected:
  void SetUp() override {
    ASSERT_OK(
        Reopen({.write_buffer_size = kMinWriteBufferBytes, .on_event = [this](const Event& event) {
                  events_[event.kind].push_back(event);
                  // A callback may read the database.
                  if (db_ == nullptr) return;
                  EXPECT_OK(db_->Contains("k"));
                  EXPECT_FALSE(db_->GetStats().levels.empty());
                }}));
  }

  uint64_t BytesWrittenBy(Event::Kind kind) {
    uint64_t bytes = 0;
    for (const Event& event : events_[kind]) bytes += event.bytes_written;
    return bytes;
  }

  std::map<Event::Kind, std::vector<Event>> events_;
};

TEST_F(EventTest, FlushesAndCompactionsAddUpToTheStats) {
  for (int round = 0; round < 3; ++round) ASSERT_OK(Fill(0, 2000));
  ASSERT_OK(db_->Compact());
  const Stats stats = db_->GetStats();
  EXPECT_GT(stats.compactions, 1);
  EXPECT_EQ(events_[Event::Kind::kFlush].size(), stats.flushes);
  EXPECT_EQ(BytesWrittenBy(Event::Kind::kFlush), stats.flush_bytes_written);
  EXPECT_EQ(events_[Event::Kind::kCompaction].size(), stats.compactions);
  EXPECT_EQ(BytesWrittenBy(Event::Kind::kCompaction), stats.compaction_bytes_written);
  EXPECT_TRUE(events_[Event::Kind::kBackgroundError].empty());
}

TEST_F(EventTest, NamesItsFamily) {
  ASSERT_OK(db_->CreateFamily("f")->Put("k", "v"));
  ASSERT_OK(db_->Flush());
  ASSERT_EQ(events_[Event::Kind::kFlush].size(), 1);
  EXPECT_EQ(events_[Event::Kind::kFlush][0].family, "f");
}

TEST_F(EventTest, AFailedJobIsReportedOnceAndNotPrinted) {
  files_.SetFault(Fault{.matches = [](const Io& io) { return io.path.extension() == ".sst"; },
                        .persistent = true,
                        .error_number = ENOSPC});
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const absl::Status refusal = Fill(0, 5000);
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  EXPECT_TRUE(HasCode(refusal, Code::kResourceExhausted));
  ASSERT_EQ(events_[Event::Kind::kBackgroundError].size(), 1);
  EXPECT_TRUE(
      HasCode(events_[Event::Kind::kBackgroundError][0].error, Code::kResourceExhausted, ".sst"));
}

// Each series' value, by its name and labels. Fails the test on text that breaks the format.
std::map<std::string, double> ParsePrometheus(const std::string& text) {
  std::map<std::string, double> samples;
  std::map<std::string, std::string> types;
  std::string metric;
  EXPECT_TRUE(text.ends_with('\n'));
  for (const std::string& line :
       std::vector<std::string>(absl::StrSplit(text, '\n', absl::SkipEmpty()))) {
    SCOPED_TRACE(line);
    const std::vector<std::string> words = absl::StrSplit(line, ' ');
    if (line.starts_with("# TYPE ")) {
      metric = words.at(2);
      EXPECT_TRUE(metric.starts_with("siftdb_"));
      EXPECT_EQ(metric.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"), std::string::npos);
      EXPECT_EQ(words.at(3), metric.ends_with("_total") ? "counter" : "gauge");
      EXPECT_TRUE(types.emplace(metric, words[3]).second);
    } else if (!line.starts_with('#')) {
      const std::string series = line.substr(0, line.rfind(' '));
      EXPECT_EQ(series.substr(0, series.find('{')), metric);
      EXPECT_FALSE(samples.contains(series));
      EXPECT_TRUE(absl::SimpleAtod(words.back(), &samples[series]));
    }
  }
  return samples;
}

TEST(PrometheusTest, HasEachFigureInFull) {
  Stats stats;
  stats.filter_checks = 123'456'789'012;
  stats.stall_time = 1500ms;
  stats.levels = {{.tables = 3}, {.tables = 4}};
  std::map<std::string, double> samples = ParsePrometheus(ToPrometheus(stats));
  EXPECT_EQ(samples["siftdb_filter_checks_total"], 123'456'789'012.0);
  EXPECT_EQ(samples["siftdb_stall_seconds_total"], 1.5);
  EXPECT_EQ(samples["siftdb_level_tables{level=\"1\"}"], 4);
}

TEST(PrometheusTest, EverySampleHasTheEscapedLabel) {
  Stats stats;
  stats.levels.resize(2);
  const std::map<std::string, double> samples = ParsePrometheus(ToPrometheus(stats, "a\"b\\c\nd"));
  EXPECT_GT(samples.size(), 30);
  for (const auto& [series, value] : samples) {
    EXPECT_NE(series.find(R"(database="a\"b\\c\nd")"), std::string::npos) << series;
  }
}

}  // namespace
}  // namespace siftdb::test
