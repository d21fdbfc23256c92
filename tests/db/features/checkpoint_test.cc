// `Checkpoint` and `Destroy`, on real files and in memory.

#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <memory>
#include <set>
#include <string>

#include "db/files/output_path.h"
#include "tests/db/features/fixture.h"
#include "tests/support/simulated_file_system.h"

namespace siftdb::test {
namespace {

namespace fs = std::filesystem;

dev_t DeviceOf(const fs::path& path) {
  struct stat status = {};
  EXPECT_EQ(stat(path.c_str(), &status), 0);
  return status.st_dev;
}

// Starts with keys in a table, in the log, and in memory alone.
class CheckpointTest : public RealFilesFixture {
 protected:
  void SetUp() override {
    ASSERT_OK(Reopen());
    ASSERT_OK(Fill(0, 100));
    ASSERT_OK(db_->Flush());
    ASSERT_OK(Fill(50, 100));
    ASSERT_OK(db_->Put("unlogged", model_["unlogged"] = "v", {.skip_log = true}));
  }

  absl::Status HoldsModel(const fs::path& path) {
    SIFTDB_ASSIGN_OR_RETURN(const auto copy, DB::Open(path, {.create_if_missing = false}));
    return CheckContents(*copy, model_);
  }

  std::ptrdiff_t NamesBesideTheDatabase() const {
    return std::ranges::distance(fs::directory_iterator(directory_.path())) - 1;
  }

  const fs::path copy_ = directory_.path() / "copy";
};

TEST_F(CheckpointTest, SharesTablesByLinkAndThenGoesItsOwnWay) {
  const auto before = FilesOnDisk();
  ASSERT_OK(db_->Checkpoint(copy_));
  EXPECT_EQ(NamesBesideTheDatabase(), 1);
  for (const auto& [name, contents] : before) {
    EXPECT_EQ(fs::hard_link_count(path_ / name), name.ends_with(".sst") ? 2 : 1) << name;
  }
  ASSERT_OK(db_->DeleteRange("a", "z"));
  ASSERT_OK(db_->Compact());
  EXPECT_OK(HoldsModel(copy_));
  ASSERT_OK(DB::Open(copy_).value()->Put("only in the copy", ""));
  ASSERT_OK(Reopen());
  EXPECT_EQ(Listing(*db_), "");
}

TEST_F(CheckpointTest, SharesStoredRangeDeletionsBesideNewOnes) {
  const auto cut = [&](uint64_t first) {
    model_.erase(model_.find(NumberedKey(first)), model_.find(NumberedKey(first + 2)));
    return db_->DeleteRange(NumberedKey(first), NumberedKey(first + 2));
  };
  const Snapshot keeps_what_they_hide = db_->GetSnapshot();
  ASSERT_OK(cut(10));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(cut(20));
  const auto before = FilesOnDisk();
  ASSERT_OK(db_->Checkpoint(copy_));
  for (const auto& [name, contents] : before)
    EXPECT_EQ(fs::hard_link_count(path_ / name), name.ends_with(".sst") ? 2 : 1) << name;
  EXPECT_OK(HoldsModel(copy_));
}

TEST_F(CheckpointTest, CopiesToAnotherFileSystem) {
  const TempDirectory elsewhere;
  if (DeviceOf(elsewhere.path()) == DeviceOf(path_)) GTEST_SKIP() << "only one file system";
  ASSERT_OK(db_->Checkpoint(elsewhere.path() / "copy"));
  EXPECT_OK(HoldsModel(elsewhere.path() / "copy"));
}

TEST_F(CheckpointTest, TakesATrailingSlash) {
  ASSERT_OK(db_->Checkpoint(copy_ / ""));
  EXPECT_OK(HoldsModel(copy_));
  EXPECT_EQ(NamesBesideTheDatabase(), 1);
}

TEST_F(CheckpointTest, ReplacesNothingAndLeavesNothingOnFailure) {
  fs::create_directory(directory_.path() / "empty");
  std::ofstream(directory_.path() / "file") << "mine";
  for (const char* name : {"empty", "file", "db", ".", ".."}) {
    EXPECT_TRUE(HasCode(db_->Checkpoint(directory_.path() / name), Code::kAlreadyExists)) << name;
  }
  EXPECT_FALSE(db_->Checkpoint(directory_.path() / "file" / "copy").ok());
  EXPECT_EQ(NamesBesideTheDatabase(), 2);
  EXPECT_TRUE(fs::is_empty(directory_.path() / "empty"));
  EXPECT_OK(db_->Put("still", "writable"));
}

TEST(OutputPath, DoesNotListItsParentWhichMayBeLarge) {
  SimulatedFileSystem files;
  ASSERT_OK(files.CreateDirectories("/parent/taken"));
  files.SetFault(Fault{.matches = [](const Io& io) { return io.kind == IoKind::kList; }});
  EXPECT_OK(internal::OutputPath::ForNew(files, "/parent/new"));
  EXPECT_TRUE(HasCode(internal::OutputPath::ForNew(files, "/parent/taken"), Code::kAlreadyExists));
}

TEST_F(CheckpointTest, OfAReadOnlyDatabaseChangesNoFileOfIt) {
  ASSERT_OK(Reopen());
  ASSERT_OK(Store("logged", "v"));
  ASSERT_OK(Reopen({.read_only = true}));
  const auto before = FilesOnDisk();
  ASSERT_OK(db_->Checkpoint(copy_));
  EXPECT_OK(HoldsModel(copy_));
  EXPECT_TRUE(FilesOnDisk() == before);
}

using DestroyTest = CheckpointTest;

TEST_F(DestroyTest, WaitsForNoWriterAndSparesCheckpoints) {
  ASSERT_OK(db_->Checkpoint(copy_));
  EXPECT_TRUE(HasCode(DB::Destroy(path_), Code::kUnavailable));
  EXPECT_OK(MatchesModel());
  ASSERT_OK(db_->Close());
  ASSERT_OK(DB::Destroy(path_));
  EXPECT_FALSE(fs::exists(path_));
  EXPECT_OK(DB::Destroy(path_));
  EXPECT_OK(HoldsModel(copy_));
}

TEST_F(DestroyTest, RemovesOnlyTheDatabasesOwnFiles) {
  ASSERT_OK(db_->Close());
  const std::set<std::string> foreign = {"notes.txt", "000001.sst", "000001-00000000.wal", "LOG"};
  for (const std::string& name : foreign) std::ofstream(path_ / name) << "mine";
  ASSERT_OK(DB::Destroy(path_));
  std::set<std::string> left;
  for (const auto& [name, contents] : FilesOnDisk()) left.insert(name);
  EXPECT_EQ(left, foreign);
}

TEST_F(DestroyTest, LeavesAnotherProgramsDirectoryAlone) {
  db_.reset();
  path_ = directory_.path() / "theirs";
  fs::create_directory(path_);
  for (const char* name : {"LOCK", "MANIFEST", "000005.sst"}) std::ofstream(path_ / name) << "mine";
  const auto before = FilesOnDisk();
  DB::Destroy(path_).IgnoreError();
  EXPECT_TRUE(FilesOnDisk() == before);
}

TEST(MemoryFileSystemTest, HoldsADatabasesWholeLifeAndTouchesNoDisk) {
  const TempDirectory directory;
  const fs::path path = directory.path() / "db";
  const fs::path copy = directory.path() / "copy";
  const Options options = {.compression = Compression::kZstd,
                           .file_system = std::make_shared<MemoryFileSystem>()};
  ASSERT_OK_AND_ASSIGN(std::unique_ptr<DB> db, DB::Open(path, options));
  ASSERT_OK(db->Put("k", "v"));
  ASSERT_OK(db->Flush());
  EXPECT_TRUE(HasCode(DB::Open(path, options), Code::kUnavailable));
  EXPECT_OK(DB::Open(path, {.file_system = std::make_shared<MemoryFileSystem>()}));
  ASSERT_OK(db->Checkpoint(copy));
  EXPECT_TRUE(HasCode(db->Checkpoint(copy), Code::kAlreadyExists));
  EXPECT_TRUE(fs::is_empty(directory.path()));

  db.reset();
  ASSERT_OK_AND_ASSIGN(const Options stored,
                       DB::StoredOptions(path, {.file_system = options.file_system}));
  EXPECT_EQ(stored.compression, Compression::kZstd);
  EXPECT_EQ(Listing(*DB::Open(path, stored).value()), "k=v");
  ASSERT_OK(DB::Destroy(path, options));
  EXPECT_EQ(Listing(*DB::Open(path, options).value()), "");
  EXPECT_EQ(Listing(*DB::Open(copy, options).value()), "k=v");
}

TEST(MemoryFileSystemTest, LastsAsLongAsADatabaseUsesIt) {
  ASSERT_OK_AND_ASSIGN(const std::unique_ptr<DB> db,
                       DB::Open("/db", {.file_system = std::make_shared<MemoryFileSystem>()}));
  ASSERT_OK(db->Put("k", "v"));
  ASSERT_OK(db->Checkpoint("/copy"));
  ASSERT_OK(db->Compact());
  EXPECT_EQ(Listing(*db), "k=v");
}

}  // namespace
}  // namespace siftdb::test
