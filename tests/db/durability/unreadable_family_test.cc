// A table that cannot be opened costs its own family alone, and nothing that could mend it is lost.

#include "absl/strings/str_cat.h"
#include "db/format/file_names.h"
#include "siftdb/merge_operator.h"
#include "tests/db/durability/database.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

constexpr auto kDamaged = absl::StatusCode::kDataLoss;

enum class Harm { kMissing, kFooter, kIndex, kCutShort };

// "sick" has a table, a table of range deletions, and every kind of write in the log.
class UnreadableFamilyTest : public testing::TestWithParam<Harm> {
 protected:
  void SetUp() override {
    options_.on_event = [this](const Event& event) {
      if (event.kind == Event::Kind::kBackgroundError) errors_.push_back(event);
    };
    ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files_));
    ASSERT_OK_AND_ASSIGN(Family sick,
                         db->CreateFamily("sick", {.merge_operator = AppendOperator()}));
    for (int i = 100; i < 200; ++i)
      ASSERT_OK(sick.Put(absl::StrCat("key", i), std::string(1000, 'o')));
    ASSERT_OK(sick.Flush());
    table_ = FilesEndingIn(files_, ".sst").at(0);
    sound_bytes_ = files_.ReadFile(table_);
    ASSERT_OK(sick.DeleteRange("key100", "key101"));
    ASSERT_OK(sick.Flush());
    ASSERT_EQ(FilesEndingIn(files_, ".sst").size(), 2);
    ASSERT_OK(sick.Put("key110", "new"));
    ASSERT_OK(sick.Delete("key111"));
    ASSERT_OK(sick.Merge("key112", "er"));
    ASSERT_OK(sick.DeleteRange("key113", "key115"));
    ASSERT_OK(db->Put("well", "yes"));
    ASSERT_OK_AND_ASSIGN(whole_, ReadAll(*db));
  }

  void Spoil(const std::filesystem::path& table) {
    const std::string bytes = files_.ReadFile(table);
    const size_t index = OpenTable(files_, table)->file().footer().index.offset;
    if (GetParam() == Harm::kMissing) return files_.RemoveFile(table);
    files_.WriteFile(
        table, GetParam() == Harm::kCutShort
                   ? bytes.substr(0, bytes.size() / 2)
                   : WithFlippedBit(bytes, GetParam() == Harm::kIndex ? index : bytes.size() - 1));
  }

  SimulatedFileSystem files_;
  Options options_ = kWritable;
  std::vector<Event> errors_;
  std::filesystem::path table_;
  std::string sound_bytes_;
  Contents whole_;
};

TEST_P(UnreadableFamilyTest, KeepsNoTableOfAFailedFlush) {
  Spoil(table_);
  ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files_));
  ASSERT_OK(db->Put("more", ""));
  const size_t tables = FilesEndingIn(files_, ".sst").size();
  const auto is_edit = [](const Io& io) { return IsChange(io) && io.path.extension() == ".edits"; };
  files_.SetFault(Fault{.matches = is_edit, .persistent = true});
  ASSERT_FALSE(db->Flush().ok());
  ASSERT_FALSE(db->Resume().ok());
  files_.SetFault(std::nullopt);
  ASSERT_OK(db->Resume());
  EXPECT_EQ(FilesEndingIn(files_, ".sst").size(), tables + 1);
}

TEST_P(UnreadableFamilyTest, IsReportedWhileTheOthersGoOn) {
  Spoil(table_);
  for (const bool read_only : {true, false}) {
    options_.read_only = read_only;
    errors_.clear();
    ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files_, options_));
    ASSERT_EQ(errors_.size(), 1);
    EXPECT_EQ(errors_[0].family, "sick");
    EXPECT_TRUE(HasCode(errors_[0].error, kDamaged, table_));
    EXPECT_THAT(db->ListFamilies(), testing::ElementsAre("default", "sick"));
    EXPECT_TRUE(HasCode(db->OpenFamily("sick"), kDamaged, table_));
    EXPECT_TRUE(HasCode(db->OpenOrCreateFamily("sick"), kDamaged, "\"sick\""));
    EXPECT_TRUE(HasCode(db->Checkpoint("/copy"), kDamaged, table_));
    const Snapshot snapshot = db->GetSnapshot();
    EXPECT_OK(db->Refresh());
    EXPECT_EQ(db->Get("well", {.snapshot = &snapshot}).value_or(""), "yes");
    if (read_only) continue;
    EXPECT_OK(db->Put("more", ""));
    EXPECT_OK(db->Flush());
    EXPECT_TRUE(HasCode(db->Compact(), kDamaged, table_));
    EXPECT_TRUE(HasCode(db->GetStats().write_error, kDamaged, table_));
  }
}

TEST_P(UnreadableFamilyTest, IsWholeOnceTheTableIsBackAfterACrashAtAnyIo) {
  Spoil(table_);
  uint64_t crashes = 0;
  const auto check = [&](SimulatedFileSystem image) {
    EXPECT_OK(OpenOn(image));
    image.WriteFile(table_, sound_bytes_);
    EXPECT_TRUE(Holds(OpenAndReadAll(image, kWritable), whole_));
    ++crashes;
  };
  files_.Observe([&](const Io& io) {
    if (IsChange(io)) check(files_.AfterKill());
  });
  ASSERT_OK(OpenOn(files_));
  files_.Observe(nullptr);
  check(files_.AfterKill());
  ReportCount("crashes", crashes);
}

TEST_P(UnreadableFamilyTest, KeepsNoHalfOfABatchWhoseSyncHadFailed) {
  {
    ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files_));
    WriteBatch batch;
    batch.Put("half", "1");
    batch.In(*db->OpenFamily("sick")).Put("half", "2");
    ASSERT_OK(db->Write(batch));
    files_.SetFault(Fault{[](const Io& io) { return io.kind == IoKind::kSyncFile; }});
    ASSERT_FALSE(db->SyncLog().ok());
  }
  Spoil(table_);
  // With no room for a new log, the other half stays in the old one.
  files_.SetFault(Fault{
      .matches =
          [](const Io& io) { return io.kind == IoKind::kCreate && io.path.extension() == ".wal"; },
      .persistent = true,
      .error_number = ENOSPC});
  ASSERT_OK(OpenOn(files_));
  SimulatedFileSystem image = files_.SyncedOnly();
  image.WriteFile(table_, sound_bytes_);
  ASSERT_OK_AND_ASSIGN(const Contents left, OpenAndReadAll(image, kReadOnly));
  EXPECT_TRUE(left.contains(FullKey("sick", "half")));
  EXPECT_TRUE(left.contains("half"));
}

TEST_P(UnreadableFamilyTest, EndsWithItsDrop) {
  Spoil(table_);
  ASSERT_OK_AND_ASSIGN(auto db, OpenOn(files_));
  ASSERT_OK(db->DropFamily("sick"));
  EXPECT_FALSE(files_.Exists(table_));
  EXPECT_OK(db->GetStats().write_error);
  EXPECT_OK(db->Checkpoint("/copy"));
  ASSERT_OK(db->CreateFamily("sick"));
  db.reset();
  EXPECT_TRUE(
      Holds(OpenAndReadAll(files_, kWritable), {{"well", "yes"}, {FullKey("sick", ""), ""}}));
  EXPECT_EQ(FilesEndingIn(files_, ".sst").size(), 1);
}

TEST_P(UnreadableFamilyTest, TheDefaultOneAnswersNothing) {
  ASSERT_OK(OpenOn(files_));
  for (const std::filesystem::path& table : FilesEndingIn(files_, ".sst")) {
    if (OpenTable(files_, table)->properties().family == internal::FamilyId::kDefault) Spoil(table);
  }
  ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files_));
  EXPECT_TRUE(HasCode(db->Get("well"), kDamaged));
  EXPECT_TRUE(HasCode(db->Contains("absent"), kDamaged));
  EXPECT_TRUE(HasCode(ReadAll(*db), kDamaged));
  EXPECT_TRUE(db->MayContain("well"));
  EXPECT_TRUE(HasCode(db->Put("key", ""), kDamaged));
  EXPECT_TRUE(HasCode(db->PutIfAbsent("well", ""), kDamaged));

  ASSERT_OK_AND_ASSIGN(Family other, db->OpenFamily("sick"));
  WriteBatch batch;
  batch.In(other).Put("key", "first");
  EXPECT_OK(db->Write(batch));
  batch.In(other).Put("key", "second");
  batch.Put("key", "");
  EXPECT_TRUE(HasCode(db->Write(batch), kDamaged));
  EXPECT_EQ(other.Get("key").value_or(""), "first");
}

// Its logged range deletion could be stored only in place of that table.
TEST_P(UnreadableFamilyTest, ItsDamagedRangeDeletionsAreNotReplaced) {
  const std::filesystem::path deletions = FilesEndingIn(files_, ".sst").back();
  const std::string sound = files_.ReadFile(deletions);
  Spoil(deletions);
  {
    ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files_));
    EXPECT_TRUE(HasCode(db->OpenFamily("sick"), kDamaged, deletions));
    EXPECT_EQ(db->Get("well").value_or(""), "yes");
  }
  EXPECT_EQ(files_.Exists(deletions), GetParam() != Harm::kMissing);
  files_.WriteFile(deletions, sound);
  EXPECT_TRUE(Holds(OpenAndReadAll(files_, kWritable), whole_));
}

TEST_P(UnreadableFamilyTest, AnUnlistedTableStaysAndANewerOneStopsTheWriter) {
  auto name = *internal::FileName::Parse(table_.filename().native());
  Spoil(table_);
  for (const bool is_newer : {false, true}) {
    name.number = internal::FileNumber{is_newer ? 1000U : 0U};
    const std::filesystem::path unlisted = table_.parent_path() / name.ToString();
    files_.WriteFile(unlisted, sound_bytes_);
    EXPECT_TRUE(HasCode(OpenOn(files_), is_newer ? kDamaged : absl::StatusCode::kOk));
    EXPECT_TRUE(files_.Exists(unlisted));
  }
}

INSTANTIATE_TEST_SUITE_P(, UnreadableFamilyTest,
                         testing::Values(Harm::kMissing, Harm::kFooter, Harm::kIndex,
                                         Harm::kCutShort));

}  // namespace
}  // namespace siftdb::test
