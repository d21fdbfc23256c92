// The other tests here are only as strict as the simulated file system is unkind.

#include <algorithm>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/support/simulated_file_system.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

using internal::WriteMode;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;
using testing::UnorderedElementsAre;

class SimulatorTest : public testing::Test {
 protected:
  static std::string Sectors(std::string_view fills) {
    std::string bytes;
    for (const char fill : fills) bytes.append(512, fill);
    return bytes;
  }

  void SetUp() override {
    ASSERT_OK(files_.CreateDirectories("/d"));
    ASSERT_OK_AND_ASSIGN(directory_, files_.OpenDirectory("/d"));
  }

  // An empty file with a durable name.
  std::unique_ptr<internal::WritableFile> Create(const std::string& name,
                                                 WriteMode mode = WriteMode::kPlain) {
    auto file = directory_->Create(name, mode).value();
    EXPECT_OK(directory_->Sync());
    return file;
  }

  // What many power losses leave of the file "f".
  static std::set<std::string> Remains(const SimulatedFileSystem& files) {
    std::set<std::string> remains;
    for (uint64_t seed = 0; seed < 500; ++seed) {
      remains.insert(files.AfterPowerLoss(seed).ReadFile("/d/f"));
    }
    return remains;
  }

  // What they leave of the directory, each as its names run together.
  std::set<std::string> Listings() const {
    std::set<std::string> listings;
    for (uint64_t seed = 0; seed < 500; ++seed) {
      std::string names;
      for (const auto& file : files_.AfterPowerLoss(seed).Files()) names += file.first.filename();
      listings.insert(names);
    }
    return listings;
  }

  SimulatedFileSystem files_;
  std::shared_ptr<internal::Directory> directory_;
};

TEST_F(SimulatorTest, UnsyncedDataSurvivesInPartAndOutOfOrder) {
  const auto file = Create("f");
  ASSERT_OK(file->Append(Sectors("a"), ""));
  ASSERT_OK(file->Sync());
  ASSERT_OK(file->Append(Sectors("b"), Sectors("c")));

  const std::set<std::string> remains = Remains(files_);
  EXPECT_THAT(remains, Each(StartsWith(Sectors("a"))));
  EXPECT_THAT(remains, IsSupersetOf({Sectors("a"), Sectors("abc"), Sectors({"a\0c", 3}),
                                     Sectors({"a\0\0", 3}), Sectors("ab\xa5")}));
  EXPECT_TRUE(std::ranges::any_of(remains, [](const auto& bytes) { return bytes.size() % 512; }));
  EXPECT_EQ(files_.SyncedOnly().ReadFile("/d/f"), Sectors("a"));
  EXPECT_EQ(files_.AfterPowerLoss(7).Files(), files_.AfterPowerLoss(7).Files());
}

TEST_F(SimulatorTest, ReservedSpaceMayOutliveAnUnsyncedTrim) {
  const auto file = Create("f", WriteMode::kMapped);
  for (const char* bytes : {"a", "b", "c"}) ASSERT_OK(file->Append(bytes, ""));
  ASSERT_OK(file->Sync());
  const std::string reserved = files_.ReadFile("/d/f");
  EXPECT_THAT(reserved, StartsWith(std::string("abc\0\0", 5)));

  ASSERT_OK(file->Trim());
  EXPECT_THAT(Remains(files_), IsSupersetOf({reserved, std::string("abc")}));
  ASSERT_OK(file->Sync());
  EXPECT_THAT(Remains(files_), ElementsAre("abc"));
}

TEST_F(SimulatorTest, UnsyncedNamesSurviveIndependentlyAndRenamesWhole) {
  files_.WriteFile("/d/a", "");
  files_.WriteFile("/d/c", "");
  ASSERT_OK(directory_->Rename("a", "b"));
  ASSERT_OK(directory_->Remove("c"));
  ASSERT_OK_AND_ASSIGN(const auto file, directory_->Create("d", WriteMode::kPlain));
  ASSERT_OK(file->Sync());
  EXPECT_THAT(Listings(), UnorderedElementsAre("a", "b", "ac", "bc", "ad", "bd", "acd", "bcd"));
  ASSERT_OK(directory_->Sync());
  EXPECT_THAT(Listings(), ElementsAre("bd"));
}

TEST_F(SimulatorTest, DirectoriesAreNamesLikeAnyOther) {
  files_.WriteFile("/d/a/f", "");
  ASSERT_OK(directory_->RenameToNew("a", "b"));
  std::set<std::filesystem::path> places;
  for (uint64_t seed = 0; seed < 50; ++seed) {
    for (const auto& file : files_.AfterPowerLoss(seed).Files()) places.insert(file.first);
  }
  EXPECT_THAT(places, ElementsAre("/d/a/f", "/d/b/f"));
  ASSERT_OK(directory_->Sync());

  files_.RemoveFile("/d/b/f");
  ASSERT_OK(directory_->RemoveDirectory("b"));
  files_.SetFault(Fault{.skip = 1});
  EXPECT_FALSE(files_.CreateDirectories("/d/c").ok());
  EXPECT_TRUE(files_.AfterKill().Exists("/d/c") && !files_.AfterKill().Exists("/d/b"));
  EXPECT_TRUE(!files_.SyncedOnly().Exists("/d/c") && files_.SyncedOnly().Exists("/d/b"));
  ASSERT_OK(files_.CreateDirectories("/d/c"));
  EXPECT_TRUE(files_.SyncedOnly().Exists("/d/c") && !files_.SyncedOnly().Exists("/d/b"));
}

TEST_F(SimulatorTest, LinksShareTheirSpaceAndFateUnlessForbidden) {
  const auto file = Create("f");
  ASSERT_OK(file->Append(Sectors("a"), ""));
  EXPECT_TRUE(directory_->Link(*directory_, "f", "g").value());
  ASSERT_OK(file->Append(Sectors("bc"), ""));
  EXPECT_EQ(files_.SyncedOnly().ReadFile("/d/f"), Sectors("a"));
  EXPECT_FALSE(files_.SyncedOnly().Exists("/d/g"));
  ASSERT_OK(directory_->Sync());
  EXPECT_EQ(files_.UsedBytes(), Sectors("abc").size());
  for (uint64_t seed = 0; seed < 50; ++seed) {
    const SimulatedFileSystem image = files_.AfterPowerLoss(seed);
    EXPECT_EQ(image.ReadFile("/d/f"), image.ReadFile("/d/g"));
  }
  files_.ForbidLinks();
  EXPECT_FALSE(directory_->Link(*directory_, "f", "h").value());
  EXPECT_FALSE(files_.Exists("/d/h"));
}

TEST_F(SimulatorTest, FailedSyncLeavesDataReadableButNeverDurable) {
  const auto file = Create("f");
  ASSERT_OK(file->Append("ab", ""));
  files_.SetFault(Fault{});
  EXPECT_TRUE(HasCode(file->Sync(), absl::StatusCode::kInternal, "/d/f"));
  ASSERT_OK(file->Append("cd", ""));
  ASSERT_OK(file->Sync());
  EXPECT_EQ(files_.ReadFile("/d/f"), "abcd");
  EXPECT_EQ(files_.SyncedOnly().ReadFile("/d/f"), std::string("\0\0cd", 4));
  EXPECT_EQ(files_.counts().retried_syncs, 1);
}

TEST_F(SimulatorTest, FailedDirectorySyncLeavesNamesInDoubtUntilTheyChangeAgain) {
  ASSERT_OK(directory_->Create("a", WriteMode::kPlain));
  files_.SetFault(Fault{});
  EXPECT_FALSE(directory_->Sync().ok());
  Create("b");
  EXPECT_THAT(Listings(), UnorderedElementsAre("ab", "b"));
  ASSERT_OK(directory_->Remove("a"));
  ASSERT_OK(directory_->Sync());
  EXPECT_THAT(Listings(), ElementsAre("b"));
}

TEST_F(SimulatorTest, KillKeepsEverythingSyncsNothingAndFreesLocks) {
  ASSERT_OK_AND_ASSIGN(const auto lock, directory_->Lock("lock"));
  EXPECT_TRUE(HasCode(directory_->Lock("lock"), absl::StatusCode::kUnavailable));
  const auto file = Create("f");
  ASSERT_OK(file->Append("ab", ""));
  SimulatedFileSystem image = files_.AfterKill();
  ASSERT_OK(file->Append("cd", ""));
  ASSERT_OK(file->Sync());

  EXPECT_EQ(image.ReadFile("/d/f"), "ab");
  EXPECT_THAT(Remains(image), Contains(""));
  EXPECT_THAT(Remains(files_), Not(Contains("")));
  EXPECT_OK(image.OpenDirectory("/d").value()->Lock("lock"));
}

TEST_F(SimulatorTest, ObserverRunsBeforeEachIoAndInsideAppends) {
  const auto file = Create("f");
  std::vector<std::string> seen;
  files_.Observe([&](const Io& io) {
    seen.push_back(absl::StrCat(testing::PrintToString(io), ":", files_.ReadFile("/d/f")));
  });
  ASSERT_OK(file->Append("abc", "def"));
  ASSERT_OK(file->Sync());
  EXPECT_THAT(seen,
              ElementsAre("append to /d/f:", "finish appending to /d/f:ab", "sync /d/f:abcdef"));
}

TEST_F(SimulatorTest, FaultStrikesTheNthMatchOnceOrFromThenOn) {
  const auto file = Create("f");
  files_.SetFault(Fault{.matches = IsChange, .skip = 1, .error_number = ENOSPC});
  ASSERT_OK(directory_->List());
  EXPECT_TRUE(HasCode(file->Append("abcdef", ""), absl::StatusCode::kResourceExhausted));
  EXPECT_EQ(files_.ReadFile("/d/f"), "ab");
  EXPECT_OK(directory_->Sync());

  files_.SetFault(Fault{.persistent = true});
  EXPECT_FALSE(directory_->Remove("f").ok());
  EXPECT_FALSE(directory_->List().ok());
  files_.SetFault(std::nullopt);
  EXPECT_THAT(directory_->List().value(), ElementsAre("f"));
  EXPECT_EQ(files_.counts().faults, 3);
}

TEST_F(SimulatorTest, FullDiskTakesWhatFits) {
  const auto file = Create("f");
  files_.SetCapacity(4);
  EXPECT_TRUE(HasCode(file->Append("abcdef", ""), absl::StatusCode::kResourceExhausted));
  EXPECT_EQ(files_.ReadFile("/d/f"), "abcd");
  EXPECT_FALSE(directory_->Create("g", WriteMode::kPlain).ok());
  ASSERT_OK(directory_->Remove("f"));
  EXPECT_OK(directory_->Create("g", WriteMode::kPlain));
}

TEST_F(SimulatorTest, OpenFilesSeeEditsOutliveTheirNamesAndAreCounted) {
  files_.WriteFile("/d/f", "old");
  ASSERT_OK_AND_ASSIGN(auto file, directory_->Open("f", internal::ReadMode::kCached));
  EXPECT_FALSE(directory_->Create("f", WriteMode::kPlain).ok());
  files_.WriteFile("/d/f", "new");
  files_.RemoveFile("/d/f");
  EXPECT_TRUE(HasCode(directory_->Open("f", {}), absl::StatusCode::kDataLoss, "/d/f"));

  std::string buffer = "....";
  EXPECT_EQ(file->ReadAt(1, buffer).value(), 2);
  EXPECT_EQ(buffer, "ew..");
  EXPECT_EQ(files_.counts().reads, 1);
  EXPECT_EQ(files_.counts().open_files, 1);
  file.reset();
  EXPECT_EQ(files_.counts().open_files, 0);
  EXPECT_EQ(files_.counts().peak_open_files, 1);
}

TEST_F(SimulatorTest, ThreadsMayWriteWhileAnotherCrashes) {
  files_.Observe([&](const Io&) { files_.AfterPowerLoss(1); });
  {
    std::vector<std::jthread> writers;
    for (const char* name : {"a", "b", "c"}) {
      writers.emplace_back([this, name] {
        const auto file = Create(name);
        for (int i = 0; i < 100; ++i) EXPECT_OK(file->Append(name, name));
      });
    }
  }
  EXPECT_EQ(files_.UsedBytes(), 600);
}

}  // namespace
}  // namespace siftdb::test
