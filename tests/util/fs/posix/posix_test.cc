// What only the real file system does: mapped appends, direct reads and syncs.

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>
#include <string>

#include "tests/support/model_generator.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_directory.h"
#include "util/fs/file_system.h"
#include "util/fs/posix/files.h"

namespace siftdb::test {
namespace {

using namespace internal;
using absl::StatusCode;

class PosixTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(PosixFileSystem().CreateDirectories(path_));
    ASSERT_OK_AND_ASSIGN(directory_, PosixFileSystem().OpenDirectory(path_));
  }

  absl::Status Write(const std::string& name, std::string_view contents) {
    SIFTDB_ASSIGN_OR_RETURN(const auto file, directory_->Create(name, WriteMode::kPlain));
    return file->Append(contents, {});
  }

  std::string Read(const std::string& name) {
    return ReadWholeFile(*directory_, name).value_or("(unreadable)");
  }

  // Mostly small appends, in bursts long enough to be mapped, with a sync in the middle.
  void ExpectAppendsReachTheKernel(WriteMode mode) {
    ASSERT_OK_AND_ASSIGN(const auto file, directory_->Create("file", mode));
    const std::string noise = random_.Bytes(1 << 16);
    std::string expected;
    for (int burst = 1; burst <= 2; ++burst) {
      while (expected.size() < burst * (size_t{5} << 19)) {
        const std::string head = random_.Bytes(random_.Below(20));
        const std::string tail =
            noise.substr(random_.Below(1000), random_.Below(random_.OneIn(500) ? 60'000 : 1000));
        ASSERT_OK(file->Append(head, tail));
        expected.append(head).append(tail);
      }
      const std::string seen = Read("file");
      ASSERT_TRUE(seen.starts_with(expected));
      EXPECT_EQ(seen.find_first_not_of('\0', expected.size()), std::string::npos);
      if (burst == 1) {
        ASSERT_OK(file->Sync());
      }
    }
    ASSERT_OK(file->Trim());
    EXPECT_TRUE(Read("file") == expected);
    ASSERT_OK(file->Append("after", " the trim"));
    ASSERT_OK(file->Trim());
    EXPECT_TRUE(Read("file") == expected + "after the trim");
  }

  void ExpectReadsAtAnyOffset(ReadMode mode) {
    const std::string contents = random_.Bytes(3 * 4096 + 100);
    ASSERT_OK(Write("file", contents));
    const auto file = directory_->Open("file", mode);
    if (mode == ReadMode::kDirect && HasCode(file, StatusCode::kInvalidArgument, "O_DIRECT")) {
      GTEST_SKIP() << "this file system has no direct reads";
    }
    ASSERT_OK(file);
    EXPECT_EQ((*file)->Size().value_or(0), contents.size());
    for (const size_t offset : {0, 1, 4095, 4096, 12'288, 12'387, 12'388, 12'389, 20'000}) {
      for (const size_t size : {0, 1, 100, 4096, 4097, 20'000}) {
        std::string buffer(size, '?');
        ASSERT_OK_AND_ASSIGN(const size_t count, (*file)->ReadAt(offset, buffer));
        buffer.resize(count);
        ASSERT_TRUE(buffer == contents.substr(std::min(offset, contents.size()), size))
            << size << " bytes at " << offset;
      }
    }
  }

  const TempDirectory temp_;
  const std::filesystem::path path_ = temp_.path() / "two" / "deep";
  std::shared_ptr<Directory> directory_;
  ModelGenerator random_{1};
};

TEST_F(PosixTest, FrequentSyncsOverwriteZerosAndNeverData) {
  ASSERT_OK_AND_ASSIGN(const auto file, directory_->Create("file", WriteMode::kMapped));
  std::string expected;
  // Past the zeros in small steps, in one large one, and through a mapping.
  for (const auto& [appends, size] : {std::pair(1, 1), {1, 600'000}, {600, 1000}}) {
    for (int step = 0; step < appends + 70; ++step) {
      const std::string bytes = random_.Bytes(step < appends ? size : random_.Below(12'000)) + "!";
      ASSERT_OK(file->Append(bytes, {}));
      expected += bytes;
      if (step >= appends) {
        ASSERT_OK(file->Sync());
      }
    }
    const std::string seen = Read("file");
    ASSERT_TRUE(seen.starts_with(expected));
    EXPECT_GT(seen.size(), expected.size());
    EXPECT_EQ(seen.find_first_not_of('\0', expected.size()), std::string::npos);
  }
  ASSERT_OK(file->Append("end", {}));
  ASSERT_OK(file->Trim());
  ASSERT_OK(file->Sync());
  EXPECT_TRUE(Read("file") == expected + "end");
}

TEST_F(PosixTest, ZerosAreInProportionToTheFileAndSeldomAdded) {
  ASSERT_OK_AND_ASSIGN(const auto file, directory_->Create("file", WriteMode::kPlain));
  const std::string record(100, 'r');
  std::set<size_t> sizes;
  for (size_t records = 1; records <= 100; ++records) {
    ASSERT_OK(file->Append(record, {}));
    ASSERT_OK(file->Sync());
    const size_t size = Read("file").size();
    EXPECT_LT(size, 2 * records * record.size() + 4096);  // they end with a page
    if (records > 40) sizes.insert(size);
  }
  EXPECT_LE(sizes.size(), 3);
}

TEST_F(PosixTest, AllocatedSpaceIsTakenFromTheDisk) {
  constexpr size_t kBytes = 100'000;
  ASSERT_OK_AND_ASSIGN(const auto file, directory_->Create("file", WriteMode::kPlain));
  if (!file->Allocate(kBytes)) GTEST_SKIP() << "this file system cannot set space aside";
  struct stat facts {};
  ASSERT_EQ(stat((path_ / "file").c_str(), &facts), 0);
  EXPECT_EQ(facts.st_size, kBytes);
  EXPECT_GE(facts.st_blocks * S_BLKSIZE, kBytes);
}

TEST_F(PosixTest, AnUnnamedFileHasNoNameEvenForAnInstant) {
  if (!Descriptor::Open(AT_FDCWD, path_, O_RDWR | O_TMPFILE, path_).ok())
    GTEST_SKIP() << "this file system has no such files";
  const int watch = inotify_init1(IN_NONBLOCK);
  ASSERT_GE(inotify_add_watch(watch, path_.c_str(), IN_CREATE), 0);
  EXPECT_OK(Descriptor::CreateUnnamed(path_));
  std::string events(4096, '\0');
  EXPECT_LT(read(watch, events.data(), events.size()), 0);
  close(watch);
}

TEST_F(PosixTest, PlainAppends) { ExpectAppendsReachTheKernel(WriteMode::kPlain); }
TEST_F(PosixTest, BulkAppends) { ExpectAppendsReachTheKernel(WriteMode::kBulk); }
TEST_F(PosixTest, MappedAppends) { ExpectAppendsReachTheKernel(WriteMode::kMapped); }
TEST_F(PosixTest, CachedReads) { ExpectReadsAtAnyOffset(ReadMode::kCached); }
TEST_F(PosixTest, DirectReads) { ExpectReadsAtAnyOffset(ReadMode::kDirect); }

TEST(PosixReadModeTest, IsCheckedAgainstTheFileSystem) {
  ASSERT_OK_AND_ASSIGN(const auto directory, PosixFileSystem().OpenDirectory("/proc/self"));
  EXPECT_OK(FileSystem::CheckReadMode(*directory, "status", ReadMode::kCached));
  EXPECT_TRUE(HasCode(FileSystem::CheckReadMode(*directory, "status", ReadMode::kDirect),
                      StatusCode::kInvalidArgument, "/proc/self does not support O_DIRECT"));
}

// These two cannot be synced, so only a call that really reaches the kernel fails.
TEST(PosixSyncTest, AsksTheKernelAndReportsItsRefusal) {
  ASSERT_OK_AND_ASSIGN(Descriptor sink,
                       Descriptor::Open(AT_FDCWD, "/dev/null", O_RDWR, "/dev/null"));
  const auto file = NewPosixWritableFile(std::move(sink), WriteMode::kPlain);
  EXPECT_TRUE(HasCode(file->Sync(), StatusCode::kInternal, "cannot sync /dev/null"));
  ASSERT_OK_AND_ASSIGN(const auto directory, PosixFileSystem().OpenDirectory("/proc/self"));
  EXPECT_TRUE(HasCode(directory->Sync(), StatusCode::kInternal, "cannot sync /proc/self"));
}

}  // namespace
}  // namespace siftdb::test
