// Reading tables on several threads changes nothing about what `Open` finds or reports.

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "db/api/open.h"
#include "tests/db/durability/database.h"
#include "tests/support/model_generator.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

class OpeningTest : public testing::TestWithParam</*read_only=*/bool> {
 protected:
  void SetUp() override {
    ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files_));
    ModelGenerator random(1);
    for (int i = 0; i < 1000; ++i)
      ASSERT_OK(db->Put(NumberedKey(i), contents_[NumberedKey(i)] = random.Bytes(1000)));
    ASSERT_OK(db->Compact());
    tables_ = FilesEndingIn(files_, ".sst");
    ASSERT_GE(tables_.size(), 16);
    filter_bytes_ = db->GetStats().filter_bytes;
  }

  absl::StatusOr<std::unique_ptr<DB>> Open(SimulatedFileSystem& files, int threads = 4) {
    internal::Environment environment = EnvironmentOn(files);
    environment.opening_threads = threads;
    return internal::OpenDatabase(
        kDatabasePath,
        {.read_only = GetParam(),
         .on_event = [this](const Event& event) { errors_ += event.error.ok() ? 0 : 1; }},
        environment);
  }

  SimulatedFileSystem files_;
  Contents contents_;
  std::vector<std::filesystem::path> tables_;
  uint64_t filter_bytes_ = 0;
  int errors_ = 0;
};

TEST_P(OpeningTest, ReadsTablesSideBySideAndEachOnce) {
  const auto reads_with = [&](int threads) {
    SimulatedFileSystem files = files_.AfterKill();
    std::mutex mutex;
    std::condition_variable has_come;
    std::set<std::thread::id> readers;
    const auto have_all_come = [&] { return std::ssize(readers) >= threads; };
    files.Observe([&](const Io& io) {
      if (io.path.extension() != ".sst") return;
      std::unique_lock lock(mutex);
      readers.insert(std::this_thread::get_id());
      has_come.notify_all();
      has_come.wait(lock, have_all_come);
    });
    const auto db = Open(files, threads).value();
    files.Observe(nullptr);
    const uint64_t reads = files.counts().reads;
    EXPECT_EQ(db->GetStats().filter_bytes, filter_bytes_);
    EXPECT_TRUE(Holds(ReadAll(*db), contents_));
    return reads;
  };
  EXPECT_EQ(reads_with(4), reads_with(1));
}

TEST_P(OpeningTest, NamesTheFirstOfSeveralDamagedTables) {
  for (size_t i = 5; i < tables_.size(); ++i) files_.WriteFile(tables_[i], "damaged");
  EXPECT_TRUE(HasCode(Open(files_), absl::StatusCode::kDataLoss, tables_[5]));
}

TEST_P(OpeningTest, ReportsEachDamagedFilterOnce) {
  for (const std::filesystem::path& path : {tables_[2], tables_[9]}) {
    const uint64_t offset = OpenTable(files_, path)->file().footer().filter.offset;
    files_.WriteFile(path, WithFlippedBit(files_.ReadFile(path), offset));
  }
  ASSERT_OK_AND_ASSIGN(const auto db, Open(files_));
  EXPECT_EQ(errors_, 2);
  EXPECT_TRUE(Holds(ReadAll(*db), contents_));
}

// As when the threads between them need more descriptors than the process has left.
TEST_P(OpeningTest, TriesAgainAloneWhatHasFailedOnce) {
  const auto is_table_read = [](const Io& io) {
    return io.kind == IoKind::kRead && io.path.extension() == ".sst";
  };
  // The footer, the properties, the index and the filter.
  for (uint64_t skip = 0; skip < 4 * tables_.size(); skip += 7) {
    SimulatedFileSystem files = files_.AfterKill();
    files.SetFault(Fault{.matches = is_table_read, .skip = skip});
    ASSERT_OK_AND_ASSIGN(const auto db, Open(files));
    EXPECT_EQ(files.counts().faults, 1);
    EXPECT_EQ(db->GetStats().filter_bytes, filter_bytes_);
  }
  files_.SetFault(Fault{.matches = is_table_read, .skip = 20, .persistent = true});
  EXPECT_TRUE(HasCode(Open(files_), absl::StatusCode::kInternal, ".sst"));
}

INSTANTIATE_TEST_SUITE_P(WritableAndReadOnly, OpeningTest, testing::Bool());

}  // namespace
}  // namespace siftdb::test
