// Random steps among several faults at once. The scripts meet every I/O, but with one fault each.

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tests/db/durability/crash_check.h"
#include "tests/db/durability/workload.h"
#include "tests/support/feed_text.h"
#include "tests/support/model_generator.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

class FaultyRun {
 public:
  explicit FaultyRun(uint64_t seed) : random_(seed) {}

  void Run(int steps) {
    for (const char* setting : {"history", "rolling", "slow", "cores"}) {
      if (random_.OneIn(2)) {
        ASSERT_OK(Take(setting));
      }
    }
    ASSERT_OK(Take("reserve open create@a create@v"));
    ASSERT_OK_AND_ASSIGN(reader_, OpenOn(files_, kReadOnly));
    for (; steps > 0 && !testing::Test::HasFailure(); --steps) {
      ChangeTheDisk();
      outcome_ = outcome_.ok() ? Take(AnyStep()) : TryToGoOn();
      absl::StrAppend(&told_, outcome_.ok() ? "" : "(failed) ");
      SCOPED_TRACE(testing::Message() << told_ << outcome_);
      ExpectPromisesHold();
    }
    files_.SetFault(std::nullopt);
    files_.SetCapacity(std::nullopt);
    EXPECT_OK(workload_.db() != nullptr ? workload_.Resume() : workload_.Reopen()) << told_;
  }

 private:
  std::string OneOf(const std::vector<std::string>& words) {
    return words[random_.Below(words.size())];
  }

  absl::Status Take(const std::string& steps) {
    absl::StrAppend(&told_, steps, " ");
    absl::Status outcome = workload_.Run(steps);
    workload_.ForgetSteps();
    return outcome;
  }

  std::string AnyStep() {
    const std::string family = OneOf({"a", "b", "v"});
    if (!workload_.history().contents().contains(FullKey(family, ""))) return "create@" + family;
    if (random_.OneIn(3))
      return OneOf({"sync", "sync", "flush", "compact", "open", "checkpoint", "age", "span"});
    if (random_.OneIn(5)) return OneOf({"drop@", "quick@", "ingest@", "refilter@"}) + family;
    return OneOf({"put@", "batch@", "pile@", "fill@", "cut@", "clear@", "merge@", "brief@"}) +
           family + OneOf({"", "", "!"});
  }

  absl::Status TryToGoOn() {
    const std::vector<std::string> families = FamiliesIn(workload_.history().contents());
    if (workload_.db() != nullptr && !workload_.history().in_doubt() && !families.empty() &&
        random_.OneIn(2))
      return Take(OneOf({"drop@", "clear@"}) + OneOf(families));
    const bool resumes = workload_.db() != nullptr && random_.OneIn(2);
    absl::StrAppend(&told_, resumes ? "RESUME " : "REOPEN ");
    return resumes ? workload_.Resume() : workload_.Reopen();
  }

  void ChangeTheDisk() {
    if (random_.OneIn(4)) {
      absl::StrAppend(&told_, "[healed] ");
      files_.SetFault(std::nullopt);
      files_.SetCapacity(std::nullopt);
    }
    if (random_.OneIn(8)) {
      const uint64_t room_bytes = random_.Below(uint64_t{1} << random_.Below(18));
      absl::StrAppend(&told_, "[room ", room_bytes, "] ");
      files_.SetCapacity(files_.UsedBytes() + room_bytes);
    }
    if (!random_.OneIn(6)) return;
    const bool hits_syncs = random_.OneIn(2);
    const Fault fault = {
        .matches =
            [=](const Io& io) { return hits_syncs ? io.kind == IoKind::kSyncFile : IsChange(io); },
        .skip = random_.Below(uint64_t{1} << random_.Below(6)),
        .persistent = random_.OneIn(4),
        .error_number = random_.OneIn(2) ? EIO : ENOSPC};
    absl::StrAppend(&told_, "[", hits_syncs ? "sync " : "change ", fault.skip, " errno ",
                    fault.error_number, fault.persistent ? " on] " : "] ");
    files_.SetFault(fault);
  }

  void ExpectPromisesHold() {
    const History& history = workload_.history();
    ASSERT_TRUE(outcome_.ok() || absl::IsResourceExhausted(outcome_) ||
                absl::StrContains(outcome_.message(), "Input/output error"));
    ASSERT_TRUE(crashes_.Survives(files_, history));
    if (workload_.db() != nullptr) {
      ASSERT_TRUE(Holds(ReadAll(*workload_.db()), history.contents()));
    }

    ASSERT_OK(reader_->Refresh());
    ASSERT_OK_AND_ASSIGN(const Contents followed, ReadAll(*reader_));
    ASSERT_TRUE(history.Allows(followed, Crash::kKill));

    SimulatedFileSystem image = files_.SyncedOnly();
    ASSERT_OK_AND_ASSIGN(const auto survivor, OpenOn(image, kReadOnly));
    ASSERT_OK_AND_ASSIGN(ChangeFeed feed, survivor->Changes(*survivor->OldestSequence()));
    for (bool has_more = true; has_more;) {
      ASSERT_OK_AND_ASSIGN(const auto commit, feed.Next());
      has_more = commit.has_value();
    }
  }

  ModelGenerator random_;
  Workload workload_{"reserve"};
  SimulatedFileSystem& files_ = workload_.files();
  std::unique_ptr<DB> reader_;
  CrashCheck crashes_;
  absl::Status outcome_;  // of the last step
  std::string told_;
};

// `--gtest_random_seed=N` chooses other runs.
TEST(RandomFaultTest, NoPromiseBreaks) {
  constexpr uint64_t kRuns = 20;
  const uint64_t first = static_cast<uint64_t>(GTEST_FLAG_GET(random_seed)) * kRuns;
  for (uint64_t seed = first; seed < first + kRuns && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    FaultyRun(seed).Run(30);
  }
}

}  // namespace
}  // namespace siftdb::test
