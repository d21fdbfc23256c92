// What checkpoints, new filters, unlogged writes and `Destroy` promise beyond the database's
// contents, which the scripts cover.

#include "db/engine/destroy.h"
#include "tests/db/api/fixtures.h"
#include "tests/db/durability/crash_check.h"
#include "tests/db/durability/workload.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

// Calls `check` with what a kill, and some power losses, leave at each change that `steps` make.
void AtEveryCrash(SimulatedFileSystem& files, const std::function<absl::Status()>& steps,
                  const std::function<void(SimulatedFileSystem)>& check) {
  uint64_t seed = 0;
  const auto crash = [&] {
    check(files.AfterKill());
    check(files.SyncedOnly());
    for (int i = 0; i < 4; ++i) check(files.AfterPowerLoss(++seed));
  };
  files.Observe([&](const Io& io) {
    SCOPED_TRACE(testing::Message() << "just before: " << io);
    if (IsChange(io) && !testing::Test::HasFailure()) crash();
  });
  EXPECT_OK(steps());
  files.Observe(nullptr);
  crash();
  ReportCount("random power losses", seed);
}

constexpr char kSomeOfEverything[] = "open create@a span cut@a flush span flush span quick cut@a";

TEST(CheckpointTest, ByCopyIsWholeOrAbsent) {
  Workload workload(kSomeOfEverything);
  workload.files().ForbidLinks();
  ASSERT_OK(workload.Run());
  CrashCheck crashes;
  workload.Observe([&](const Io& io) {
    if (!IsChange(io) || HasFailure()) return;
    EXPECT_TRUE(crashes.Survives(workload.files(), workload.history())) << "just before: " << io;
  });
  ASSERT_OK(workload.Run("checkpoint"));
  EXPECT_TRUE(crashes.Survives(workload.files(), workload.history()));
  ReportCount("recoveries", crashes.recoveries());
}

TEST(CheckpointTest, RunningOutOfDescriptorsLeavesNoFiles) {
  Workload workload(kSomeOfEverything);
  SimulatedFileSystem& files = workload.files();
  ASSERT_OK(workload.Run());
  bool has_run_out = false;
  const auto needs_descriptor = [&](const Io& io) {
    has_run_out |= io.kind == IoKind::kCreate && io.path.parent_path() != kDatabasePath;
    return has_run_out && (io.kind == IoKind::kCreate || io.kind == IoKind::kOpenDirectory);
  };
  files.SetFault(Fault{.matches = needs_descriptor, .persistent = true, .error_number = EMFILE});
  EXPECT_FALSE(workload.db()->Checkpoint("/copy").ok());
  files.SetFault(std::nullopt);
  for (const auto& [path, bytes] : files.Files()) EXPECT_EQ(path.parent_path(), kDatabasePath);
}

TEST(CheckpointTest, OneThatIsStuckUnderItsNameStaysWhole) {
  Workload workload(kSomeOfEverything);
  SimulatedFileSystem& files = workload.files();
  ASSERT_OK(workload.Run());
  // The sync of its name fails, and so does taking that back.
  bool is_named = false;
  const auto after_naming = [&](const Io& io) {
    const bool names_it = io.kind == IoKind::kRename && io.path.parent_path() == "/";
    return std::exchange(is_named, is_named || names_it) &&
           (names_it || io.kind == IoKind::kSyncDirectory);
  };
  files.SetFault(Fault{.matches = after_naming, .persistent = true});
  EXPECT_FALSE(workload.db()->Checkpoint("/copy").ok());
  files.SetFault(std::nullopt);
  EXPECT_TRUE(Holds(OpenAndReadAll(files, kReadOnly, "/copy"), workload.history().contents()));
}

TEST(CheckpointTest, IsWholeOrAbsentAfterItsLastSyncHasFailed) {
  Workload workload("open put");
  ASSERT_OK(workload.Run());
  workload.files().SetFault(Fault{
      .matches = [](const Io& io) { return io.kind == IoKind::kSyncDirectory && io.path == "/"; }});
  ASSERT_FALSE(workload.Run("checkpoint").ok());
  CrashCheck crashes;
  for (int loss = 0; loss < 100; ++loss)
    ASSERT_TRUE(crashes.Survives(workload.files(), workload.history()));
}

TEST(CheckpointTest, AFailureLeavesNoFilesAndStopsNoWrites) {
  for (const bool links : {true, false}) {
    uint64_t skip = 0;
    for (;; ++skip) {
      Workload workload(kSomeOfEverything);
      SimulatedFileSystem& files = workload.files();
      if (!links) files.ForbidLinks();
      ASSERT_OK(workload.Run());
      const auto before = files.Files();
      bool is_table_read = false;
      files.Observe([&](const Io& io) {
        if (files.counts().faults == 0) is_table_read = IsTableRead(io);
      });
      files.SetFault(Fault{.skip = skip});
      const absl::Status failure = workload.Run("checkpoint");
      files.Observe(nullptr);
      if (files.counts().faults == 0) break;
      // A range deletion is kept if the look under it fails.
      if (failure.ok() && is_table_read) {
        ASSERT_TRUE(CrashCheck().Survives(files, workload.history()));
        continue;
      }
      SCOPED_TRACE(failure.ToString());
      ASSERT_TRUE(HasCode(failure, absl::StatusCode::kInternal));
      // Unless only the last sync has failed.
      ASSERT_TRUE(files.Files() == before ||
                  files.Exists(workload.history().checkpoints()[0].path));
      ASSERT_OK(workload.Run("span checkpoint"));
      ASSERT_TRUE(CrashCheck().Survives(files, workload.history()));
    }
    ReportCount("faults", skip);
  }
}

TEST(CheckpointTest, OfAReaderOutlivesTheDatabase) {
  Workload workload("open create@a span cut@a flush span");
  ASSERT_OK(workload.Run());
  const Contents expected = workload.history().contents();
  ASSERT_OK_AND_ASSIGN(const auto reader, OpenOn(workload.files(), kReadOnly));
  ASSERT_OK(reader->Checkpoint("/copy"));
  ASSERT_OK(workload.Run("span compact close"));
  ASSERT_OK(internal::DestroyDatabase(kDatabasePath, workload.files()));
  SimulatedFileSystem image = workload.files().SyncedOnly();
  EXPECT_TRUE(Holds(OpenAndReadAll(image, kWritable, "/copy"), expected));
}

TEST(RebuildFiltersTest, ASecondCallFinishesWhatACrashLeft) {
  Workload workload("open create@a batch@a compact batch@a cut@a flush batch@a flush");
  ASSERT_OK(workload.Run());
  ASSERT_OK_AND_ASSIGN(Family family, workload.db()->OpenFamily("a"));
  const FilterOptions old_filter = family.GetFamilyOptions()->filter;
  const uint64_t old_bytes = family.GetStats().filter_bytes;
  std::set<uint64_t> final_bytes;
  bool acknowledged = false;
  const auto rebuild = [&] {
    absl::Status status = family.RebuildFilters(kRebuiltFilter);
    acknowledged = true;
    return status;
  };
  AtEveryCrash(workload.files(), rebuild, [&](SimulatedFileSystem image) {
    ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(image));
    ASSERT_OK_AND_ASSIGN(Family recovered, db->OpenFamily("a"));
    EXPECT_TRUE(Holds(ReadAll(*db), workload.history().contents()));
    const FilterOptions stored = recovered.GetFamilyOptions()->filter;
    EXPECT_TRUE(stored == kRebuiltFilter || (stored == old_filter && !acknowledged));
    if (!acknowledged) {
      ASSERT_OK(recovered.RebuildFilters(kRebuiltFilter));
    }
    EXPECT_TRUE(Holds(ReadAll(*db), workload.history().contents()));
    final_bytes.insert(recovered.GetStats().filter_bytes);
  });
  EXPECT_THAT(final_bytes, testing::ElementsAre(testing::Ne(old_bytes)));
}

// The scripts' unlogged writes have keys of their own. These share theirs with logged ones.
TEST(UnloggedWriteTest, NeverCostsALoggedOne) {
  SimulatedFileSystem files;
  Options options = kWritable;
  options.merge_operator = AppendOperator();
  ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files, options));
  ASSERT_OK_AND_ASSIGN(Family other, db->CreateFamily("other"));
  ASSERT_OK(db->Put("list", "a"));
  ASSERT_OK(db->Merge("list", "?", {.skip_log = true}));
  ASSERT_OK(other.Put("key", "value", {.skip_log = true}));
  ASSERT_OK(db->Merge("list", "b", {.sync = true}));
  const auto steps = [&] {
    SIFTDB_RETURN_IF_ERROR(other.Flush());
    return db->Close();
  };
  std::set<std::string> lists;
  AtEveryCrash(files, steps, [&](SimulatedFileSystem image) {
    ASSERT_OK_AND_ASSIGN(Contents contents, OpenAndReadAll(image, options));
    lists.insert(contents["list"]);
  });
  EXPECT_THAT(lists, testing::UnorderedElementsAre("ab", "a?b"));
}

class DestroyTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_OK(workload_.Run()); }

  void ExpectCanBeFinished(SimulatedFileSystem image) {
    // What is left must not pass for the database with part of its data.
    if (const auto left = OpenOn(image, kReadOnly); left.ok()) {
      EXPECT_TRUE(Holds(ReadAll(**left), workload_.history().contents()));
    }
    const bool was_done = image.Files() == others_;
    ASSERT_OK(internal::DestroyDatabase(kDatabasePath, image));
    EXPECT_EQ(image.Files(), others_);
    // A directory with no database in it is not ours to remove.
    EXPECT_TRUE(was_done || image.Exists(kDatabasePath) == !others_.empty());
  }

  void CrashAtEveryIo() {
    AtEveryCrash(
        files_, [&] { return internal::DestroyDatabase(kDatabasePath, files_); },
        [&](SimulatedFileSystem image) { ExpectCanBeFinished(std::move(image)); });
  }

  Workload workload_{"open create@a span cut@a flush span close"};
  SimulatedFileSystem& files_ = workload_.files();
  std::map<std::filesystem::path, std::string> others_;
};

TEST_F(DestroyTest, CanBeRunAgainAfterACrash) { CrashAtEveryIo(); }

TEST_F(DestroyTest, AsksUnderTheLockWhetherToSpareIt) {
  const auto before = files_.Files();
  EXPECT_OK(internal::DestroyDatabase(
      kDatabasePath, files_, [&] { return absl::IsUnavailable(OpenOn(files_).status()); }));
  EXPECT_EQ(files_.Files(), before);
}

TEST_F(DestroyTest, SparesOtherFilesBeforeAndAfterACrash) {
  others_ = {{"/db/notes.txt", "not yours"}, {"/db/000123.wal", "nor this"}};
  for (const auto& [path, contents] : others_) files_.WriteFile(path, contents);
  CrashAtEveryIo();
}

TEST_F(DestroyTest, CanBeRunAgainAfterAFailure) {
  uint64_t skip = 0;
  for (; !HasFailure(); ++skip) {
    SimulatedFileSystem image = files_.AfterKill();
    image.SetFault(Fault{.skip = skip});
    const absl::Status destroyed = internal::DestroyDatabase(kDatabasePath, image);
    if (image.counts().faults == 0) break;
    SCOPED_TRACE(testing::Message() << "I/O " << skip << ": " << destroyed);
    EXPECT_TRUE(destroyed.ok() ? image.Files().empty() : absl::IsInternal(destroyed));
    ExpectCanBeFinished(std::move(image));
  }
  ReportCount("faults", skip);
}

}  // namespace
}  // namespace siftdb::test
