// Backups, on a disk that can crash, fail and fill up.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "db/backup/backup.h"
#include "db/engine/destroy.h"
#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

using internal::ListBackups;
using internal::PruneBackups;
using internal::RestoreBackup;
using internal::VerifyBackups;

// Starts with two backups, and a third state that has none.
class BackupTest : public FeatureTest {
 protected:
  void SetUp() override {
    ASSERT_OK(Recreate());
    models_.clear();
    for (int round = 0; round < 3; ++round) {
      ASSERT_OK(Fill(round * 10, 20));
      ASSERT_OK(Store("large", random_.Bytes(3000)));
      models_.push_back(model_);
      ASSERT_OK(round < 2 ? db_->Backup("/safe").status() : db_->Flush());
    }
  }

  absl::Status Restores(SimulatedFileSystem& files, std::optional<BackupId> id,
                        const Model& model) {
    SIFTDB_RETURN_IF_ERROR(RestoreBackup(files, "/safe", id, "/restored", {}).status());
    SIFTDB_ASSIGN_OR_RETURN(const auto db, internal::OpenDatabase("/restored", {.read_only = true},
                                                                  {.file_system = &files}));
    SIFTDB_RETURN_IF_ERROR(CheckContents(*db, model));
    return internal::DestroyDatabase("/restored", files);
  }

  // Every backup that is listed is whole, and `needed` are among them.
  void ExpectWhole(SimulatedFileSystem files, const std::set<uint64_t>& needed) {
    ASSERT_OK_AND_ASSIGN(const std::vector<BackupInfo> backups, ListBackups(files, "/safe"));
    std::set<uint64_t> ids;
    for (const BackupInfo& backup : backups) {
      ids.insert(internal::Raw(backup.id));
      EXPECT_OK(Restores(files, backup.id, models_.at(std::min<uint64_t>(*ids.rbegin(), 3) - 1)));
    }
    EXPECT_THAT(ids, testing::IsSupersetOf(needed));
  }

  std::vector<std::filesystem::path> FilesIn(std::string_view directory) const {
    std::vector<std::filesystem::path> paths;
    for (const auto& [path, bytes] : files_.Files()) {
      if (path.native().starts_with(directory) && !bytes.empty()) paths.push_back(path);
    }
    return paths;
  }

  std::vector<Model> models_;
};

TEST_F(BackupTest, CopiesOnlyWhatIsNewAndPrunesToWhatIsNeeded) {
  ASSERT_OK(Fill(100, 10'000));
  ASSERT_OK(Settle());
  Progress last;
  ASSERT_OK_AND_ASSIGN(const BackupInfo full, db_->Backup("/safe", [&](const Progress& now) {
    return (last = now).done_bytes <= now.total_bytes;
  }));
  EXPECT_EQ(last.done_bytes, full.size_bytes);
  ASSERT_OK(Fill(20'000, 100));
  ASSERT_OK_AND_ASSIGN(const BackupInfo next, db_->Backup("/safe"));
  EXPECT_LT(next.copied_bytes, full.size_bytes / 50);
  EXPECT_EQ(next.id, BackupId{4});
  EXPECT_EQ(next.sequence, db_->LastSequence());
  EXPECT_EQ(next.time, clock_.WallNow());

  ASSERT_OK(PruneBackups(files_, "/safe", 1));
  EXPECT_EQ(FilesIn("/safe").size(), next.files + 1);
  EXPECT_OK(Restores(files_, {}, model_));
}

TEST_F(BackupTest, ARestoredDatabaseThatWentItsOwnWayIsNotTakenForItsSource) {
  for (const char* path : {"/one", "/two"}) ASSERT_OK(RestoreBackup(files_, "/safe", {}, path, {}));
  // The same steps give files of the same names and sizes.
  for (const char* path : {"/one", "/two"}) {
    ASSERT_OK_AND_ASSIGN(const auto db, OpenAt(path, {}));
    Model model = models_[1];
    ASSERT_OK(db->Put("way", model["way"] = path));
    ASSERT_OK(db->Backup("/safe"));
    EXPECT_OK(Restores(files_, {}, model));
  }
}

TEST_F(BackupTest, ACrashAtAnyMomentLeavesEveryEarlierOneWhole) {
  std::set<uint64_t> needed = {1, 2};
  uint64_t seed = 0;
  files_.Observe([&](const Io& io) {
    if (!IsChange(io)) return;
    ExpectWhole(files_.AfterKill(), needed);
    ExpectWhole(files_.AfterPowerLoss(++seed), needed);
  });
  ASSERT_OK(db_->Backup("/safe"));
  needed = {3};
  ExpectWhole(files_.SyncedOnly(), {1, 2, 3});
  ASSERT_OK(db_->Compact());
  ASSERT_OK(PruneBackups(files_, "/safe", 1));
  files_.Observe(nullptr);
}

TEST_F(BackupTest, SoDoesAnyFailureAndTheNextAttemptWorks) {
  for (uint64_t skip = 0;; ++skip) {
    SCOPED_TRACE(skip);
    SetUp();
    const auto is_in_backups = [](const Io& io) { return io.path.native().starts_with("/safe"); };
    files_.SetFault(Fault{is_in_backups, skip, skip % 2 == 0, skip % 3 == 0 ? EIO : ENOSPC});
    const bool is_made = db_->Backup("/safe").ok();
    const bool is_pruned = PruneBackups(files_, "/safe", 2).ok();
    if (files_.counts().faults == 0) break;
    files_.SetFault(std::nullopt);
    ExpectWhole(files_.AfterPowerLoss(skip),
                is_made ? std::set<uint64_t>{2, 3} : std::set<uint64_t>{2});
    EXPECT_TRUE(!is_pruned || ListBackups(files_, "/safe").value().size() == 2);
    ASSERT_OK(db_->Backup("/safe"));
    ASSERT_OK(Restores(files_, {}, model_));
  }
}

TEST_F(BackupTest, OneThatFollowsAFailedSyncOfTheDirectoryIsDurable) {
  const auto is_sync = [](const Io& io) {
    return io.kind == IoKind::kSyncDirectory && io.path == "/safe";
  };
  for (uint64_t skip = 0;; ++skip) {
    SCOPED_TRACE(skip);
    SetUp();
    files_.SetFault(Fault{is_sync, skip});
    db_->Backup("/safe").IgnoreError();
    if (files_.counts().faults == 0) break;
    ASSERT_OK_AND_ASSIGN(const BackupInfo retried, db_->Backup("/safe"));
    ExpectWhole(files_.SyncedOnly(), {1, 2, internal::Raw(retried.id)});
  }
}

TEST_F(BackupTest, OneThatRunsOutOfSpaceGivesItBack) {
  const uint64_t before = files_.UsedBytes();
  files_.SetCapacity(before + 4000);
  EXPECT_TRUE(HasCode(db_->Backup("/safe"), Code::kResourceExhausted));
  EXPECT_EQ(files_.UsedBytes(), before);
}

TEST_F(BackupTest, DamageIsNamedAndRestoresNothing) {
  ASSERT_OK(PruneBackups(files_, "/safe", 1));
  for (const std::filesystem::path& path : FilesIn("/safe")) {
    const std::string whole = files_.ReadFile(path);
    std::string flipped = whole;
    flipped[whole.size() / 2] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(1), whole + "x"}) {
      files_.WriteFile(path, damaged);
      EXPECT_TRUE(HasCode(VerifyBackups(files_, "/safe", {}, {}), Code::kDataLoss, path));
      EXPECT_TRUE(HasCode(RestoreBackup(files_, "/safe", {}, "/new", {}), Code::kDataLoss, path));
      EXPECT_THAT(FilesIn("/new"), testing::IsEmpty());
    }
    files_.WriteFile(path, whole);
  }
  EXPECT_OK(VerifyBackups(files_, "/safe", {}, {}));
}

TEST_F(BackupTest, DamageInTheDatabaseIsNotBackedUp) {
  for (const std::filesystem::path& path : FilesIn("/db")) {
    if (path.extension() != ".sst" && path.extension() != ".blob") continue;
    std::string bytes = files_.ReadFile(path);
    bytes[10] ^= 1;
    files_.WriteFile(path, bytes);
    EXPECT_TRUE(HasCode(db_->Backup("/fresh" + path.filename().native()), Code::kDataLoss, path));
    bytes[10] ^= 1;
    files_.WriteFile(path, bytes);
  }
}

TEST_F(BackupTest, NoneIsPrunedForOneThatLacksAFileOrHasADamagedOne) {
  const std::vector<std::filesystem::path> earlier = FilesIn("/safe");
  ASSERT_OK(Store("longer than the end that is compared", random_.Bytes(10'000)));
  ASSERT_GT(db_->Backup("/safe").value().copied_bytes, 0);
  for (const std::filesystem::path& path : FilesIn("/safe")) {
    if (std::ranges::count(earlier, path) > 0) continue;
    std::string flipped = files_.ReadFile(path);
    flipped[10] ^= 1;
    for (const std::string& damaged : {std::string(), flipped}) {
      SimulatedFileSystem image = files_.AfterKill();
      image.WriteFile(path, damaged);
      EXPECT_TRUE(HasCode(PruneBackups(image, "/safe", 1), Code::kDataLoss, path));
      EXPECT_OK(Restores(image, BackupId{2}, models_[1]));
    }
  }
}

TEST_F(BackupTest, OneThatIsPrunedWhileItIsReadIsNotCalledDamaged) {
  for (uint64_t opens = 1; opens < 12; ++opens) {
    const auto read_beside_pruning = [&](auto read) {
      SimulatedFileSystem image = files_.AfterKill();
      uint64_t seen = 0;
      image.Observe([&](const Io& io) {
        if (io.kind == IoKind::kOpen && ++seen == opens) {
          EXPECT_OK(PruneBackups(image, "/safe", 1));
        }
      });
      return read(image);
    };
    EXPECT_OK(
        read_beside_pruning([](auto& files) { return VerifyBackups(files, "/safe", {}, {}); }));
    EXPECT_OK(read_beside_pruning(
        [](auto& files) { return ListBackups(files, "/safe").value().front().damage; }));
    EXPECT_FALSE(absl::IsDataLoss(read_beside_pruning([](auto& files) {
      return RestoreBackup(files, "/safe", BackupId{1}, "/new", {}).status();
    })));
  }
}

TEST_F(BackupTest, AFailedRestoreTakesNoFileThatWasPutThereMeanwhile) {
  ASSERT_OK(files_.CreateDirectories("/restored"));
  ASSERT_OK_AND_ASSIGN(const auto same, files_.OpenDirectory("/restored"));
  const auto add_and_cancel = [&](const Progress&) {
    return !same->Create("notes", internal::WriteMode::kPlain).ok();
  };
  EXPECT_FALSE(RestoreBackup(files_, "/safe", {}, "/restored", add_and_cancel).ok());
  EXPECT_THAT(files_.OpenDirectory("/restored").value()->List().value(),
              testing::ElementsAre("notes"));
}

TEST_F(BackupTest, AnEmptyDirectoryIsItselfFilledOrLeftEmpty) {
  ASSERT_OK(files_.CreateDirectories("/restored"));
  ASSERT_OK_AND_ASSIGN(const auto same, files_.OpenDirectory("/restored"));
  const auto cancel = [](const Progress& progress) { return progress.done_bytes < 1000; };
  EXPECT_TRUE(HasCode(RestoreBackup(files_, "/safe", {}, "/restored", cancel), Code::kCancelled));
  EXPECT_THAT(files_.OpenDirectory("/restored").value()->List().value(), testing::IsEmpty());
  ASSERT_OK(RestoreBackup(files_, "/safe", {}, "/restored", {}));
  EXPECT_THAT(same->List().value(), testing::Contains("MANIFEST"));
}

TEST_F(BackupTest, NeitherCallOverwritesAndOnlyOneChangesTheDirectory) {
  EXPECT_TRUE(HasCode(RestoreBackup(files_, "/safe", {}, "/db", {}), Code::kAlreadyExists));
  EXPECT_TRUE(HasCode(db_->Backup("/db"), Code::kFailedPrecondition, "not a directory of backups"));
  EXPECT_TRUE(HasCode(db_->Backup("/db/MANIFEST"), Code::kFailedPrecondition, "not a directory"));
  ASSERT_OK(files_.CreateDirectories("/restored"));
  EXPECT_OK(Restores(files_, {}, models_[1]));
  const auto prune_meanwhile = [&](const Progress&) {
    EXPECT_TRUE(HasCode(PruneBackups(files_, "/safe", 1), Code::kUnavailable));
    return false;
  };
  EXPECT_TRUE(HasCode(db_->Backup("/safe", prune_meanwhile), Code::kCancelled));
  ExpectWhole(files_.AfterKill(), {1, 2});
}

}  // namespace
}  // namespace siftdb::test
