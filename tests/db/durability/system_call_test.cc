// What the real file system asks of the kernel, which the simulated one cannot show. This program
// defines the calls itself, to watch them and to answer as poorer file systems do.

#include <fcntl.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "siftdb/db.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_directory.h"
#include "util/fs/file_system.h"

namespace siftdb::test {
namespace {

namespace fs = std::filesystem;

struct Kernel {
  std::vector<fs::path> synced;  // as each was named at the time
  int rename_flags_error = 0;
  int link_error = 0;
  bool is_cold = false;
  int advised_reads = 0;
  std::function<void()> before_next_lock;
};

Kernel kernel;
std::mutex synced_mutex;

int NoteSync(int descriptor) {
  const std::lock_guard lock(synced_mutex);
  kernel.synced.push_back(fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor)));
  return 0;
}

int Refuse(int error_number) {
  errno = error_number;
  return -1;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

int fsync(int descriptor) { return NoteSync(descriptor); }
int fdatasync(int descriptor) { return NoteSync(descriptor); }

int renameat2(int from_directory, const char* from, int to_directory, const char* to,
              unsigned flags) noexcept {
  if (kernel.rename_flags_error != 0) return Refuse(kernel.rename_flags_error);
  return static_cast<int>(syscall(SYS_renameat2, from_directory, from, to_directory, to, flags));
}

int linkat(int from_directory, const char* from, int to_directory, const char* to,
           int flags) noexcept {
  if (kernel.link_error != 0) return Refuse(kernel.link_error);
  return static_cast<int>(syscall(SYS_linkat, from_directory, from, to_directory, to, flags));
}

ssize_t preadv2(int descriptor, const iovec* pieces, int count, off_t offset, int /*flags*/) {
  return kernel.is_cold ? Refuse(EAGAIN) : preadv(descriptor, pieces, count, offset);
}

int posix_fadvise(int /*descriptor*/, off_t /*offset*/, off_t /*size*/, int /*advice*/) noexcept {
  ++kernel.advised_reads;
  return 0;
}

int flock(int descriptor, int operation) noexcept {
  if (kernel.before_next_lock) std::exchange(kernel.before_next_lock, nullptr)();
  return static_cast<int>(syscall(SYS_flock, descriptor, operation));
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

namespace {

class SystemCallTest : public testing::Test {
 protected:
  void SetUp() override { kernel = {}; }

  const TempDirectory temp_;
  const fs::path root_ = fs::canonical(temp_.path());
  const std::shared_ptr<internal::Directory> directory_ =
      internal::PosixFileSystem().OpenDirectory(root_).value();
};

TEST_F(SystemCallTest, CreationSyncsEveryParentWhoeverMadeIt) {
  fs::create_directories(root_ / "old" / "db");
  for (const fs::path& parent : {root_ / "new", root_ / "old"}) {
    kernel = {};
    ASSERT_OK(DB::Open(parent / "db"));
    EXPECT_THAT(kernel.synced, testing::IsSupersetOf({root_, parent, parent / "db"}));
  }
}

TEST_F(SystemCallTest, ATableIsSyncedBeforeItHasItsNameAndItsDirectoryAfter) {
  const fs::path path = root_ / "table.sst";
  ASSERT_OK_AND_ASSIGN(TableWriter writer, TableWriter::Create(path));
  ASSERT_OK(writer.Put("key", "value"));
  EXPECT_FALSE(fs::exists(path));
  kernel = {};
  ASSERT_OK(writer.Finish());
  EXPECT_THAT(kernel.synced, testing::ElementsAre(testing::Ne(path), root_));
}

TEST_F(SystemCallTest, ACheckpointLinksOrElseCopies) {
  ASSERT_OK_AND_ASSIGN(const auto db, DB::Open(root_ / "db"));
  ASSERT_OK(db->Put("key", "value"));
  ASSERT_OK(db->Flush());
  for (const int error : {0, EXDEV, EPERM, EMLINK}) {
    kernel.link_error = error;
    const fs::path path = root_ / std::to_string(error);
    ASSERT_OK(db->Checkpoint(path));
    for (const fs::path& file : fs::directory_iterator(path)) {
      EXPECT_EQ(fs::hard_link_count(file), file.extension() == ".sst" && error == 0 ? 2 : 1);
    }
    EXPECT_EQ(DB::Open(path).value()->Get("key").value(), "value");
  }
}

TEST_F(SystemCallTest, RenameToNewReplacesNothingWithoutTheKernelsHelp) {
  kernel.rename_flags_error = EINVAL;
  for (const int link_error : {0, EPERM}) {
    kernel.link_error = link_error;
    std::ofstream(root_ / "file") << "text";
    std::ofstream(root_ / "taken") << "";
    for (const char* name : {"directory", "empty"}) fs::create_directory(root_ / name);

    for (const std::string from : {"file", "directory"}) {
      for (const char* to : {"taken", "empty"}) {
        EXPECT_TRUE(HasCode(directory_->RenameToNew(from, to), absl::StatusCode::kAlreadyExists));
      }
      EXPECT_OK(directory_->RenameToNew(from, "free"));
      EXPECT_FALSE(fs::exists(root_ / from));
      EXPECT_TRUE(fs::remove(root_ / "free"));
    }
    EXPECT_EQ(fs::file_size(root_ / "taken"), 0);
  }
}

TEST_F(SystemCallTest, ASmallSyncedCommitNeedsNoValueFile) {
  ASSERT_OK_AND_ASSIGN(const auto db, DB::Open(root_ / "db"));
  const auto makes_value_file = [&](size_t value_bytes) {
    WriteBatch batch;
    for (const char* name : {"a", "b", "c"})
      batch.In(db->OpenFamily(name).value()).Put("key", std::string(value_bytes, 'v'));
    EXPECT_OK(db->Write(batch, {.sync = true}));
    return std::ranges::any_of(fs::directory_iterator(root_ / "db"),
                               [](const auto& file) { return file.path().extension() == ".blob"; });
  };
  for (const char* name : {"a", "b", "c"}) ASSERT_OK(db->CreateFamily(name));
  EXPECT_FALSE(makes_value_file(50'000));
  ASSERT_OK(db->Put("small", "", {.sync = true}));
  EXPECT_TRUE(makes_value_file(70'000));
}

TEST_F(SystemCallTest, NorDoFewValuesBetweenSyncsOnceThatIsTheHabit) {
  ASSERT_OK_AND_ASSIGN(const auto db, DB::Open(root_ / "db"));
  const auto bytes_logged_for = [&](int values) {
    const uint64_t before = db->GetStats().log_bytes_written;
    for (int i = 0; i < values; ++i) EXPECT_OK(db->Put("key", std::string(10'000, 'v')));
    EXPECT_OK(db->SyncLog());
    return db->GetStats().log_bytes_written - before;
  };
  EXPECT_LT(bytes_logged_for(5), 10'000);
  EXPECT_GT(bytes_logged_for(5), 50'000);
  EXPECT_LT(bytes_logged_for(200), 300'000);
  EXPECT_LT(bytes_logged_for(5), 10'000);
}

TEST_F(SystemCallTest, AScanReadsLargeValuesAheadOnlyIfItWantsThemAndTheyAreNotInMemory) {
  ASSERT_OK_AND_ASSIGN(const auto db, DB::Open(root_ / "db"));
  Family ordered = db->CreateFamily("ordered").value();
  for (char key = '0'; key <= 'z'; ++key) {
    ASSERT_OK(db->Put({&key, 1}, std::string(5000, '?')));  // so that no two live ones lie together
    ASSERT_OK(db->Put({&key, 1}, std::string(5000, key)));
    ASSERT_OK(ordered.Put({&key, 1}, std::string(5000, key)));
  }
  KeySpace* space = db.get();
  ReadOptions options = {.fill_cache = false};
  const auto count_advice = [&](bool is_cold, bool is_forward, bool wants_values) {
    kernel.is_cold = is_cold;
    kernel.advised_reads = 0;
    Iterator it = space->NewIterator(options);
    for (is_forward ? it.SeekToFirst() : it.SeekToLast(); it.Valid();
         is_forward ? it.Next() : it.Prev())
      EXPECT_TRUE(!wants_values || it.value() == std::string(5000, it.key()[0]));
    return kernel.advised_reads;
  };
  for (const bool is_forward : {true, false}) {
    EXPECT_THAT(count_advice(true, is_forward, true),
                testing::AllOf(testing::Gt(70), testing::Lt(85)));
    EXPECT_EQ(count_advice(true, is_forward, false), 0);
    EXPECT_EQ(count_advice(false, is_forward, true), 0);
  }

  space = &ordered;
  for (const bool is_forward : {true, false})
    EXPECT_THAT(count_advice(true, is_forward, true),
                testing::AllOf(testing::Gt(0), testing::Lt(15)));

  space = db.get();
  options.fill_cache = true;
  for (int scan = 0; scan < 2; ++scan) EXPECT_GT(count_advice(true, true, true), 60);
  EXPECT_LT(count_advice(true, true, true), 10) << "by now they are in the cache";
}

TEST_F(SystemCallTest, ABatchAsksForAllItsColdLargeValuesBeforeItWaitsForOne) {
  ASSERT_OK_AND_ASSIGN(const auto db, DB::Open(root_ / "db"));
  const std::vector<std::string_view> keys = {"a", "b", "c", "d", "e"};
  for (const std::string_view key : keys) {
    ASSERT_OK(db->Put("between", std::string(5000, '?')));
    ASSERT_OK(db->Put(key, std::string(5000, key[0])));
  }
  ASSERT_OK(db->Flush());
  const auto advice_at_each_value = [&](bool is_cold, bool fill_cache) {
    kernel.is_cold = is_cold;
    kernel.advised_reads = 0;
    std::vector<int> counts;
    const auto found = [&](size_t index, std::string_view value) {
      EXPECT_TRUE(value == std::string(5000, keys[index][0]));
      counts.push_back(kernel.advised_reads);
    };
    EXPECT_OK(db->MultiGet(keys, found, {.fill_cache = fill_cache}));
    return counts;
  };
  EXPECT_EQ(advice_at_each_value(false, false), std::vector(5, 0));
  // One for the look at the page cache, and one for each value.
  EXPECT_EQ(advice_at_each_value(true, true), std::vector(5, 6));
  // The block cache has them now.
  EXPECT_EQ(advice_at_each_value(true, true), std::vector(5, 0));
}

TEST_F(SystemCallTest, ALockOnAFileThatHasLostItsNameIsTakenAgain) {
  kernel.before_next_lock = [&] { fs::remove(root_ / "lock"); };
  ASSERT_OK_AND_ASSIGN(auto lock, directory_->Lock("lock"));
  EXPECT_TRUE(HasCode(directory_->Lock("lock"), absl::StatusCode::kUnavailable));
  lock.reset();

  kernel.before_next_lock = [&] {
    fs::remove(root_ / "lock");
    lock = directory_->Lock("lock").value();
  };
  EXPECT_TRUE(HasCode(directory_->Lock("lock"), absl::StatusCode::kUnavailable));
}

}  // namespace
}  // namespace siftdb::test
