// A database under the operating system's real limits, and what it asks of the system.

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <memory>
#include <sstream>
#include <string>
#include <system_error>
#include <vector>

#include "absl/base/config.h"
#include "tests/db/api/fixtures.h"
#include "tests/soak/child_process.h"

namespace siftdb::test {
namespace {

// Lowers one of the process's limits for its own lifetime.
class ScopedLimit {
 public:
  using Resource = decltype(RLIMIT_FSIZE);

  ScopedLimit(Resource resource, rlim_t limit) : resource_(resource) {
    EXPECT_EQ(getrlimit(resource_, &original_), 0);
    const rlimit lowered = {limit, original_.rlim_max};
    EXPECT_EQ(setrlimit(resource_, &lowered), 0);
  }
  ScopedLimit(const ScopedLimit&) = delete;
  ScopedLimit& operator=(const ScopedLimit&) = delete;
  ~ScopedLimit() { setrlimit(resource_, &original_); }

 private:
  const Resource resource_;
  rlimit original_ = {};
};

class FileSizeLimitTest : public RealFilesFixture {
 protected:
  ~FileSizeLimitTest() override { std::signal(SIGXFSZ, original_handler_); }

  void ExpectRefusingWritesButReading() {
    EXPECT_TRUE(HasCode(db_->Put("refused", ""), Code::kResourceExhausted));
    EXPECT_TRUE(HasCode(db_->GetStats().write_error, Code::kResourceExhausted));
    EXPECT_OK(MatchesModel());
  }

  void ExpectToResume() {
    ASSERT_OK(db_->Resume());
    EXPECT_OK(db_->GetStats().write_error);
    // This also overwrites any write that failed, which might otherwise reappear.
    ASSERT_OK(Fill(model_.size(), 100));
    ASSERT_OK(Reopen());
    EXPECT_OK(MatchesModel());
  }

  void FillTheLogThenResume(const Options& options) {
    ASSERT_OK(Reopen(options));
    {
      // Odd, so that the last append is a short write.
      const ScopedLimit limit(RLIMIT_FSIZE, 2'500'001);
      EXPECT_TRUE(HasCode(Fill(0, 50'000), Code::kResourceExhausted, ".wal"));
      EXPECT_FALSE(model_.empty());
      ExpectRefusingWritesButReading();
    }
    ExpectToResume();
  }

 private:
  const sighandler_t original_handler_ = std::signal(SIGXFSZ, SIG_IGN);
};

TEST_F(FileSizeLimitTest, StopsAMappedLogUntilResume) { FillTheLogThenResume({}); }

TEST_F(FileSizeLimitTest, StopsAnUnmappedLogUntilResume) {
  FillTheLogThenResume({.map_log = false});
}

TEST_F(FileSizeLimitTest, StopsAFlushUntilResume) {
  ASSERT_OK(Reopen());
  ASSERT_OK(Fill(0, 2000));
  {
    const ScopedLimit limit(RLIMIT_FSIZE, 50'001);
    EXPECT_TRUE(HasCode(db_->Flush(), Code::kResourceExhausted));
    EXPECT_TRUE(HasCode(db_->Resume(), Code::kResourceExhausted));
    ExpectRefusingWritesButReading();
  }
  ExpectToResume();
}

TEST_F(FileSizeLimitTest, StillLetsADatabaseOpenAndBeRead) {
  ASSERT_OK(Reopen());
  ASSERT_OK(Fill(0, 2000));
  ASSERT_OK(db_->Close());
  {
    const ScopedLimit limit(RLIMIT_FSIZE, 0);
    ASSERT_OK(Reopen());
    ExpectRefusingWritesButReading();
  }
  ExpectToResume();
}

class DescriptorTest : public RealFilesFixture {
 protected:
  // Those open on the database's directory or on a file in it.
  std::vector<int> Descriptors() const {
    const std::string inside = std::filesystem::canonical(path_);
    std::vector<int> descriptors;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
      std::error_code closed_meanwhile;
      if (std::filesystem::read_symlink(entry, closed_meanwhile).string().starts_with(inside)) {
        descriptors.push_back(std::stoi(entry.path().filename()));
      }
    }
    return descriptors;
  }

  static bool IsMapped(std::string_view extension) {
    std::ostringstream mappings;
    mappings << std::ifstream("/proc/self/maps").rdbuf();
    return mappings.str().find(extension) != std::string::npos;
  }

  absl::Status OpenAndReadTables(const Options& options) {
    SIFTDB_RETURN_IF_ERROR(Reopen(options));
    SIFTDB_RETURN_IF_ERROR(Fill(0, 5000));
    SIFTDB_RETURN_IF_ERROR(db_->Flush());
    SIFTDB_RETURN_IF_ERROR(db_->WaitForCompactions());
    return MatchesModel();
  }
};

TEST_F(DescriptorTest, AllCloseOnExecAndOnClose) {
  ASSERT_OK(OpenAndReadTables({}));
  EXPECT_GE(Descriptors().size(), 4) << "the directory, the lock, a log and a table";
  for (const int descriptor : Descriptors()) EXPECT_EQ(fcntl(descriptor, F_GETFD), FD_CLOEXEC);
  ASSERT_OK(db_->Close());
  EXPECT_LE(Descriptors().size(), 1) << "only the directory, for iterators that are still about";
  db_.reset();
  EXPECT_THAT(Descriptors(), testing::IsEmpty());
}

// Or a daemon's stray `printf` would land in a log.
TEST_F(DescriptorTest, NoneTakesThePlaceOfAClosedStandardStream) {
  ChildProcess daemon([&] {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(stream);
    SIFTDB_RETURN_IF_ERROR(OpenAndReadTables({}));
    const bool above = std::ranges::min(Descriptors()) > STDERR_FILENO;
    return above ? absl::OkStatus() : absl::InternalError("a descriptor is 2 or below");
  });
  EXPECT_OK(daemon.Wait());
}

TEST_F(DescriptorTest, MaxOpenFilesBoundsThoseOfTables) {
  ASSERT_OK(Reopen());
  const size_t without_tables = Descriptors().size();
  ASSERT_OK(OpenAndReadTables({.write_buffer_size = kMinWriteBufferBytes, .max_open_files = 3}));
  EXPECT_GT(db_->GetStats().tables, 6);
  EXPECT_LE(Descriptors().size(), without_tables + 3);
}

TEST_F(DescriptorTest, QuietFamiliesMayKeepMoreLogsThanThereAreDescriptors) {
  constexpr int kDescriptors = 64;
  const ScopedLimit limit(RLIMIT_NOFILE, kDescriptors);
  ASSERT_OK(Reopen());
  for (int i = 0; i < kDescriptors; ++i)
    ASSERT_OK(db_->CreateFamily("quiet" + std::to_string(i)).value().Put("k", "v"));
  // Each round takes a log. At two logs for each family, the quiet ones would be flushed.
  for (int i = 0; i < 3 * kDescriptors / 2; ++i) {
    ASSERT_OK(Store(NumberedKey(i), "v"));
    ASSERT_OK(db_->CreateFamily("brief"));
    ASSERT_OK(db_->DropFamily("brief"));
    ASSERT_OK(db_->WaitForCompactions());
  }
  ASSERT_OK(db_->Close());
  const auto is_log = [](const auto& file) { return file.first.ends_with(".wal"); };
  EXPECT_GT(std::ranges::count_if(FilesOnDisk(), is_log), kDescriptors);
  for (const bool read_only : {true, false}) {
    ASSERT_OK(Reopen({.read_only = read_only}));
    EXPECT_OK(MatchesModel());
    EXPECT_EQ(db_->OpenFamily("quiet0").value().Get("k").value_or(""), "v");
  }
}

TEST_F(DescriptorTest, OneBatchMayHaveLargeValuesForMoreFamiliesThanThereAreDescriptors) {
  constexpr int kDescriptors = 64;
  const ScopedLimit limit(RLIMIT_NOFILE, kDescriptors);
  ASSERT_OK(Reopen());
  const std::string value = random_.Bytes(5000);
  WriteBatch batch;
  for (int i = 0; i < 2 * kDescriptors; ++i)
    batch.In(db_->CreateFamily(std::to_string(i)).value()).Put("k", value);
  for (int round = 0; round < 2; ++round) ASSERT_OK(db_->Write(batch));
  ASSERT_OK(Reopen());
  for (int i = 0; i < 2 * kDescriptors; ++i)
    EXPECT_EQ(db_->OpenFamily(std::to_string(i)).value().Get("k").value_or(""), value);
}

TEST_F(DescriptorTest, ResumeFindsATableThatWasRenamedIntoPlace) {
  ASSERT_OK(Reopen());
  ASSERT_OK(Fill(0, 1000));
  ASSERT_OK(db_->Flush());
  const auto files = FilesOnDisk();
  const auto table =
      std::ranges::find_if(files, [](const auto& file) { return file.first.ends_with(".sst"); });
  std::filesystem::copy_file(path_ / table->first, path_ / "copy");
  std::fstream(path_ / table->first).seekp(10) << "damage";
  ASSERT_TRUE(HasCode(db_->Get(NumberedKey(0)), Code::kDataLoss));
  std::filesystem::rename(path_ / "copy", path_ / table->first);
  ASSERT_OK(db_->Resume());
  EXPECT_OK(MatchesModel());
}

TEST_F(DescriptorTest, DirectReadsBypassThePageCache) {
  const TempDirectory on_disk;
  path_ = on_disk.path();
  const std::filesystem::path probe = path_ / "probe";
  const int probed = open(probe.c_str(), O_CREAT | O_WRONLY | O_DIRECT, 0600);
  if (probed < 0) GTEST_SKIP() << "this file system has no O_DIRECT";
  close(probed);

  const auto is_direct = [](int descriptor) {
    return (fcntl(descriptor, F_GETFL) & O_DIRECT) != 0;
  };
  for (const bool direct_reads : {false, true}) {
    ASSERT_OK(OpenAndReadTables({.direct_reads = direct_reads}));
    EXPECT_EQ(std::ranges::any_of(Descriptors(), is_direct), direct_reads);
  }

  // But not for a value file that is still being appended to.
  ASSERT_OK(db_->WaitForCompactions());
  const auto count_direct_value_files = [&] {
    EXPECT_OK(db_->Get("large", {.fill_cache = false}));
    return std::ranges::count_if(Descriptors(), [&](int descriptor) {
      std::error_code closed_meanwhile;
      const auto file = std::filesystem::read_symlink(absl::StrCat("/proc/self/fd/", descriptor),
                                                      closed_meanwhile);
      return file.extension() == ".blob" && is_direct(descriptor);
    });
  };
  ASSERT_OK(db_->Put("large", std::string(10'000, 'v')));
  EXPECT_EQ(count_direct_value_files(), 0);
  ASSERT_OK(db_->Flush());
  EXPECT_EQ(count_direct_value_files(), 1);
  EXPECT_OK(db_->Close());
}

TEST_F(DescriptorTest, ALogAndItsValueFileAreMappedOnlyIfAllowed) {
  ASSERT_OK(Reopen({.map_log = false, .large_value_size = kMinLargeValueBytes}));
  ASSERT_OK(Fill(0, 10'000));
  EXPECT_FALSE(IsMapped(".wal") || IsMapped(".blob"));

  ASSERT_OK(Reopen());
  ASSERT_OK(Fill(0, 10'000));
  if (!IsMapped(".wal")) GTEST_SKIP() << "this file system cannot reserve space for a mapping";
  EXPECT_TRUE(IsMapped(".blob"));
  ASSERT_OK(db_->Close());
  EXPECT_FALSE(IsMapped(".wal") || IsMapped(".blob"));
}

TEST_F(DescriptorTest, NoLogIsMappedWhileAFeedKeepsSyncingIt) {
  ASSERT_OK(Reopen());
  ASSERT_OK(Fill(0, 10'000));
  if (!IsMapped(".wal")) GTEST_SKIP() << "this file system cannot reserve space for a mapping";
  ASSERT_OK(Reopen());
  {
    ASSERT_OK_AND_ASSIGN(const auto other, DB::Open(path_, {.read_only = true}));
    ASSERT_OK_AND_ASSIGN(ChangeFeed feed, other->Changes(other->LastSequence()));
    ASSERT_OK(Fill(0, 1));
    ASSERT_OK(feed.Next());
    ASSERT_OK(Fill(0, 10'000));
    EXPECT_FALSE(IsMapped(".wal"));
  }
  ASSERT_OK(Fill(0, 10'000));
  EXPECT_TRUE(IsMapped(".wal"));
}

TEST_F(DescriptorTest, SixtyFourServeThousandsOfTables) {
  const ScopedLimit limit(RLIMIT_NOFILE, 64);
  // Loading through a large buffer and splitting afterwards saves a thousand flushes.
  ASSERT_OK(Reopen({.write_buffer_size = 256 << 20, .large_value_size = SIZE_MAX}));
  constexpr uint64_t kKeys = 19'000;
  const std::string noise = random_.Bytes(4096);
  for (uint64_t i = 0; i < kKeys; ++i) ASSERT_OK(Store(NumberedKey(i), NumberedKey(i) + noise));
  ASSERT_OK(db_->Flush());
  const Options small = {.write_buffer_size = kMinWriteBufferBytes, .block_cache_size = 0};
  ASSERT_OK(Reopen(small));
  ASSERT_OK(db_->Compact());

  ASSERT_OK(Reopen(small));
  EXPECT_GT(db_->GetStats().tables, 2000);
  std::vector<Iterator> iterators;
  for (uint64_t i = 0; i < 100; ++i)
    iterators.emplace_back(db_->NewIterator()).Seek(NumberedKey(i * kKeys / 100));
  for (const Iterator& iterator : iterators) EXPECT_TRUE(iterator.Valid()) << iterator.status();
  ASSERT_OK(Fill(0, 1000));
  EXPECT_OK(MatchesModel());
}

TEST_F(DescriptorTest, DatabasesInOneProcessShareOneBudget) {
  const ScopedLimit limit(RLIMIT_NOFILE, 64);
  ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes}));
  ASSERT_OK(Fill(0, 8000));
  ASSERT_OK(db_->Compact());
  ASSERT_GT(db_->GetStats().tables, 16);
  std::vector<std::unique_ptr<DB>> readers(8);
  for (std::unique_ptr<DB>& reader : readers) {
    ASSERT_OK_AND_ASSIGN(reader, DB::Open(path_, {.read_only = true}));
    EXPECT_OK(CheckScan(*reader, model_, {}, model_.size()));
  }
  EXPECT_LE(Descriptors().size(), 32);
}

TEST_F(DescriptorTest, RunningOutIsResourceExhausted) {
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
  GTEST_SKIP() << "UBSan, which is built in beside it, needs descriptors to check a virtual call";
#endif
  const ScopedLimit limit(RLIMIT_NOFILE, 3);
  EXPECT_TRUE(HasCode(Reopen(), Code::kResourceExhausted));
}

}  // namespace
}  // namespace siftdb::test
