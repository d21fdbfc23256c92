// A database among other processes: kills, locks and forks.

#include <unistd.h>

#include <csignal>
#include <memory>
#include <thread>

#include "tests/db/api/fixtures.h"
#include "tests/soak/child_process.h"
#include "tests/soak/kill_check.h"

namespace siftdb::test {
namespace {

class KillTest : public RealFilesFixture {
 protected:
  // A file is mapped only after about a thousand batches.
  static constexpr uint64_t kBatchesToMap = 6000;

  void KillRepeatedly(const Options& options, uint64_t most_batches = 1000) {
    const Trial trial = {
        .path = path_, .rounds = 24, .options = options, .most_batches_before_kill = most_batches};
    ASSERT_OK_AND_ASSIGN(const KillCounts counts, CheckKillsLoseNothing(trial));
    EXPECT_GT(counts.kills_in_open, 0);
    EXPECT_GT(counts.batches, counts.kills);
    if (most_batches == kBatchesToMap && MapsLogs()) {
      EXPECT_GE(counts.kills_with_mapped_files, counts.kills / 4);
      if (options.large_value_size == kMinLargeValueBytes) {
        EXPECT_GE(counts.kills_with_mapped_values, counts.kills / 4);
      }
    }
  }

  // That is up to the kernel and the file system.
  bool MapsLogs() {
    path_ = directory_.path() / "other";
    return Reopen().ok() && Fill(0, 5000).ok() && HasMappedFilesIn(path_);
  }
};

TEST_F(KillTest, LosesNothingWithAMappedLog) { KillRepeatedly({}, kBatchesToMap); }

TEST_F(KillTest, LosesNothingWithAnUnmappedLog) { KillRepeatedly({.map_log = false}); }

TEST_F(KillTest, LosesNothingWithMappedValueFiles) {
  KillRepeatedly({.large_value_size = kMinLargeValueBytes}, kBatchesToMap);
}

TEST_F(KillTest, LosesNothingDuringFlushesAndCompactions) {
  KillRepeatedly({.write_buffer_size = kMinWriteBufferBytes});
}

TEST_F(KillTest, LosesNothingWhereEachLogIsMappedFromItsStart) {
  KillRepeatedly({.write_buffer_size = 512 << 10}, kBatchesToMap);
}

// For a child, which then waits until its parent kills it.
absl::Status StopThisProcess() {
  return raise(SIGSTOP) == 0 ? absl::OkStatus() : absl::InternalError("cannot stop");
}

using LockTest = RealFilesFixture;

TEST_F(LockTest, KeepsOutASecondWriterInTheSameProcess) {
  ASSERT_OK(Reopen());
  ASSERT_OK(Store("key", "value"));
  const auto before = FilesOnDisk();
  const std::filesystem::path link = directory_.path() / "link";
  std::filesystem::create_directory_symlink(path_, link);
  // A refused open must not release the lock for the next one.
  for (const auto& path : {path_, link, path_}) {
    EXPECT_TRUE(HasCode(DB::Open(path), Code::kUnavailable, path));
  }
  EXPECT_EQ(FilesOnDisk(), before);

  ASSERT_OK(db_->Close());
  ASSERT_OK_AND_ASSIGN(const auto second, DB::Open(path_));
  db_.reset();
  EXPECT_TRUE(HasCode(DB::Open(path_), Code::kUnavailable));
  EXPECT_OK(CheckContents(*second, model_));
}

TEST_F(LockTest, IsHeldByAnotherProcessUntilItDies) {
  {
    ChildProcess holder([&] {
      SIFTDB_RETURN_IF_ERROR(Reopen());
      SIFTDB_RETURN_IF_ERROR(db_->Put("key", "value"));
      return StopThisProcess();
    });
    ASSERT_OK(holder.Wait());
    EXPECT_TRUE(HasCode(Reopen(), Code::kUnavailable));
    EXPECT_OK(Reopen({.read_only = true}));
  }
  ASSERT_OK(Reopen());
  EXPECT_OK(CheckContents(*db_, {{"key", "value"}}));
}

// The parent has tables, idle background threads, and a mapped log.
class ForkTest : public RealFilesFixture {
 protected:
  void SetUp() override {
    ASSERT_OK(Reopen());
    ASSERT_OK(Fill(0, 1000));
    ASSERT_OK(db_->Compact());
    ASSERT_OK(db_->WaitForCompactions());
    ASSERT_OK(Fill(500, 5000));
  }

  void ExpectChildIsHarmless(absl::FunctionRef<absl::Status()> child) {
    const auto before = FilesOnDisk();
    EXPECT_OK(ChildProcess(child).Wait());
    auto after = FilesOnDisk();
    EXPECT_EQ(after.size(), before.size());
    for (const auto& [name, contents] : before) EXPECT_TRUE(after[name] == contents) << name;
    EXPECT_TRUE(HasCode(DB::Open(path_), Code::kUnavailable));
    ASSERT_OK(Fill(5000, 1000));
    ASSERT_OK(Reopen());
    EXPECT_OK(MatchesModel());
  }
};

TEST_F(ForkTest, AChildCannotWrite) {
  ExpectChildIsHarmless([&] {
    for (const absl::Status& status : {db_->Put("key", ""), db_->PutIfAbsent("key", "").status(),
                                       db_->Flush(), db_->Compact(), db_->Resume()}) {
      if (!absl::IsFailedPrecondition(status)) return absl::InternalError(status.ToString());
    }
    return absl::OkStatus();
  });
}

TEST_F(ForkTest, AChildMayDestroyItsCopy) {
  // The iterator alone keeps a table that the parent still reads.
  auto iterator = std::make_unique<Iterator>(db_->NewIterator());
  ASSERT_OK(db_->Compact());
  ASSERT_OK(db_->WaitForCompactions());
  ASSERT_OK(Fill(0, 5000));
  Snapshot snapshot = db_->GetSnapshot();
  ExpectChildIsHarmless([&] {
    iterator.reset();
    db_.reset();
    snapshot = Snapshot();
    return absl::OkStatus();
  });
}

TEST_F(ForkTest, AChildsDirectReadsLeaveItsParentsAlone) {
  ASSERT_OK(Reopen({.block_cache_size = 0, .direct_reads = true}));
  ASSERT_OK(db_->WaitForCompactions());
  std::vector<std::string_view> keys;
  for (const auto& [key, value] : model_) keys.push_back(key);
  ASSERT_OK(db_->MultiGet(keys));
  EXPECT_OK(ChildProcess([&] {
              alarm(60);
              return absl::IsFailedPrecondition(db_->MultiGet(keys).status())
                         ? absl::OkStatus()
                         : absl::InternalError("read");
            }).Wait());
  EXPECT_OK(db_->MultiGet(keys));
}

TEST_F(ForkTest, AChildTakesNoLockForSnapshots) {
  const std::jthread taker([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) std::ignore = db_->GetSnapshot();
  });
  Snapshot snapshot = db_->GetSnapshot();
  for (int round = 0; round < 20; ++round) {
    ASSERT_OK(ChildProcess([&] {
                alarm(10);
                snapshot = db_->GetSnapshot();
                return absl::OkStatus();
              }).Wait());
  }
}

TEST_F(ForkTest, AChildDoesNotKeepTheLock) {
  ChildProcess child(StopThisProcess);
  ASSERT_OK(child.Wait());
  ASSERT_OK(Reopen());
  EXPECT_OK(MatchesModel());
}

}  // namespace
}  // namespace siftdb::test
