// A database that has filled its disk can be made smaller, and then takes writes again.

#include <thread>

#include "absl/strings/str_cat.h"
#include "db/api/open.h"
#include "db/compaction/tier_picker.h"
#include "db/files/disk_reserve.h"
#include "tests/db/durability/crash_check.h"
#include "tests/db/durability/scripts.h"
#include "tests/db/durability/workload.h"
#include "tests/support/holding_executor.h"

namespace siftdb::test {
namespace {

constexpr auto kDiskIsFull = absl::StatusCode::kResourceExhausted;

// The family "a" is large and can go. What "b" has in memory needs more room than the reserve.
constexpr char kTwoFamilies[] = "reserve open create@a create@b put ";

// Returns the disk's size.
uint64_t FillTheDisk(Workload& workload) {
  const uint64_t capacity_bytes = workload.files().UsedBytes();
  workload.files().SetCapacity(capacity_bytes);
  EXPECT_TRUE(HasCode(workload.db()->Put("refused", std::string(10'000, 'x')), kDiskIsFull));
  return capacity_bytes;
}

absl::StatusOr<std::unique_ptr<DB>> OpenWithReserve(SimulatedFileSystem& files,
                                                    uint64_t reserve_bytes = kReserveBytes,
                                                    const Options& options = kWritable) {
  internal::Environment environment = EnvironmentOn(files);
  environment.disk_reserve_bytes = reserve_bytes;
  return internal::OpenDatabase(kDatabasePath, options, environment);
}

// On the same disk, the next process either takes writes, or has "a" to delete and can.
void ExpectAWayOnAfterAKill(Workload& workload, uint64_t capacity_bytes) {
  SimulatedFileSystem image = workload.files().AfterKill();
  image.SetCapacity(capacity_bytes);
  ASSERT_OK_AND_ASSIGN(const auto db, OpenWithReserve(image));
  ASSERT_OK_AND_ASSIGN(const Contents shown, ReadAll(*db));
  ASSERT_TRUE(workload.history().Allows(shown, Crash::kKill));
  if (shown.contains(FullKey("a", "key.0"))) {
    ASSERT_OK(db->DropFamily("a"));
  }
  EXPECT_OK(db->Put("key", "value", {.sync = true}));
}

struct WayOut {
  std::string_view name;
  std::string_view before;  // the disk fills
  std::string_view after;
};

std::ostream& operator<<(std::ostream& out, const WayOut& way) { return out << way.name; }

class FreeingSpaceTest : public testing::TestWithParam<WayOut> {
 protected:
  static std::string Setting() { return kTwoFamilies + std::string(GetParam().before); }

  void CrashAtEveryIo(bool reopens) {
    Workload workload(Setting());
    ASSERT_OK(workload.Run());
    const uint64_t capacity_bytes = FillTheDisk(workload);
    workload.Observe([&](const Io& io) {
      if (!IsChange(io) || HasFailure()) return;
      SCOPED_TRACE(testing::Message() << "in " << workload.verb() << ", just before: " << io);
      EXPECT_TRUE(crashes_.Survives(workload.files(), workload.history()));
      ExpectAWayOnAfterAKill(workload, capacity_bytes);
    });
    if (reopens) {
      const bool has_deleted = !workload.history().contents().contains(FullKey("a", "key.0"));
      ASSERT_TRUE(HasCode(workload.Reopen(), has_deleted ? absl::StatusCode::kOk : kDiskIsFull));
    }
    ASSERT_OK(workload.Run(GetParam().after));
    EXPECT_LT(workload.files().UsedBytes(), capacity_bytes - kMinWriteBufferBytes / 2);
    ASSERT_OK(workload.Run("span!"));
    workload.Observe(nullptr);
    EXPECT_TRUE(Holds(ReadAll(*workload.db()), workload.history().contents()));
    EXPECT_TRUE(crashes_.Survives(workload.files(), workload.history()));
    ReportCount("recoveries", crashes_.recoveries());
  }

  CrashCheck crashes_;
};

TEST_P(FreeingSpaceTest, CrashAtEveryIo) { CrashAtEveryIo(/*reopens=*/false); }

TEST_P(FreeingSpaceTest, CrashAtEveryIoAfterReopening) { CrashAtEveryIo(/*reopens=*/true); }

TEST_P(FreeingSpaceTest, EachChangeFailsOnce) {
  const uint64_t stride = Stride(3);
  uint64_t skip = 0;
  for (; !HasFailure(); skip += stride) {
    SCOPED_TRACE(testing::Message() << "change " << skip << " failed");
    Workload workload(Setting());
    ASSERT_OK(workload.Run());
    FillTheDisk(workload);
    uint64_t changes = 0;
    workload.files().SetFault(
        Fault{.matches = [&](const Io& io) { return IsChange(io) && changes++ == skip; }});
    workload.Run(GetParam().after).IgnoreError();
    workload.files().SetFault(std::nullopt);
    if (changes <= skip) break;
    ASSERT_TRUE(crashes_.Survives(workload.files(), workload.history()));
    workload.files().SetCapacity(std::nullopt);
    ASSERT_OK(workload.Resume());
    SimulatedFileSystem image = workload.files().SyncedOnly();
    EXPECT_TRUE(Holds(OpenAndReadAll(image, kReadOnly), workload.history().contents()));
  }
  ReportCount("faults", skip / stride);
}

INSTANTIATE_TEST_SUITE_P(
    , FreeingSpaceTest,
    testing::Values(WayOut{"DropFamily", "fill@a flush pile@b", "drop@a"},
                    WayOut{"DeleteRange", "fill@a flush put@a pile@b", "clear@a!"},
                    WayOut{"Batch", "fill@a flush cut@a pile@b put", "purge@a!"},
                    WayOut{"DeleteRangeJustBefore", "fill@a flush pile@b clear@a", "age"},
                    WayOut{"Expiry", "fleeting@a flush pile@b", "age"}),
    testing::PrintToStringParamName());

TEST(FullDiskTest, ABatchThatDoesMoreThanDeleteRangesIsRefusedWhole) {
  Workload workload(absl::StrCat(kTwoFamilies, "fill@a flush pile@b"));
  ASSERT_OK(workload.Run());
  FillTheDisk(workload);
  EXPECT_TRUE(HasCode(workload.Run("cut@a"), kDiskIsFull));
  EXPECT_TRUE(Holds(ReadAll(*workload.db()), workload.history().contents()));
}

TEST(FullDiskTest, DeletionsThatFreeNothingDoNotUseUpTheReserve) {
  Workload workload(absl::StrCat(kTwoFamilies, "fill@a flush pile@b"));
  ASSERT_OK(workload.Run());
  FillTheDisk(workload);
  for (int i = 0; i < 20; ++i) {
    ASSERT_OK(workload.db()->DeleteRange(absl::StrCat("x", i), absl::StrCat("x", i, "~")));
    ASSERT_TRUE(HasCode(workload.db()->Resume(), kDiskIsFull));
  }
  EXPECT_OK(workload.Run("drop@a put!"));
}

TEST(FullDiskTest, NoDeletionNeedsRoomToRewriteTheStoredRangeTombstones) {
  SimulatedFileSystem files;
  ASSERT_OK_AND_ASSIGN(const auto db, OpenWithReserve(files, 4 * kReserveBytes));
  ASSERT_OK_AND_ASSIGN(Family family, db->CreateFamily("f", {.write_buffer_size = 8 << 20}));
  ModelGenerator random(1);
  for (const char* start : {"a", "b"}) {
    for (int i = 0; i < 3000; ++i) ASSERT_OK(family.Put(start + NumberedKey(i), random.Bytes(200)));
    ASSERT_OK(db->Flush());
  }
  for (int i = 0; i < 120; ++i) {
    const std::string key = (i % 2 == 0 ? "a" : "b") + NumberedKey(i);
    ASSERT_OK(family.DeleteRange(key, key + random.Bytes(1500)));
  }
  ASSERT_OK(db->Flush());
  for (int i = 0; i < 80; ++i) ASSERT_OK(family.Put("c" + NumberedKey(i), random.Bytes(1000)));
  files.SetCapacity(files.UsedBytes());
  ASSERT_TRUE(HasCode(db->Put("refused", random.Bytes(1000)), kDiskIsFull));

  // Enough to be joined with the stored ones, of which the wide one then spends half.
  for (int i = 200; i < 240; ++i)
    ASSERT_OK(family.DeleteRange("b" + NumberedKey(i), "b" + NumberedKey(i + 1)));
  ASSERT_OK(family.DeleteRange("a", "b"));
  ASSERT_OK(db->Put("key", "value"));
  ASSERT_OK(db->Close());
  ASSERT_OK_AND_ASSIGN(const Contents shown, OpenAndReadAll(files, kReadOnly));
  // The family itself is listed too.
  EXPECT_EQ(shown.size(), 3000 - 60 - 40 + 80 + 2);
}

TEST(FullDiskTest, ResumingForgetsRangesThatHideNothingThoughTheMemtableIsEmpty) {
  SimulatedFileSystem files;
  ASSERT_OK_AND_ASSIGN(const auto db, OpenWithReserve(files));
  ASSERT_OK_AND_ASSIGN(Family idle, db->CreateFamily("idle"));
  ASSERT_OK(db->Put("key", ModelGenerator(1).Bytes(1900)));
  files.SetCapacity(files.UsedBytes());
  ASSERT_TRUE(HasCode(db->Put("refused", std::string(10'000, 'x')), kDiskIsFull));
  ASSERT_OK(idle.DeleteRange("a", "b"));
  files.SetCapacity(std::nullopt);
  ASSERT_OK(db->Resume());
  EXPECT_EQ(idle.GetStats().range_deletions, 0);
}

constexpr uint64_t kUsualReserveBytes = 256 << 10;

class SpentReserveTest : public testing::Test {
 protected:
  static constexpr int kKeys = 8000;
  enum class Home { kTable, kMemtable };

  void FillWithKeysIn(Home home, int tiny_families = 0, const std::string& their_value = "value") {
    db_.reset();
    files_.emplace().SetCapacity(uint64_t{1} << 30);  // a roomier disk gets a smaller reserve
    ASSERT_OK_AND_ASSIGN(db_, OpenWithReserve(*files_, kUsualReserveBytes, {}));
    for (int i = 0; i < tiny_families; ++i) {
      ASSERT_OK_AND_ASSIGN(Family family,
                           db_->CreateFamily(absl::StrCat(i), {.large_value_size = 1 << 20}));
      ASSERT_OK(tiny_.emplace_back(std::move(family)).Put("key", their_value));
    }
    for (int i = 0; i < kKeys; ++i) ASSERT_OK(db_->Put(NumberedKey(i), random_.Bytes(150)));
    if (home == Home::kTable) {
      ASSERT_OK(db_->Flush());
      for (int i = 0; i < 300; ++i) ASSERT_OK(db_->Put("z" + NumberedKey(i), random_.Bytes(1000)));
    }
    files_->SetCapacity(capacity_bytes_ = files_->UsedBytes());
    absl::Status status;
    while (status.ok()) status = db_->Put(NumberedKey(0), random_.Bytes(1000));
    ASSERT_TRUE(HasCode(status, kDiskIsFull));
  }

  // Long, so that few fill the reserve.
  std::string EndAfter(int key) { return NumberedKey(key) + random_.Bytes(100); }

  // Each range has one key, or else starts at the first.
  void DeleteUntilRefused(int ranges_at_once, bool are_wide = false) {
    absl::Status status;
    int key = kKeys / 2;
    while (status.ok()) {
      WriteBatch batch;
      for (int i = 0; i < ranges_at_once; ++i, ++key)
        batch.DeleteRange(NumberedKey(are_wide ? 0 : key), EndAfter(key));
      status = db_->Write(batch);
    }
    EXPECT_TRUE(HasCode(status, kDiskIsFull, "whole table"));
    EXPECT_GT(key - ranges_at_once, kKeys / 2 + 1000);
  }

  void ExpectAWayOn() {
    SimulatedFileSystem image = files_->AfterKill();
    image.SetCapacity(capacity_bytes_);
    ASSERT_OK_AND_ASSIGN(const auto reopened, OpenWithReserve(image, kUsualReserveBytes, {}));
    for (DB* db : {db_.get(), reopened.get()}) {
      ASSERT_OK(db->DeleteRange(NumberedKey(0), NumberedKey(kKeys)));
      EXPECT_OK(db->Put("key", "value", {.sync = true}));
    }
  }

  ModelGenerator random_{1};
  std::optional<SimulatedFileSystem> files_;
  uint64_t capacity_bytes_ = 0;
  std::unique_ptr<DB> db_;
  std::vector<Family> tiny_;
};

TEST_F(SpentReserveTest, DeletionsThatFreeNothingLeaveRoomForOneThatDoes) {
  for (const Home home : {Home::kTable, Home::kMemtable}) {
    for (const auto& [at_once, are_wide] : {std::pair(30, false), {1200, false}, {30, true}}) {
      SCOPED_TRACE(testing::Message()
                   << (home == Home::kTable) << ", " << at_once << ", " << are_wide);
      ASSERT_NO_FATAL_FAILURE(FillWithKeysIn(home));
      DeleteUntilRefused(at_once, are_wide);
      ExpectAWayOn();
    }
  }
}

TEST_F(SpentReserveTest, SoDoDeletionsOfTinyMemtables) {
  ASSERT_NO_FATAL_FAILURE(FillWithKeysIn(Home::kTable, /*tiny_families=*/15));
  DeleteUntilRefused(30);
  size_t accepted = 0;
  for (const size_t end_bytes : {4000, 300}) {
    for (Family& family : tiny_)
      accepted += family.DeleteRange("", "z" + random_.Bytes(end_bytes)).ok() ? 1 : 0;
  }
  EXPECT_GT(accepted, 0);
  EXPECT_TRUE(HasCode(db_->Resume(), kDiskIsFull));
  ExpectAWayOn();
}

TEST_F(SpentReserveTest, SoDoDeletionsOfTablesThatASnapshotKeeps) {
  ASSERT_NO_FATAL_FAILURE(FillWithKeysIn(Home::kTable, /*tiny_families=*/15, random_.Bytes(8000)));
  std::optional<Snapshot> snapshot = db_->GetSnapshot();
  DeleteUntilRefused(30);
  absl::Status status;
  for (const size_t end_bytes : {7000, 2000, 500, 1}) {
    for (Family& family : tiny_)
      status.Update(family.DeleteRange("", "z" + random_.Bytes(end_bytes)));
  }
  EXPECT_TRUE(HasCode(status, kDiskIsFull, "snapshot"));
  snapshot.reset();
  ExpectAWayOn();
}

TEST_F(SpentReserveTest, TheManifestsEditsDoNotTakeTheRoom) {
  ASSERT_NO_FATAL_FAILURE(FillWithKeysIn(Home::kTable));
  for (int key = 0; key < 850; ++key) ASSERT_OK(db_->DeleteRange(NumberedKey(key), EndAfter(key)));
}

uint64_t ReservedBytes(SimulatedFileSystem& files) {
  return files.ReadFile(FilesEndingIn(files, ".reserve").at(0)).size();
}

TEST(FullDiskTest, TheReserveFollowsTheSizeOfTheDatabase) {
  SimulatedFileSystem files;
  ASSERT_OK(files.CreateDirectories(kDatabasePath));
  ASSERT_OK_AND_ASSIGN(const auto directory, files.OpenDirectory(kDatabasePath));
  internal::DiskReserve reserve(*directory, {}, kUsualReserveBytes);
  for (const auto& [stored_mib, reserved_kib] :
       {std::pair<uint64_t, uint64_t>(0, 32), {20, 64}, {64, 256}, {10'000, 256}}) {
    ASSERT_OK(reserve.Hold(100, stored_mib << 20));
    EXPECT_EQ(ReservedBytes(files), (reserved_kib << 10) + 300);
  }
}

TEST(FullDiskTest, ASmallReserveGetsOutOfASuddenlyFullDiskAndThenGrows) {
  SimulatedFileSystem files;
  const auto executor = std::make_shared<HoldingExecutor>();
  internal::Environment environment = EnvironmentOn(files, executor);
  environment.disk_reserve_bytes = kUsualReserveBytes;
  ASSERT_OK_AND_ASSIGN(const auto db, internal::OpenDatabase(kDatabasePath, {}, environment));
  ASSERT_OK(db->Put("large", ModelGenerator(1).Bytes(400'000)));
  ASSERT_OK(db->Flush());
  executor->RunChore();
  EXPECT_LT(ReservedBytes(files), 40'000);

  files.SetCapacity(files.UsedBytes());
  executor->RunChore();
  ASSERT_TRUE(HasCode(db->Put("refused", std::string(10'000, 'x')), kDiskIsFull));
  ASSERT_OK(db->DeleteRange("a", "z"));
  EXPECT_OK(db->Put("key", "value", {.sync = true}));
  EXPECT_GE(ReservedBytes(files), kUsualReserveBytes);
}

// Wherever the room runs out: in a table, in listing it, or just after. A flush of writes that
// skipped the log frees nothing, and long keys make it add much to the manifest.
TEST(FullDiskTest, NoAttemptToResumeTakesTheRoomThatADeletionNeeds) {
  for (const bool skip_log : {false, true}) {
    for (uint64_t room_bytes = 0; room_bytes < 10'000; room_bytes += 41) {
      SCOPED_TRACE(testing::Message() << skip_log << ", " << room_bytes);
      SimulatedFileSystem files;
      ASSERT_OK_AND_ASSIGN(const auto db, OpenWithReserve(files));
      ModelGenerator random(1);
      for (const char* start : {"a", "b", "c", "d"})
        ASSERT_OK(db->Put(start + random.Bytes(300), random.Bytes(2500), {.skip_log = skip_log}));
      files.SetCapacity(files.UsedBytes());
      ASSERT_TRUE(HasCode(db->Put("refused", std::string(10'000, 'x')), kDiskIsFull));
      files.SetCapacity(files.UsedBytes() + room_bytes);
      db->Resume().IgnoreError();
      ASSERT_OK(db->DeleteRange("", "z"));
    }
  }
}

TEST(FullDiskTest, NoRewriteOfOneFamilysTableKeepsAnothersDeadOnes) {
  for (uint64_t room_bytes = 0; room_bytes < 25'000; room_bytes += 250) {
    SCOPED_TRACE(room_bytes);
    SimulatedFileSystem files;
    ASSERT_OK_AND_ASSIGN(const auto db, OpenWithReserve(files));
    ASSERT_OK_AND_ASSIGN(Family later, db->CreateFamily("later"));
    ModelGenerator random(1);
    for (int i = 0; i < 30; ++i) {
      ASSERT_OK(db->Put(NumberedKey(i), random.Bytes(900)));
      ASSERT_OK(later.Put(NumberedKey(i), random.Bytes(1900)));
    }
    // The table's last key, so that listing the new table takes room too.
    ASSERT_OK(db->Put("y" + random.Bytes(4500), ""));
    ASSERT_OK(db->Flush());
    ASSERT_OK(db->WaitForCompactions());
    for (int i = 0; i < 8; ++i) ASSERT_OK(db->Put("z" + NumberedKey(i), random.Bytes(3000)));
    files.SetCapacity(files.UsedBytes());
    ASSERT_TRUE(HasCode(db->Put("refused", std::string(10'000, 'x')), kDiskIsFull));
    files.SetCapacity(files.UsedBytes() + room_bytes);
    WriteBatch deletions;
    deletions.DeleteRange("", NumberedKey(12));
    deletions.In(later).DeleteRange("", "z");
    ASSERT_OK(db->Write(deletions));
    ASSERT_OK(db->Put("key", "value"));
  }
}

// The largest table is the emptiest, and fits only once the others have been rewritten.
TEST(FullDiskTest, TheRewriteThatNeedsLeastRoomComesFirst) {
  SimulatedFileSystem files;
  ASSERT_OK_AND_ASSIGN(const auto db, OpenWithReserve(files, 64 << 10));
  ModelGenerator random(1);
  for (const int live_keys : {160, 80, 40, 20}) {
    for (int i = 0; i < live_keys; ++i) {
      const std::string key = absl::StrCat(NumberedKey(i), live_keys);
      for (const char* start : {"a", "b", "c", "z"})
        ASSERT_OK(db->Put(start + key, random.Bytes(1000)));
      if (live_keys < 160) continue;
      ASSERT_OK(db->Put("d" + key, random.Bytes(1000)));
    }
    ASSERT_OK(db->Flush());
  }
  files.SetCapacity(files.UsedBytes());
  ASSERT_TRUE(HasCode(db->Put("refused", std::string(10'000, 'x')), kDiskIsFull));
  ASSERT_OK(db->DeleteRange("", "y"));
  EXPECT_LT(db->GetStats().table_bytes, 350'000);
  EXPECT_OK(db->Put("key", "value"));
}

// Fills the disk again and again, and each time deletes all of its own. `kept` follows the family.
void FillAndDelete(DB& db, const std::string& name, uint64_t seed, Contents& kept) {
  ASSERT_OK_AND_ASSIGN(Family family, db.OpenFamily(name));
  ModelGenerator random(seed);
  for (int write = 0; write < 1500; ++write) {
    const std::string key = absl::StrCat("key.", random.Below(10'000));
    const std::string value = random.Bytes(1000);
    const absl::Status written = family.Put(key, value, {.sync = random.OneIn(8)});
    if (written.ok()) {
      kept[FullKey(name, key)] = value;
      continue;
    }
    ASSERT_TRUE(HasCode(written, kDiskIsFull));
    ASSERT_OK(family.DeleteRange("a", "z"));
    kept.clear();
    if (random.OneIn(4)) db.Resume().IgnoreError();
  }
}

TEST(FullDiskTest, ThreadsThatDeleteAreNeverRefused) {
  SimulatedFileSystem files;
  internal::Environment environment = EnvironmentOn(files, internal::NewThreadPool());
  environment.disk_reserve_bytes = kReserveBytes;
  environment.least_edit_log_bytes = 0;
  ASSERT_OK_AND_ASSIGN(const auto db,
                       internal::OpenDatabase(kDatabasePath, kWritable, environment));
  std::map<std::string, Contents> kept = {{"a", {}}, {"b", {}}, {"c", {}}};
  for (const auto& [name, contents] : kept)
    ASSERT_OK(db->CreateFamily(name, {.write_buffer_size = kMinWriteBufferBytes}));
  files.SetCapacity(600'000);
  std::vector<std::thread> threads;
  for (auto& [name, contents] : kept)
    threads.emplace_back(FillAndDelete, std::ref(*db), name, threads.size(), std::ref(contents));
  for (std::thread& thread : threads) thread.join();
  EXPECT_GT(files.counts().faults, 0);

  files.SetCapacity(std::nullopt);
  // A job that met the full disk may report it only now.
  db->WaitForCompactions().IgnoreError();
  ASSERT_OK(db->Resume());
  ASSERT_OK(db->Close());
  Contents expected;
  for (auto& [name, contents] : kept) {
    expected[FullKey(name, "")];
    expected.merge(contents);
  }
  SimulatedFileSystem image = files.SyncedOnly();
  EXPECT_TRUE(Holds(OpenAndReadAll(image, kReadOnly), expected));
}

// The write before the deletion may be the copy of what it deletes.
TEST(FullDiskTest, NoDeletionOvertakesALogWhoseSyncHasFailed) {
  Workload workload(absl::StrCat(kTwoFamilies, "fill@a flush pile@b"));
  ASSERT_OK(workload.Run());
  FillTheDisk(workload);
  const std::filesystem::path log = LogsWithRecords(workload.files()).back();
  workload.files().SetFault(Fault{
      .matches = [&](const Io& io) { return io.kind == IoKind::kSyncFile && io.path == log; }});
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_TRUE(HasCode(workload.db()->DropFamily("a"), absl::StatusCode::kInternal, log));
  EXPECT_TRUE(CrashCheck().Survives(workload.files(), workload.history()));
}

// As on file systems that find out only then that they have no room.
void FillTheDiskInASync(Workload& workload) {
  workload.files().SetFault(
      Fault{.matches = [](const Io& io) { return io.kind == IoKind::kSyncFile; },
            .error_number = ENOSPC});
  ASSERT_TRUE(HasCode(workload.db()->Delete("absent", {.sync = true}), kDiskIsFull));
  workload.files().SetCapacity(workload.files().UsedBytes());
}

TEST(FullDiskTest, AFailedSyncStopsNoDeletionThatLeavesNothingToLose) {
  // In the last case the write is not deleted, but what is in memory fits in the reserve.
  for (const char* writes : {"pile@b sync", "pile@b sync put@a", "put@b"}) {
    for (const char* deletion : {"drop@a", "clear@a!"}) {
      SCOPED_TRACE(testing::Message() << writes << ", " << deletion);
      Workload workload(absl::StrCat(kTwoFamilies, "fill@a flush ", writes));
      ASSERT_OK(workload.Run());
      FillTheDiskInASync(workload);
      CrashCheck crashes;
      workload.Observe([&](const Io& io) {
        if (!IsChange(io) || HasFailure()) return;
        EXPECT_TRUE(crashes.Survives(workload.files(), workload.history())) << io;
      });
      EXPECT_OK(workload.Run(absl::StrCat(deletion, " put!")));
      workload.Observe(nullptr);
    }
  }
}

TEST(FullDiskTest, AFailedSyncStopsARangeDeletionThatSparesAnUnsyncedWrite) {
  for (const char* key : {"a", "c", "z"}) {
    Workload workload(absl::StrCat(kTwoFamilies, "fill@a flush pile@b sync"));
    ASSERT_OK(workload.Run());
    ASSERT_OK(workload.db()->Put(key, "copy"));
    FillTheDiskInASync(workload);
    WriteBatch batch;
    batch.DeleteRange("d", "z");
    batch.DeleteRange("b", "c");
    EXPECT_TRUE(HasCode(workload.db()->Write(batch), kDiskIsFull)) << key;
  }
}

// The next process can read what the failed sync has left, and cannot tell that it is not durable.
TEST(FullDiskTest, NorDoesOneOvertakeThatWriteAfterReopening) {
  for (const char* writes : {"pile@b", "create@v batch@v pile@b"}) {
    SCOPED_TRACE(writes);
    Workload workload(absl::StrCat(kTwoFamilies, "fill@a flush ", writes));
    ASSERT_OK(workload.Run());
    FillTheDiskInASync(workload);
    SimulatedFileSystem files = workload.files().AfterKill();
    files.SetCapacity(files.UsedBytes());
    internal::Environment environment = EnvironmentOn(files);
    environment.disk_reserve_bytes = kReserveBytes;
    ASSERT_OK_AND_ASSIGN(const auto db, internal::OpenDatabase(kDatabasePath, {}, environment));
    ASSERT_TRUE(HasCode(db->GetStats().write_error, kDiskIsFull));
    files.Observe([&](const Io& io) {
      if (!IsChange(io) || HasFailure()) return;
      SimulatedFileSystem image = files.SyncedOnly();
      ASSERT_OK_AND_ASSIGN(const auto survivor, OpenOn(image, kReadOnly));
      if (survivor->OpenFamily("a").ok()) return;
      Contents expected = workload.history().contents();
      std::erase_if(expected,
                    [](const auto& entry) { return entry.first.starts_with(FullKey("a", "")); });
      ASSERT_OK_AND_ASSIGN(Contents left, ReadAll(*survivor));
      EXPECT_TRUE(Holds(left, expected)) << io;
    });
    EXPECT_OK(db->DropFamily("a"));
    files.Observe(nullptr);
  }
}

// Without a log it would take deletions, and their table would then look like damage.
TEST(FullDiskTest, ADatabaseThatIsStillBeingCreatedDoesNotOpen) {
  SimulatedFileSystem files;
  for (int attempt = 0; attempt < 2; ++attempt) {
    files.SetFault(
        Fault{.matches = [](const Io& io) { return IsChange(io) && io.path.extension() == ".wal"; },
              .persistent = true,
              .error_number = ENOSPC});
    EXPECT_TRUE(HasCode(OpenOn(files), kDiskIsFull));
  }
  files.SetFault(std::nullopt);
  EXPECT_TRUE(Holds(OpenAndReadAll(files, kWritable), {}));
}

TEST(FullDiskTest, ACompactionThatDoesNotFitWaitsAndStopsNoWrite) {
  SimulatedFileSystem files;
  Options options = kWritable;
  size_t flushes = 0;
  options.on_event = [&](const Event& event) {
    if (event.kind == Event::Kind::kFlush && ++flushes == internal::kLevel0CompactionRuns)
      files.SetCapacity(files.UsedBytes() + 10'000);
  };
  ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files, options));
  ASSERT_OK_AND_ASSIGN(Family other, db->CreateFamily("other"));
  ModelGenerator random(1);
  Contents expected = {
      {FullKey("other", ""), ""}, {FullKey("other", "key"), "value"}, {"key", "value"}};
  for (size_t run = 0; run < internal::kLevel0CompactionRuns; ++run) {
    for (int i = 0; i < 16; ++i) {
      const std::string key = absl::StrCat("key.", i, ".", run);
      ASSERT_OK(db->Put(key, expected[key] = random.Bytes(2000), {.skip_log = true}));
    }
    ASSERT_OK(db->Flush());
  }
  EXPECT_TRUE(HasCode(db->WaitForCompactions(), kDiskIsFull, "\"default\""));
  EXPECT_EQ(files.counts().faults, 0);
  EXPECT_OK(other.Put("key", "value", {.sync = true}));
  EXPECT_OK(db->Put("key", "value", {.sync = true}));

  files.SetCapacity(std::nullopt);
  EXPECT_OK(db->WaitForCompactions());
  EXPECT_EQ(db->GetStats().levels.at(0).tables, 0);
  EXPECT_TRUE(Holds(ReadAll(*db), expected));
}

TEST(FullDiskTest, ARewriteThatDoesNotFitHoldsUpNoOtherGarbage) {
  SimulatedFileSystem files;
  ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files, {}));
  ModelGenerator random(1);
  for (int i = 0; i < 30'000; ++i) ASSERT_OK(db->Put("z" + NumberedKey(i), random.Bytes(100)));
  ASSERT_OK(db->Compact());
  const uint64_t live_bytes = db->GetStats().table_bytes;
  const auto put_other_keys = [&](size_t value_bytes) {
    for (int i = 0; i < 600; ++i) ASSERT_OK(db->Put(NumberedKey(i), random.Bytes(value_bytes)));
    ASSERT_OK(db->Flush());
  };
  put_other_keys(1900);
  files.SetCapacity(files.UsedBytes() + (2 << 20));
  for (int i = 0; i < 450; ++i)
    ASSERT_OK(db->DeleteRange("z" + NumberedKey(60 * i), "z" + NumberedKey(60 * i + 1)));
  ASSERT_OK(db->Flush());
  ASSERT_TRUE(HasCode(db->WaitForCompactions(), kDiskIsFull));

  put_other_keys(1);
  EXPECT_TRUE(HasCode(db->WaitForCompactions(), kDiskIsFull));
  EXPECT_LT(db->GetStats().table_bytes, live_bytes * 23 / 20);
}

TEST(FullDiskTest, ResumingOverAndOverTakesNoMoreRoom) {
  SimulatedFileSystem files;
  files.SetCapacity(uint64_t{1} << 30);
  ASSERT_OK_AND_ASSIGN(const auto db, OpenWithReserve(files, kUsualReserveBytes, {}));
  ModelGenerator random(1);
  const std::string too_large = random.Bytes(200'000);
  files.SetCapacity(files.UsedBytes() + 100'000);
  for (int attempt = 0; attempt < 2000; ++attempt) {
    ASSERT_TRUE(HasCode(db->Put("key", too_large), kDiskIsFull));
    ASSERT_OK(db->Resume()) << "in attempt " << attempt;
  }
  EXPECT_OK(db->Put("key", "value", {.sync = true}));
}

TEST(FullDiskTest, ADeletionInEachOfManyFamiliesDoesNotFlushThemAllEachTime) {
  constexpr uint64_t kFamilies = 128;
  SimulatedFileSystem files;
  ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files));
  std::vector<Family> families;
  ModelGenerator random(1);
  for (uint64_t i = 0; i < kFamilies; ++i) {
    ASSERT_OK_AND_ASSIGN(const Family family, db->CreateFamily(absl::StrCat(i), kWritableFamily));
    ASSERT_OK(families.emplace_back(family).Put("kept", random.Bytes(4000)));
  }
  files.SetCapacity(files.UsedBytes());
  ASSERT_TRUE(HasCode(db->Put("refused", random.Bytes(4000)), kDiskIsFull));
  files.SetCapacity(files.UsedBytes() + kFamilies * 2000);  // for half of them to flush

  uint64_t tables = 0;
  files.Observe([&](const Io& io) {
    tables += io.kind == IoKind::kCreate && io.path.extension() == ".sst" ? 1 : 0;
  });
  for (Family& family : families) ASSERT_OK(family.DeleteRange("a", "b"));
  files.Observe(nullptr);
  EXPECT_TRUE(HasCode(db->GetStats().write_error, kDiskIsFull));
  EXPECT_LT(tables, 24 * kFamilies);
}

TEST(FullDiskTest, AnotherErrorInAnAttemptToResumeIsReported) {
  SimulatedFileSystem files;
  std::vector<absl::StatusCode> reported;
  Options options = kWritable;
  options.on_event = [&](const Event& event) {
    if (event.kind == Event::Kind::kBackgroundError) reported.push_back(event.error.code());
  };
  const auto executor = std::make_shared<HoldingExecutor>();
  ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files, options, executor));
  files.SetFault(Fault{.matches = IsChange, .error_number = ENOSPC});
  ASSERT_TRUE(HasCode(db->Put("key", "value", {.sync = true}), kDiskIsFull));
  files.SetFault(Fault{.matches = IsChange, .persistent = true});
  executor->RunChore();
  executor->RunChore();
  EXPECT_EQ(reported, (std::vector{kDiskIsFull, absl::StatusCode::kInternal}));
}

TEST(FullDiskTest, AReserveThatCannotBeReplacedSaysWhy) {
  SimulatedFileSystem files;
  ASSERT_OK_AND_ASSIGN(const auto directory, files.OpenDirectory("/"));
  internal::DiskReserve reserve(*directory, {}, kReserveBytes);
  ASSERT_OK(reserve.Hold(0, 0));
  files.SetFault(Fault{.matches = IsChange, .error_number = ENOSPC});
  EXPECT_TRUE(HasCode(reserve.Hold(kReserveBytes, 0), kDiskIsFull));
  EXPECT_OK(reserve.Hold(kReserveBytes, 0));
}

}  // namespace
}  // namespace siftdb::test
