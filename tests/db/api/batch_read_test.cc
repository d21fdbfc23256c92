// Batches of lookups on a real disk, through the page cache and past it.

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "tests/db/api/fixtures.h"

namespace siftdb::test {
namespace {

// The parameter is `direct_reads`.
class BatchReadTest : public RealFilesFixture, public testing::WithParamInterface<bool> {
 protected:
  static constexpr uint64_t kKeys = 12'000;

  void SetUp() override { path_ = on_disk_.path() / "db"; }

  // Three tables of small values, and a few that are larger than a whole batch may be.
  void Load(int max_open_files = 0) {
    Options options{.direct_reads = GetParam()};
    options.max_open_files = max_open_files;
    ASSERT_OK(Reopen(options));
    for (uint64_t table = 0; table < 3; ++table) {
      ASSERT_OK(Fill(table, kKeys / 4, 4));
      ASSERT_OK(Store(NumberedKey(1400 * table), random_.Bytes(1'100'000)));
      ASSERT_OK(db_->Flush());
    }
    ASSERT_OK(db_->WaitForCompactions());
    for (uint64_t i = 0; i < kKeys; i += 7) keys_.push_back(NumberedKey(i));
    keys_.push_back(keys_.front());
  }

  std::vector<std::filesystem::path> Files(std::string_view extension) const {
    std::vector<std::filesystem::path> files;
    for (const auto& file : std::filesystem::directory_iterator(path_)) {
      if (file.path().extension() == extension) files.push_back(file.path());
    }
    return files;
  }

  void EvictPages(std::string_view extension = ".sst") const {
    for (const std::filesystem::path& file : Files(extension)) {
      const int descriptor = open(file.c_str(), O_RDONLY);
      EXPECT_EQ(posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED), 0);
      close(descriptor);
    }
  }

  static ptrdiff_t CountRings() {
    return std::ranges::count_if(
        std::filesystem::directory_iterator("/proc/self/fd"), [](const auto& link) {
          return std::filesystem::read_symlink(link) == "anon_inode:[io_uring]";
        });
  }

  static ptrdiff_t CountDescriptors() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  }

  std::vector<std::string_view> views() const { return {keys_.begin(), keys_.end()}; }

  const TempDirectory on_disk_;
  std::vector<std::string> keys_;
};

TEST_P(BatchReadTest, FindsBlocksOnTheDeviceInThePageCacheAndInTheBlockCache) {
  ASSERT_NO_FATAL_FAILURE(Load());
  EvictPages();
  EXPECT_OK(CheckMultiGet(*db_, model_, keys_, {.fill_cache = false}));
  EvictPages();
  for (size_t i = 0; i < keys_.size(); i += 50) ASSERT_OK(db_->Contains(keys_[i]));
  EXPECT_OK(CheckMultiGet(*db_, model_, keys_));
  EXPECT_OK(CheckMultiGet(*db_, model_, keys_, {.use_filters = false}));
  EXPECT_EQ(db_->MultiContains({}).value().size(), 0);
}

TEST_P(BatchReadTest, ReadsLargeValuesInSeveralLotsAndReportsADamagedOne) {
  ASSERT_OK(Reopen({.direct_reads = GetParam()}));
  for (uint64_t i = 0; i < 200; ++i) {
    const size_t size = i == 101 ? 5'000'000 : i % 40 == 1 ? 1'500'000 : 3000 + 7 * i;
    ASSERT_OK(Store(keys_.emplace_back(NumberedKey(i)),
                    i % 2 == 1 ? random_.Bytes(size) : std::string(size, static_cast<char>(i))));
    if (i == 150) {
      ASSERT_OK(db_->Flush());
    }
  }
  keys_.push_back(keys_.back());
  EvictPages(".blob");
  EXPECT_OK(CheckMultiGet(*db_, model_, keys_, {.fill_cache = false}));

  for (const std::filesystem::path& file : Files(".blob")) {
    std::fstream(file, std::ios::in | std::ios::out | std::ios::binary).seekp(10'000)
        << "not what was written";
  }
  EXPECT_TRUE(HasCode(db_->MultiGet(views()), Code::kDataLoss, ".blob"));
}

TEST_P(BatchReadTest, ThreadsShareOneDescriptorAndCloseLeavesNone) {
  const ptrdiff_t before = CountDescriptors();
  ASSERT_NO_FATAL_FAILURE(Load(/*max_open_files=*/1));
  EvictPages();
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread =
        std::jthread([&] { EXPECT_OK(CheckMultiGet(*db_, model_, keys_, {.fill_cache = false})); });
  }
  threads.clear();
  ASSERT_OK(db_->Close());
  EXPECT_EQ(CountRings(), 0);
  db_.reset();
  EXPECT_EQ(CountDescriptors(), before);
}

TEST_P(BatchReadTest, IteratorsShareOneRingAndOutliveIt) {
  ASSERT_OK(Reopen({.direct_reads = GetParam()}));
  for (uint64_t i = 0; i < 40; ++i) ASSERT_OK(Store(NumberedKey(i), random_.Bytes(5000)));
  ASSERT_OK(db_->Flush());
  std::vector<Iterator> scans;
  for (int i = 0; i < 5; ++i) scans.emplace_back(db_->NewIterator({.fill_cache = false}));
  const auto read_from = [&](uint64_t first) {
    for (Iterator& scan : scans) {
      scan.Seek(NumberedKey(first));
      for (uint64_t i = first; i < first + 20; ++i, scan.Next())
        ASSERT_EQ(scan.value(), model_[NumberedKey(i)]);
    }
  };
  read_from(0);
  EXPECT_LE(CountRings(), 1);
  ASSERT_OK(db_->Close());
  read_from(20);
  EXPECT_EQ(CountRings(), 0);
}

TEST_P(BatchReadTest, ACallbackMayReadABatchItself) {
  ASSERT_NO_FATAL_FAILURE(Load());
  size_t found = 0;
  const auto check = [&](size_t index, std::string_view value) {
    if (found++ % 500 == 0) {
      EXPECT_OK(CheckMultiGet(*db_, model_, keys_, {.fill_cache = false}));
    }
    EXPECT_TRUE(value == model_.at(keys_[index]));
  };
  EXPECT_OK(db_->MultiGet(views(), check, {.fill_cache = false}));
  EXPECT_GT(found, 1000);
}

TEST_P(BatchReadTest, ReportsADamagedBlockAndATableCutShort) {
  ASSERT_NO_FATAL_FAILURE(Load());
  const std::filesystem::path table = Files(".sst").front();
  std::fstream(table, std::ios::in | std::ios::out | std::ios::binary) << "not what was written";
  const auto error = [&] { return db_->MultiContains(views(), {.use_filters = false}).status(); };
  EXPECT_TRUE(HasCode(error(), Code::kDataLoss));
  EXPECT_NE(error().message().find("checksum"), std::string::npos) << error();
  std::filesystem::resize_file(table, 100);
  EXPECT_TRUE(HasCode(error(), Code::kDataLoss));
  EXPECT_NE(error().message().find("cut short"), std::string::npos) << error();
}

INSTANTIATE_TEST_SUITE_P(CachedAndDirect, BatchReadTest, testing::Bool());

}  // namespace
}  // namespace siftdb::test
