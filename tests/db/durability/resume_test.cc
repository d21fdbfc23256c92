// Getting out of a failure: on a disk that is still full, and with more trouble on the way.

#include "tests/db/durability/crash_check.h"
#include "tests/db/durability/workload.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

bool IsSync(const Io& io) {
  return io.kind == IoKind::kSyncFile || io.kind == IoKind::kSyncDirectory;
}

// Calls `check` with a workload that has just run into a failed sync, for each sync that it makes
// while its database is open.
void AfterEachFailedSync(const std::function<void(Workload&)>& check) {
  for (uint64_t skip = 0; !testing::Test::HasFailure(); ++skip) {
    SCOPED_TRACE(testing::Message() << "sync " << skip << " failed");
    Workload workload("open put! batch batch! put flush batch put! compact");
    workload.files().SetFault(Fault{.matches = IsSync, .skip = skip});
    if (workload.Run().ok()) return;
    if (workload.db() != nullptr) check(workload);
  }
}

TEST(ResumeTest, CrashAtEveryIoOfResume) {
  CrashCheck crashes;
  AfterEachFailedSync([&](Workload& workload) {
    workload.Observe([&](const Io& io) {
      if (!IsChange(io) || HasFailure()) return;
      EXPECT_TRUE(crashes.Survives(workload.files(), workload.history())) << "just before: " << io;
    });
    EXPECT_OK(workload.Resume());
  });
  ReportCount("recoveries", crashes.recoveries());
}

// The next process can read what the failed sync left behind, and must not rely on it.
TEST(ResumeTest, KillAfterFailedSyncThenCrashInRecovery) {
  CrashCheck crashes;
  AfterEachFailedSync([&](Workload& workload) {
    EXPECT_TRUE(crashes.SurvivesTwice(workload.files(), workload.history()));
  });
  ReportCount("recoveries", crashes.recoveries());
}

TEST(ResumeTest, CreationFailsThenCrashInTheNextAttempt) {
  CrashCheck crashes;
  for (uint64_t skip = 0;; ++skip) {
    Workload workload("open");
    workload.files().SetFault(Fault{.matches = IsChange, .skip = skip});
    if (workload.Run().ok()) break;
    ASSERT_TRUE(crashes.SurvivesTwice(workload.files(), workload.history())) << "change " << skip;
  }
  ReportCount("recoveries", crashes.recoveries());
}

TEST(ResumeTest, ResumeFailsEverLaterUntilItSucceeds) {
  CrashCheck crashes;
  uint64_t faults = 0;
  AfterEachFailedSync([&](Workload& workload) {
    for (uint64_t skip = 0;; ++skip, ++faults) {
      workload.files().SetFault(Fault{.matches = IsChange, .skip = skip});
      const absl::Status resumed = workload.Resume();
      workload.files().SetFault(std::nullopt);
      ASSERT_TRUE(crashes.Survives(workload.files(), workload.history())) << resumed;
      if (resumed.ok()) break;
      ASSERT_EQ(workload.db()->Put("refused", ""), resumed);
    }
    EXPECT_OK(workload.Run());
    EXPECT_TRUE(crashes.Survives(workload.files(), workload.history()));
    EXPECT_EQ(workload.files().counts().retried_syncs, 0);
  });
  ReportCount("faults", faults);
}

TEST(FullDiskTest, OpensForReadingWithAnyRoomAndResumesOnceThereIsEnough) {
  Workload workload("open batch flush batch put! delete");
  ASSERT_OK(workload.Run());
  const Contents expected = workload.history().contents();

  uint64_t room_bytes = 0;
  for (;; room_bytes += 7) {
    SCOPED_TRACE(testing::Message() << room_bytes << " bytes free");
    SimulatedFileSystem files = workload.files().AfterKill();
    files.WriteFile("/other/ballast", std::string(20'000, 'x'));
    files.SetCapacity(files.UsedBytes() + room_bytes);
    ASSERT_TRUE(Holds(OpenAndReadAll(files, kReadOnly), expected));
    ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files));
    ASSERT_TRUE(Holds(ReadAll(*db), expected));
    if (db->GetStats().write_error.ok()) break;
    ASSERT_TRUE(HasCode(db->Put("key", "value"), absl::StatusCode::kResourceExhausted));

    files.RemoveFile("/other/ballast");
    ASSERT_OK(db->Resume());
    ASSERT_OK(db->Put("key", "value", {.sync = true}));
    SimulatedFileSystem image = files.SyncedOnly();
    ASSERT_OK_AND_ASSIGN(Contents recovered, OpenAndReadAll(image, kWritable));
    ASSERT_EQ(recovered.erase("key"), 1);
    ASSERT_EQ(recovered, expected);
  }
  ReportCount("full disks", room_bytes / 7);
}

// Recovery may make room by removing leftovers, but not those that an older manifest still needs.
TEST(FullDiskTest, KillAtEveryIoThenOpenWithNoRoom) {
  CrashCheck crashes;
  Workload workload("batch flush put! compact");
  ASSERT_OK(workload.Reopen());
  workload.Observe([&](const Io& io) {
    if (!IsChange(io) || HasFailure()) return;
    EXPECT_TRUE(crashes.SurvivesOnAFullDisk(workload.files(), workload.history()))
        << "killed just before: " << io;
  });
  EXPECT_OK(workload.Run());
  ReportCount("recoveries", crashes.recoveries());
}

TEST(FullDiskTest, KillAfterFailedSyncThenOpenWithNoRoom) {
  CrashCheck crashes;
  AfterEachFailedSync([&](Workload& workload) {
    EXPECT_TRUE(crashes.SurvivesOnAFullDisk(workload.files(), workload.history()));
  });
  ReportCount("recoveries", crashes.recoveries());
}

TEST(FullDiskTest, LeftoversOfACrashedCompactionMakeRoom) {
  Workload workload("open fill flush fill flush put compact");
  SimulatedFileSystem files;
  workload.Observe([&](const Io& io) {
    // The last such moment has all of the compaction's output written, and none of it listed.
    if (io.kind == IoKind::kSyncFile && io.path.extension() == ".sst") {
      files = workload.files().AfterKill();
    }
  });
  ASSERT_OK(workload.Run());
  files.SetCapacity(files.UsedBytes());
  ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files));
  EXPECT_GT(files.counts().faults, 0);
  EXPECT_TRUE(Holds(ReadAll(*db), workload.history().contents()));
  EXPECT_OK(db->Put("key", "value", {.sync = true}));
}

TEST(FullDiskTest, ClosingWhileStillFullLosesNothing) {
  Workload workload("open batch flush put! batch fill");
  workload.files().SetCapacity(20'000);
  ASSERT_TRUE(HasCode(workload.Run(), absl::StatusCode::kResourceExhausted));
  for (int round = 0; round < 3; ++round) {
    EXPECT_TRUE(HasCode(workload.Resume(), absl::StatusCode::kResourceExhausted));
    EXPECT_TRUE(HasCode(workload.Reopen(), absl::StatusCode::kResourceExhausted));
    ASSERT_NE(workload.db(), nullptr);
    EXPECT_TRUE(CrashCheck().Survives(workload.files(), workload.history()));
  }
}

}  // namespace
}  // namespace siftdb::test
