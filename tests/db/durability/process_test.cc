// Readers and checkpoints on real files, among real processes.

#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <utility>

#include "tests/db/api/fixtures.h"
#include "tests/soak/child_process.h"
#include "tests/soak/follower_check.h"
#include "tests/soak/ledger.h"
#include "tests/soak/shared.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

namespace fs = std::filesystem;

class RealReaderTest : public testing::Test {
 protected:
  // Makes `name` a copy of a database that has `batches`, some of them only in its log.
  absl::Status BuildAndCopy(const std::string& name, uint64_t batches) {
    const Trial trial = {.path = root_ / "building"};
    SIFTDB_ASSIGN_OR_RETURN(const auto db, CreateLedgerDatabase(trial));
    for (uint64_t batch = 2; batch <= batches; ++batch) {
      if (batch == batches) SIFTDB_RETURN_IF_ERROR(db->Flush());
      SIFTDB_RETURN_IF_ERROR(WriteLedgerBatch(*db, trial, batch));
    }
    SIFTDB_RETURN_IF_ERROR(db->Close());
    fs::copy(trial.path, root_ / name);
    return DB::Destroy(trial.path);
  }

  // Atomically.
  void PointLinkAt(const std::string& name) {
    fs::create_directory_symlink(name, root_ / "next");
    fs::rename(root_ / "next", path_);
  }

  static absl::StatusOr<uint64_t> BatchesIn(DB& db) {
    Ledger ledger(Trial().seed);
    SIFTDB_RETURN_IF_ERROR(ledger.Follow(db, 1));
    return ledger.batches();
  }

  absl::StatusOr<std::unique_ptr<DB>> OpenReader() const {
    return DB::Open(path_, {.read_only = true, .block_cache_size = 0});
  }

  const TempDirectory directory_ = QuickTempDirectory();
  const fs::path root_ = directory_.path();
  const fs::path path_ = root_ / "db";
};

TEST_F(RealReaderTest, TwoHundredOpensBesideAWriter) {
  EXPECT_OK(CheckReadersBesideAWriter({.path = path_, .rounds = 200}));
}

TEST_F(RealReaderTest, CheckpointsBesideAWriter) {
  EXPECT_OK(CheckCheckpointsBesideAWriter({.path = path_, .rounds = 20}));
}

TEST(DiskReserveTest, KeepsToTheLimitOnAFilesSize) {
  const TempDirectory directory = QuickTempDirectory();
  ChildProcess writer([&] {
    const rlimit limit{50'001, 50'001};
    if (setrlimit(RLIMIT_FSIZE, &limit) != 0) return absl::InternalError("cannot set the limit");
    SIFTDB_ASSIGN_OR_RETURN(const auto db, DB::Open(directory.path()));
    SIFTDB_RETURN_IF_ERROR(db->Put("key", "value"));
    return db->Close();
  });
  EXPECT_OK(writer.Wait());
}

TEST_F(RealReaderTest, NeedsNoPermissionToWrite) {
  ASSERT_OK(BuildAndCopy("db", 10));
  constexpr auto kToRead = fs::perms{0555};
  for (const fs::path& file : fs::directory_iterator(path_)) fs::permissions(file, kToRead);
  fs::permissions(path_, kToRead);
  fs::permissions(root_, kToRead);
  const Shared<std::atomic<bool>> restrained;
  ChildProcess reader([&] {
    // Permissions do not hold root back.
    constexpr uid_t kNobody = 65534;
    if (geteuid() == 0 && setuid(kNobody) != 0) return absl::OkStatus();
    *restrained = absl::IsPermissionDenied(DB::Open(path_).status());
    SIFTDB_ASSIGN_OR_RETURN(const auto db, OpenReader());
    SIFTDB_RETURN_IF_ERROR(db->Refresh());
    SIFTDB_RETURN_IF_ERROR(Ledger(Trial().seed).Follow(*db, 10));
    return db->Close();
  });
  const absl::Status status = reader.Wait();
  for (const fs::path& path : {root_, path_}) fs::permissions(path, fs::perms::owner_all);
  if (!*restrained) GTEST_SKIP() << "cannot give up the right to write here";
  EXPECT_OK(status);
}

TEST_F(RealReaderTest, KeepsItsDatabaseWhenAnotherIsRenamedIn) {
  ASSERT_OK(BuildAndCopy("db", 10));
  ASSERT_OK(BuildAndCopy("new", 20));
  ASSERT_OK_AND_ASSIGN(const auto old_reader, OpenReader());
  fs::rename(path_, root_ / "old");
  fs::rename(root_ / "new", path_);
  ASSERT_OK(old_reader->Refresh());
  EXPECT_EQ(BatchesIn(*old_reader).value(), 10);
  EXPECT_EQ(BatchesIn(*OpenReader().value()).value(), 20);

  ASSERT_OK(DB::Destroy(root_ / "old"));
  EXPECT_FALSE(old_reader->Refresh().ok());
  EXPECT_EQ(BatchesIn(*old_reader).value(), 10);
}

TEST_F(RealReaderTest, OpensOneWholeDatabaseWhileALinkIsSwapped) {
  ASSERT_OK(BuildAndCopy("10", 10));
  ASSERT_OK(BuildAndCopy("20", 20));
  PointLinkAt("10");
  const ChildProcess swapper([&]() -> absl::Status {
    for (bool newer = true;; newer = !newer) PointLinkAt(newer ? "20" : "10");
  });
  uint64_t last = 10;
  for (int swaps = 0; swaps < 20;) {
    ASSERT_OK_AND_ASSIGN(const auto reader, OpenReader());
    ASSERT_OK_AND_ASSIGN(const uint64_t batches, BatchesIn(*reader));
    ASSERT_OK(reader->Refresh());
    ASSERT_EQ(BatchesIn(*reader).value(), batches);
    swaps += std::exchange(last, batches) != batches ? 1 : 0;
  }
}

}  // namespace
}  // namespace siftdb::test
