#include "util/cache/descriptor_cache.h"

#include <deque>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "tests/support/model_generator.h"
#include "tests/support/simulated_file_system.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

using namespace internal;

// Each file holds its own name.
class DescriptorCacheTest : public testing::Test {
 protected:
  static constexpr size_t kCapacity = 4;
  static constexpr size_t kFileCount = 30;

  void SetUp() override {
    ASSERT_OK(disk_.CreateDirectories("/files"));
    ASSERT_OK_AND_ASSIGN(directory_, disk_.OpenDirectory("/files"));
    for (size_t number = 0; number < kFileCount; ++number) {
      disk_.WriteFile(directory_->path() / NumberedKey(number), NumberedKey(number));
      files_.emplace_back(cache_, *directory_, NumberedKey(number), ReadMode::kCached);
    }
  }

  absl::Status Read(size_t number) {
    std::string buffer(100, '?');
    SIFTDB_ASSIGN_OR_RETURN(const size_t count, files_[number].ReadAt(0, buffer));
    EXPECT_EQ(buffer.substr(0, count), NumberedKey(number));
    return absl::OkStatus();
  }

  SimulatedFileSystem disk_;
  std::shared_ptr<Directory> directory_;
  DescriptorCache cache_{kCapacity};
  std::deque<CachedFile> files_;
};

TEST_F(DescriptorCacheTest, OpensOnDemandAndStaysInItsBound) {
  EXPECT_EQ(disk_.counts().open_files, 0);
  for (size_t read = 0; read < 2 * kFileCount; ++read) {
    ASSERT_OK(Read(read % kFileCount));
    ASSERT_LE(disk_.counts().open_files, kCapacity);
  }
  files_.clear();
  EXPECT_EQ(disk_.counts().open_files, 0);
}

TEST_F(DescriptorCacheTest, SeldomReopensAHotFile) {
  size_t opens = 0;
  disk_.Observe([&](const Io& io) {
    if (io.kind == IoKind::kOpen && io.path.filename() == NumberedKey(0)) ++opens;
  });
  for (size_t number = 1; number < kFileCount; ++number) {
    ASSERT_OK(Read(0));
    ASSERT_OK(Read(number));
  }
  // Closing them strictly in turn would reopen it on every round.
  EXPECT_LT(opens, kFileCount / kCapacity);
}

TEST_F(DescriptorCacheTest, GivesItsDescriptorsBackWhenTheProcessRunsOut) {
  for (size_t number = 0; number < kCapacity; ++number) ASSERT_OK(Read(number));
  disk_.SetFault(Fault{.error_number = EMFILE});
  EXPECT_OK(Read(kCapacity));
  EXPECT_EQ(disk_.counts().open_files, 1);
}

TEST_F(DescriptorCacheTest, ReportsAFailedOpenAndTriesAgainNextTime) {
  disk_.SetFault(Fault{});
  EXPECT_TRUE(HasCode(Read(0), absl::StatusCode::kInternal, NumberedKey(0)));
  EXPECT_OK(Read(0));
}

TEST_F(DescriptorCacheTest, AReadInProgressKeepsItsDescriptor) {
  disk_.Observe([&](const Io& io) {
    if (io.kind != IoKind::kRead) return;
    cache_.CloseAll();
    EXPECT_EQ(disk_.counts().open_files, 1);
  });
  EXPECT_OK(Read(0));
  EXPECT_EQ(disk_.counts().open_files, 0);
}

TEST_F(DescriptorCacheTest, PassesItsBoundByAtMostOneForEachThread) {
  constexpr size_t kThreads = 4;
  std::vector<std::jthread> threads(kThreads);
  for (uint64_t seed = 0; seed < kThreads; ++seed) {
    threads[seed] = std::jthread([this, seed] {
      ModelGenerator random(seed);
      for (int read = 0; read < 1000; ++read) ASSERT_OK(Read(random.Below(2 * kCapacity)));
    });
  }
  threads.clear();
  EXPECT_LE(disk_.counts().peak_open_files, kCapacity + kThreads);
}

}  // namespace
}  // namespace siftdb::test
