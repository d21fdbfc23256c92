// The contract of `FileSystem`, which the real, the in-memory and the simulated one all keep.

#include "util/fs/file_system.h"

#include <algorithm>
#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "tests/support/simulated_file_system.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_directory.h"

namespace siftdb::test {
namespace {

using absl::StatusCode;

class FileSystemTest : public testing::TestWithParam<std::string> {
 protected:
  using Directory = internal::Directory;
  using Names = std::vector<std::string>;

  static absl::Status Write(Directory& directory, const std::string& name,
                            std::string_view contents) {
    SIFTDB_ASSIGN_OR_RETURN(const auto file, directory.Create(name, internal::WriteMode::kPlain));
    return file->Append(contents, {});
  }

  static std::string Read(Directory& directory, const std::string& name) {
    return ReadWholeFile(directory, name).value_or("(unreadable)");
  }

  static Names Sorted(Directory& directory) {
    Names names = directory.List().value();
    std::ranges::sort(names);
    return names;
  }

  std::shared_ptr<Directory> Make(const std::filesystem::path& path) {
    EXPECT_OK(files_.CreateDirectories(path));
    return files_.OpenDirectory(path).value();
  }

  const TempDirectory temp_;
  const MemoryFileSystem memory_;
  SimulatedFileSystem simulated_;
  internal::FileSystem& files_ =
      GetParam() == "Simulated"
          ? simulated_
          : internal::FileSystem::Of(GetParam() == "Memory" ? &memory_ : nullptr);
  const std::filesystem::path path_ = temp_.path() / "two" / "deep";
  const std::shared_ptr<Directory> here_ = Make(path_);
};

INSTANTIATE_TEST_SUITE_P(Each, FileSystemTest, testing::Values("Posix", "Memory", "Simulated"),
                         [](const auto& test) { return test.param; });

TEST_P(FileSystemTest, ReadersSeeAppendsAndOutliveTheName) {
  ASSERT_OK_AND_ASSIGN(const auto writer, here_->Create("f", internal::WriteMode::kPlain));
  ASSERT_OK_AND_ASSIGN(const auto reader, here_->Open("f", internal::ReadMode::kCached));
  ASSERT_OK(writer->Append("te", "xt"));
  EXPECT_OK(here_->Remove("f"));
  EXPECT_OK(here_->Remove("f"));
  EXPECT_TRUE(HasCode(here_->Open("f", {}), StatusCode::kDataLoss, path_ / "f"));

  std::string buffer = "????";
  EXPECT_EQ(reader->Size().value(), 4);
  EXPECT_EQ(reader->ReadAt(1, buffer).value(), 3);
  EXPECT_EQ(reader->ReadAt(5, buffer).value(), 0);
  EXPECT_EQ(buffer, "ext?");
  EXPECT_EQ(std::filesystem::exists(path_), GetParam() == "Posix");
}

TEST_P(FileSystemTest, OnlyRenameReplaces) {
  ASSERT_OK(Write(*here_, "a", "first"));
  ASSERT_OK(Write(*here_, "b", "second"));
  EXPECT_FALSE(Write(*here_, "a", "third").ok());
  EXPECT_FALSE(here_->Link(*here_, "a", "b").ok());
  EXPECT_TRUE(HasCode(here_->RenameToNew("a", "b"), StatusCode::kAlreadyExists, path_ / "b"));
  EXPECT_EQ(Read(*here_, "b"), "second");
  ASSERT_OK(here_->Rename("a", "b"));
  ASSERT_OK(here_->RenameToNew("b", "c"));
  EXPECT_TRUE(HasCode(here_->RenameToNew("b", "d"), StatusCode::kDataLoss, path_ / "b"));
  EXPECT_EQ(Read(*here_, "c"), "first");
  EXPECT_EQ(Sorted(*here_), Names{"c"});
}

TEST_P(FileSystemTest, AFileOrADirectoryTakesAName) {
  ASSERT_OK(Write(*here_, "file", ""));
  Make(path_ / "directory");
  EXPECT_TRUE(here_->Has("file").value());
  EXPECT_TRUE(here_->Has("directory").value());
  EXPECT_FALSE(here_->Has("other").value());
}

TEST_P(FileSystemTest, ALinkIsTheSameFile) {
  const auto other = Make(path_ / "other");
  ASSERT_OK_AND_ASSIGN(const auto writer, here_->Create("a", internal::WriteMode::kPlain));
  EXPECT_TRUE(other->Link(*here_, "a", "b").value());
  ASSERT_OK(here_->Remove("a"));
  ASSERT_OK(writer->Append("later", ""));
  EXPECT_EQ(Read(*other, "b"), "later");
  EXPECT_TRUE(HasCode(other->Link(*here_, "a", "c"), StatusCode::kDataLoss));
}

TEST_P(FileSystemTest, AnOpenDirectoryFollowsItsRename) {
  const auto moving = Make(path_ / "old");
  Make(path_ / "empty");
  EXPECT_TRUE(HasCode(here_->RenameToNew("old", "empty"), StatusCode::kAlreadyExists));
  ASSERT_OK(here_->RenameToNew("old", "new"));
  ASSERT_OK(Write(*moving, "f", "text"));
  EXPECT_EQ(Sorted(*here_), (Names{"empty", "new"}));
  EXPECT_EQ(Read(*Make(path_ / "empty" / ".." / "." / "new" / ""), "f"), "text");
  EXPECT_EQ(Sorted(*Make(path_ / "old")), Names{});
}

TEST_P(FileSystemTest, OnlyAnEmptyDirectoryIsRemoved) {
  const auto child = Make(path_ / "child");
  ASSERT_OK(Write(*child, "f", ""));
  EXPECT_OK(child->RemoveDirectory("f"));
  EXPECT_FALSE(here_->Remove("child").ok());
  EXPECT_TRUE(HasCode(here_->RemoveDirectory("child"), StatusCode::kFailedPrecondition, "child"));
  ASSERT_OK(child->Remove("f"));
  EXPECT_OK(here_->RemoveDirectory("child"));
  EXPECT_OK(here_->RemoveDirectory("child"));
  EXPECT_EQ(Sorted(*here_), Names{});
  EXPECT_FALSE(Write(*child, "g", "").ok());
}

TEST_P(FileSystemTest, OnlyADirectoryOpensAsOne) {
  ASSERT_OK(Write(*here_, "file", ""));
  EXPECT_OK(files_.CreateDirectories(path_));
  for (const auto& path : {path_ / "file", path_ / "none", std::filesystem::path()}) {
    EXPECT_TRUE(HasCode(files_.OpenDirectory(path), StatusCode::kFailedPrecondition)) << path;
  }
  EXPECT_TRUE(
      HasCode(files_.CreateDirectories(path_ / "file" / "below"), StatusCode::kFailedPrecondition));
}

TEST_P(FileSystemTest, ALockHasOneHolderAndGoesWithItsFile) {
  ASSERT_OK_AND_ASSIGN(auto lock, here_->Lock("lock"));
  EXPECT_TRUE(HasCode(Make(path_)->Lock("lock"), StatusCode::kUnavailable, path_ / "lock"));
  lock.reset();
  EXPECT_EQ(Sorted(*here_), Names{"lock"});
  ASSERT_OK_AND_ASSIGN(lock, here_->Lock("lock"));
  ASSERT_OK(here_->Remove("lock"));
  ASSERT_OK_AND_ASSIGN(const auto next, here_->Lock("lock"));
  lock.reset();
  EXPECT_TRUE(HasCode(here_->Lock("lock"), StatusCode::kUnavailable));
}

TEST_P(FileSystemTest, HoldersThatRemoveTheLockStillTakeTurns) {
  std::atomic<int> holders = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int attempt = 0; attempt < 300; ++attempt) {
        const auto lock = here_->Lock("lock");
        if (absl::IsUnavailable(lock.status())) continue;
        EXPECT_EQ(++holders, 1);
        EXPECT_OK(Write(*here_, "turn", "mine"));
        EXPECT_OK(here_->Remove("turn"));
        --holders;
        EXPECT_OK(here_->Remove("lock"));
      }
    });
  }
}

}  // namespace
}  // namespace siftdb::test
