// A read-only database beside a writer, with one of them stopped at each of its I/Os.

#include <optional>
#include <string>

#include "tests/db/durability/workload.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

class StoppedWriterTest : public testing::TestWithParam<Script> {
 protected:
  void ExpectCurrent(DB& reader) {
    ASSERT_OK_AND_ASSIGN(const Contents contents, ReadAll(reader));
    ASSERT_TRUE(workload_.history().Allows(contents, Crash::kKill));
  }

  void OpenAndRefresh() {
    const auto fresh = OpenOn(workload_.files(), kReadOnly);
    if (!follower_ && absl::IsFailedPrecondition(fresh.status())) return;  // not created yet
    ASSERT_OK(fresh);
    ExpectCurrent(**fresh);
    if (!follower_) follower_ = OpenOn(workload_.files(), kReadOnly).value();

    const Snapshot snapshot = follower_->GetSnapshot();
    ASSERT_OK_AND_ASSIGN(Contents before, ReadAll(*follower_));
    ASSERT_OK(follower_->Refresh());
    ExpectCurrent(*follower_);
    // A snapshot does not fix the list of families.
    ASSERT_OK_AND_ASSIGN(const Contents after, ReadAll(*follower_, {.snapshot = &snapshot}));
    if (FamiliesIn(before) == FamiliesIn(after)) {
      EXPECT_TRUE(Holds(after, before));
    }
    ++looks_;
  }

  Workload workload_{GetParam().steps};
  std::unique_ptr<DB> follower_;
  uint64_t looks_ = 0;
};

TEST_P(StoppedWriterTest, ReadersSeeAllThatIsAcknowledgedAndWriteNothing) {
  workload_.Observe([&](const Io& io) {
    if (!IsChange(io) || HasFailure()) return;
    SCOPED_TRACE(testing::Message() << "in " << workload_.verb() << ", just before: " << io);
    const uint64_t changes = workload_.files().counts().changes;
    OpenAndRefresh();
    EXPECT_EQ(workload_.files().counts().changes, changes);
  });
  EXPECT_OK(workload_.Run());
  workload_.Observe(nullptr);
  OpenAndRefresh();
  ReportCount("opens and refreshes", looks_);
}

INSTANTIATE_TEST_SUITE_P(, StoppedWriterTest, testing::ValuesIn(kScripts),
                         testing::PrintToStringParamName());

constexpr char kBeforeTheReader[] = "open create@a span cut@a flush span";

// Calls `read` once for each of its I/Os, before which the writer runs `steps`.
void InterruptEachIo(std::string_view steps,
                     const std::function<absl::Status(Workload&, std::unique_ptr<DB>&)>& read) {
  uint64_t stop = 0;
  for (; !testing::Test::HasFailure(); ++stop) {
    SCOPED_TRACE(testing::Message() << steps << " at I/O " << stop);
    Workload workload(kBeforeTheReader);
    ASSERT_OK(workload.Run());
    ASSERT_OK_AND_ASSIGN(std::unique_ptr<DB> reader, OpenOn(workload.files(), kReadOnly));
    ASSERT_OK(workload.Run("span cut@a flush span!"));
    const size_t promised = workload.history().acknowledged();
    uint64_t ios = 0;
    workload.Observe([&](const Io&) {
      if (ios++ != stop) return;
      EXPECT_OK(workload.Run(steps));
    });
    ASSERT_OK(read(workload, reader));
    workload.Observe(nullptr);
    if (ios <= stop) break;

    ASSERT_OK_AND_ASSIGN(const Contents contents, ReadAll(*reader));
    EXPECT_TRUE(workload.history().AllowsSince(contents, promised));
    ASSERT_OK(reader->Refresh());
    EXPECT_TRUE(Holds(ReadAll(*reader), workload.history().contents()));
  }
  ReportCount("interruptions", stop);
}

// These replace every file, write to two logs, or change what only the manifest tells.
constexpr std::array kInterruptions = {"span compact span",
                                       "span! hold fill@a span! span",
                                       "drop@a create@a span open span",
                                       "ingest@a span",
                                       "create@b span",
                                       "create@b put",
                                       "drop@a put"};

TEST(StoppedReaderTest, OpenRetriesWhenFilesVanishOrGrow) {
  for (const char* steps : kInterruptions) {
    InterruptEachIo(steps, [](Workload& workload, std::unique_ptr<DB>& reader) {
      SIFTDB_ASSIGN_OR_RETURN(reader, OpenOn(workload.files(), kReadOnly));
      return absl::OkStatus();
    });
  }
}

TEST(StoppedReaderTest, OpenEndsThoughTheWriterMakesAnEventAtEachOfItsReads) {
  Workload workload(kBeforeTheReader);
  ASSERT_OK(workload.Run());
  const size_t promised = workload.history().acknowledged();
  int events = 0;
  workload.Observe([&](const Io& io) {
    if (io.kind != IoKind::kRead || io.path.extension() != ".wal" || events == 100) return;
    EXPECT_OK(workload.Run("create@" + std::to_string(++events) + " put"));
  });
  const auto reader = OpenOn(workload.files(), kReadOnly);
  workload.Observe(nullptr);
  ASSERT_OK(reader);
  EXPECT_LT(events, 20);
  EXPECT_TRUE(workload.history().AllowsSince(ReadAll(**reader).value(), promised));
  ASSERT_OK((*reader)->Refresh());
  EXPECT_TRUE(Holds(ReadAll(**reader), workload.history().contents()));
}

TEST(StoppedReaderTest, RefreshRetriesWhenFilesVanishOrGrow) {
  for (const char* steps : kInterruptions) {
    InterruptEachIo(steps,
                    [](Workload&, std::unique_ptr<DB>& reader) { return reader->Refresh(); });
  }
}

TEST(RefreshTest, AFailureChangesNothing) {
  Workload workload(kBeforeTheReader);
  ASSERT_OK(workload.Run());
  const Contents before = workload.history().contents();
  ASSERT_OK_AND_ASSIGN(const auto reader, OpenOn(workload.files(), kReadOnly));
  ASSERT_OK(workload.Run("create@b span cut flush drop@a span"));
  uint64_t skip = 0;
  for (;; ++skip) {
    workload.files().SetFault(Fault{.skip = skip});
    const absl::Status refreshed = reader->Refresh();
    workload.files().SetFault(std::nullopt);
    if (refreshed.ok()) break;
    ASSERT_TRUE(HasCode(refreshed, absl::StatusCode::kInternal, kDatabasePath));
    ASSERT_TRUE(Holds(ReadAll(*reader), before)) << refreshed;
  }
  EXPECT_TRUE(Holds(ReadAll(*reader), workload.history().contents()));
  ReportCount("faults", skip);
}

TEST(RefreshTest, AFamilyMadeAgainIsAnotherFamily) {
  Workload workload(kBeforeTheReader);
  ASSERT_OK(workload.Run());
  ASSERT_OK_AND_ASSIGN(const auto reader, OpenOn(workload.files(), kReadOnly));
  ASSERT_OK_AND_ASSIGN(Family old, reader->OpenFamily("a"));
  ASSERT_OK_AND_ASSIGN(const std::string list, old.Get("list"));
  Iterator iterator = old.NewIterator();
  ASSERT_OK(workload.Run("drop@a create@a span"));
  EXPECT_EQ(old.Get("list").value(), list);

  ASSERT_OK(reader->Refresh());
  EXPECT_TRUE(Holds(ReadAll(*reader), workload.history().contents()));
  EXPECT_TRUE(HasCode(old.Get("list"), absl::StatusCode::kFailedPrecondition));
  iterator.Seek("list");
  ASSERT_TRUE(iterator.Valid()) << iterator.status();
  EXPECT_EQ(iterator.value(), list);
}

TEST(RefreshTest, ForgetsAFamilyWhoseCreationFailed) {
  SimulatedFileSystem files;
  ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files));
  files.SetFault(Fault{.matches = [](const Io& io) {
    return io.kind == IoKind::kSyncFile && io.path.extension() == ".edits";
  }});
  ASSERT_FALSE(db->CreateFamily("failed").ok());
  ASSERT_OK_AND_ASSIGN(const auto reader, OpenOn(files, kReadOnly));
  ASSERT_OK_AND_ASSIGN(Family failed, reader->OpenFamily("failed"));

  ASSERT_OK(db->Resume());
  ASSERT_OK(db->CreateFamily("next"));
  ASSERT_OK(reader->Refresh());
  EXPECT_THAT(reader->ListFamilies(), testing::ElementsAre(kDefaultFamily, "next"));
  EXPECT_TRUE(HasCode(failed.Get("key"), absl::StatusCode::kFailedPrecondition));
  EXPECT_TRUE(HasCode(reader->OpenFamily("failed"), absl::StatusCode::kFailedPrecondition));
}

TEST(RefreshTest, FindsTheLoggedWritesOfAFamilyWhoseDropFailed) {
  Workload workload("reserve open create@a create@b pile@b put@a!");
  ASSERT_OK(workload.Run());
  SimulatedFileSystem& files = workload.files();
  ASSERT_OK_AND_ASSIGN(const auto reader, OpenOn(files, kReadOnly));
  files.SetFault(Fault{.matches = [](const Io& io) {
    return io.kind == IoKind::kSyncFile && io.path.extension() == ".edits";
  }});
  ASSERT_FALSE(workload.db()->DropFamily("a").ok());
  ASSERT_OK(reader->Refresh());
  ASSERT_FALSE(reader->OpenFamily("a").ok());

  // With no room to flush, the logs stay.
  files.SetCapacity(files.UsedBytes());
  ASSERT_TRUE(HasCode(workload.db()->Resume(), absl::StatusCode::kResourceExhausted));
  ASSERT_OK(reader->Refresh());
  EXPECT_TRUE(Holds(ReadAll(*reader), workload.history().contents()));
}

TEST(RefreshTest, MendsAReaderThatHasLostItsFiles) {
  Workload workload("open put flush put flush put flush");
  ASSERT_OK(workload.Run());
  ASSERT_OK_AND_ASSIGN(const auto reader,
                       OpenOn(workload.files(), {.read_only = true, .max_open_files = 1}));
  ASSERT_OK(workload.Run("put compact"));
  EXPECT_TRUE(HasCode(ReadAll(*reader), absl::StatusCode::kAborted));
  ASSERT_OK(reader->Refresh());
  EXPECT_TRUE(Holds(ReadAll(*reader), workload.history().contents()));
}

}  // namespace
}  // namespace siftdb::test
