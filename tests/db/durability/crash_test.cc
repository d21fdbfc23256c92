// A kill or a power loss at every I/O, and another at every I/O of the recovery.

#include <algorithm>

#include "db/recovery/open_directory.h"
#include "tests/db/durability/crash_check.h"
#include "tests/db/durability/workload.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

class CrashTest : public testing::TestWithParam<Script> {
 protected:
  // Reads are left out, since a crash before one leaves what a crash after it does.
  void AtCrashPoints(uint64_t stride, const std::function<testing::AssertionResult()>& check) {
    uint64_t changes = 0;
    uint64_t points = 0;
    workload_.Observe([&](const Io& io) {
      if (!IsChange(io) || changes++ % stride != 0 || HasFailure()) return;
      ++points;
      EXPECT_TRUE(check()) << "in " << workload_.verb() << ", just before change " << changes
                           << ": " << io;
    });
    EXPECT_OK(workload_.Run());
    workload_.Observe(nullptr);
    EXPECT_TRUE(check()) << "at the end";
    ReportCount("crash points", points + 1);
    ReportCount("recoveries", crashes_.recoveries());
  }

  Workload workload_{GetParam().steps};
  CrashCheck crashes_;
};

TEST_P(CrashTest, AtEveryIo) {
  AtCrashPoints(1, [&] { return crashes_.Survives(workload_.files(), workload_.history()); });
}

// Some hundred recoveries follow each first crash, so those are sampled.
TEST_P(CrashTest, AgainAtEveryIoOfRecovery) {
  const uint64_t sample = GetParam().name == kSmallScript.name ? 5 : 23;
  AtCrashPoints(Stride(sample),
                [&] { return crashes_.SurvivesTwice(workload_.files(), workload_.history()); });
}

INSTANTIATE_TEST_SUITE_P(, CrashTest, testing::ValuesIn(kScripts),
                         testing::PrintToStringParamName());

// Few of the orders in which names can reach the disk do harm, so this tries many at each chance.
TEST(PowerLossTest, NamesReachTheDiskInAnyOrder) {
  Workload workload("open put! flush put! flush compact open");
  CrashCheck crashes;
  workload.Observe([&](const Io& io) {
    if (io.kind != IoKind::kSyncDirectory) return;
    for (int i = 0; i < 20 && !HasFailure(); ++i) {
      EXPECT_TRUE(crashes.Survives(workload.files(), workload.history()));
    }
  });
  EXPECT_OK(workload.Run());
  ReportCount("recoveries", crashes.recoveries());
}

TEST(PowerLossTest, EmptySyncedBatchSyncsEarlierWritesOnce) {
  Workload workload("open put batch");
  ASSERT_OK(workload.Run());
  ASSERT_OK(workload.db()->Write(WriteBatch(), {.sync = true}));
  SimulatedFileSystem image = workload.files().SyncedOnly();
  EXPECT_TRUE(Holds(OpenAndReadAll(image, kReadOnly), workload.history().contents()));

  workload.Observe([](const Io& io) { ADD_FAILURE() << "needless: " << io; });
  EXPECT_OK(workload.db()->Write(WriteBatch(), {.sync = true}));
}

// The rest guard the scripts, which prove little if a change in the engine makes them do less.

TEST(ScriptTest, SmallAndLargeCompactTables) {
  for (const Script& script : {kSmallScript, kLargeScript}) {
    Workload workload(script.steps);
    uint64_t tables_removed = 0;
    workload.Observe([&](const Io& io) {
      tables_removed += io.kind == IoKind::kRemove && io.path.extension() == ".sst";
    });
    ASSERT_OK(workload.Run());
    EXPECT_GE(tables_removed, 4) << script;
  }
}

TEST(ScriptTest, RollingBothAppendsToTheManifestAndReplacesIt) {
  Workload workload(kRollingScript.steps);
  std::map<std::filesystem::path, int> syncs;
  workload.Observe([&](const Io& io) {
    if (io.kind == IoKind::kSyncFile && io.path.extension() == ".edits") ++syncs[io.path];
  });
  ASSERT_OK(workload.Run());
  EXPECT_GE(std::ranges::count_if(syncs, [](const auto& log) { return log.second > 1; }), 4);
}

TEST(ScriptTest, ValuesCollectsAValueFile) {
  Workload workload(kValuesScript.steps);
  int collections = 0;
  workload.Observe([&](const Io& io) {
    collections += workload.verb() == "compact" && io.kind == IoKind::kCreate &&
                   io.path.extension() == ".blob";
  });
  ASSERT_OK(workload.Run());
  EXPECT_GT(collections, 0);
}

TEST(ScriptTest, StepsTrimsTables) {
  Workload workload(kStepsScript.steps);
  std::map<internal::FileNumber, std::set<std::string>> first_keys;
  workload.Observe([&](const Io& io) {
    if (!IsChange(io) || workload.db() == nullptr) return;
    ASSERT_OK_AND_ASSIGN(const auto manifest,
                         internal::ReadManifestAt(workload.files(), kDatabasePath));
    for (const auto& [number, table] : manifest.families.rbegin()->second.tables)
      first_keys[number].insert(table.bounds->first);
  });
  ASSERT_OK(workload.Run());
  EXPECT_GE(
      std::ranges::count_if(first_keys, [](const auto& keys) { return keys.second.size() > 2; }),
      4);
}

TEST(ScriptTest, StepsSideBySideTakesFewerSteps) {
  const auto steps_of = [](const Script& script) {
    Workload workload(script.steps);
    EXPECT_OK(workload.Run());
    return workload.db()->GetStats().compactions;
  };
  EXPECT_LE(2 * steps_of(kWideStepsScript), steps_of(kStepsScript));
}

TEST(ScriptTest, LaggingKeepsWritesInThreeLogs) {
  Workload workload(kLaggingScript.steps);
  size_t most_logs = 0;
  workload.Observe([&](const Io&) {
    most_logs = std::max(most_logs, LogsWithRecords(workload.files()).size());
  });
  ASSERT_OK(workload.Run());
  EXPECT_EQ(most_logs, 3);
}

}  // namespace
}  // namespace siftdb::test
