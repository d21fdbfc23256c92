// Column families: their life cycle, their handles, and the log that they share.

#include <limits>
#include <string>
#include <vector>

#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

using FamilyTest = FeatureTest;
using FamilyNames = std::vector<std::string>;

TEST_F(FamilyTest, KeySpacesAreSeparateAndOpenNeedsNoList) {
  ASSERT_OK(db_->CreateFamily("z")->Put("k", "in z"));
  ASSERT_OK(db_->CreateFamily("a")->Put("k", "in a"));
  ASSERT_OK(db_->Put("k", "in default"));
  ASSERT_OK(db_->OpenFamily("a")->DeleteRange("", "z"));
  ASSERT_OK(ReopenFrom(files_.AfterKill()));
  EXPECT_EQ(db_->ListFamilies(), (FamilyNames{"default", "z", "a"}));
  EXPECT_EQ(db_->OpenFamily("z")->Get("k").value(), "in z");
  EXPECT_TRUE(HasCode(db_->OpenFamily("a")->Get("k"), Code::kNotFound));
  EXPECT_EQ(db_->OpenFamily(kDefaultFamily)->Get("k").value(), "in default");
}

TEST_F(FamilyTest, NamesAreAnyBytesUpToTheLimit) {
  for (const std::string& name :
       {std::string("../\0\xff", 5), std::string(kMaxFamilyNameBytes, 'n')}) {
    ASSERT_OK(db_->CreateFamily(name));
    ASSERT_OK(Reopen());
    EXPECT_EQ(db_->OpenFamily(name)->name(), name);
    EXPECT_TRUE(HasCode(db_->CreateFamily(name), Code::kAlreadyExists));
  }
  for (const std::string& name : {std::string(), std::string(kMaxFamilyNameBytes + 1, 'n')}) {
    EXPECT_TRUE(HasCode(db_->CreateFamily(name), Code::kInvalidArgument));
  }
  EXPECT_TRUE(HasCode(db_->CreateFamily(kDefaultFamily), Code::kAlreadyExists));
  EXPECT_TRUE(HasCode(db_->OpenFamily("absent"), Code::kFailedPrecondition, "absent"));
  EXPECT_TRUE(HasCode(db_->DropFamily("absent"), Code::kFailedPrecondition, "absent"));
  EXPECT_FALSE(db_->DropFamily(kDefaultFamily).ok());
  EXPECT_EQ(db_->ListFamilies().size(), 3);
}

TEST_F(FamilyTest, BadOptionsAreRefusedAndChangeNothing) {
  ASSERT_OK_AND_ASSIGN(Family family, db_->CreateFamily("good"));
  const std::vector<FamilyOptions> bad = {
      {.write_buffer_size = kMinWriteBufferBytes - 1},
      {.filter = {.bits_per_key = -1}},
      {.filter = {.bits_per_key = kMaxFilterBitsPerKey + 1}},
      {.filter = {.bits_per_key = std::numeric_limits<double>::quiet_NaN()}},
      {.filter = {.false_positive_rate = 1}},
      {.filter = {.false_positive_rate = kMinFalsePositiveRate / 2}},
      {.filter = {.kind = static_cast<FilterKind>(4)}},
      {.filter = {.prefix_length = 1, .prefix_delimiter = '/'}},
      {.compression = static_cast<Compression>(3)},
      {.last_level_compression = static_cast<Compression>(3)},
      {.time_to_live = 0ms}};
  for (size_t i = 0; i < bad.size(); ++i) {
    SCOPED_TRACE(i);
    EXPECT_TRUE(HasCode(db_->CreateFamily("bad", bad[i]), Code::kInvalidArgument));
    EXPECT_TRUE(HasCode(db_->OpenFamily("good", bad[i]), Code::kInvalidArgument));
    if (bad[i].filter == FilterOptions()) continue;
    EXPECT_TRUE(HasCode(family.RebuildFilters(bad[i].filter), Code::kInvalidArgument));
  }
  EXPECT_EQ(db_->ListFamilies(), (FamilyNames{"default", "good"}));
  EXPECT_TRUE(family.GetFamilyOptions()->filter == FilterOptions());
}

TEST_F(FamilyTest, CreatingChangingAndDroppingAreDurableOnReturn) {
  ASSERT_OK(db_->CreateFamily("f", {.compression = Compression::kZstd}));
  ASSERT_OK(ReopenFrom(files_.SyncedOnly()));
  EXPECT_EQ(db_->OpenFamily("f")->GetFamilyOptions()->compression, Compression::kZstd);

  ASSERT_OK(db_->OpenFamily("f", {.time_to_live = 5ms}));
  ASSERT_OK(ReopenFrom(files_.SyncedOnly()));
  EXPECT_EQ(db_->OpenFamily("f")->GetFamilyOptions()->time_to_live, 5ms);

  ASSERT_OK(db_->DropFamily("f"));
  ASSERT_OK(ReopenFrom(files_.SyncedOnly()));
  EXPECT_EQ(db_->ListFamilies(), FamilyNames{"default"});
}

TEST_F(FamilyTest, ABatchAndASnapshotSpanFamilies) {
  ASSERT_OK_AND_ASSIGN(Family other, db_->CreateFamily("other"));
  const Snapshot before = db_->GetSnapshot();
  WriteBatch batch;
  batch.Put("unnamed", "1");
  batch.In(*db_).Put("named", "2");
  ASSERT_OK(other.Write(batch));
  EXPECT_EQ(Listing(other), "unnamed=1");
  EXPECT_EQ(Listing(*db_), "named=2");
  EXPECT_EQ(Listing(other, {.snapshot = &before}), "");
  EXPECT_EQ(Listing(*db_, {.snapshot = &before}), "");
}

TEST_F(FamilyTest, ABatchWithAFamilyThatIsNotHereIsRefusedWhole) {
  ASSERT_OK_AND_ASSIGN(const Family dropped, db_->CreateFamily("f"));
  ASSERT_OK(db_->DropFamily("f"));
  ASSERT_OK_AND_ASSIGN(Family namesake, db_->CreateFamily("f"));
  ASSERT_OK_AND_ASSIGN(const std::unique_ptr<DB> stranger, OpenAt("/other", {}));
  const auto write_with = [&](const KeySpace& family) {
    WriteBatch batch;
    batch.Put("k", "v");
    batch.In(family).Put("k", "v");
    return db_->Write(batch);
  };
  EXPECT_TRUE(HasCode(write_with(dropped), Code::kFailedPrecondition));
  EXPECT_TRUE(HasCode(write_with(*stranger), Code::kInvalidArgument));
  EXPECT_EQ(Listing(*db_) + Listing(namesake) + Listing(*stranger), "");
}

TEST_F(FamilyTest, DroppingRemovesTheFilesOnceItsIteratorsAreGone) {
  ASSERT_OK(Reopen({.block_cache_size = 0, .max_open_files = 1}));
  ASSERT_OK_AND_ASSIGN(Family family, db_->CreateFamily("f"));
  for (const char* key : {"a", "b"}) {
    ASSERT_OK(family.Put(key, "flushed"));
    ASSERT_OK(family.Flush());
  }
  ASSERT_OK(family.Put("c", "logged"));
  {
    Iterator iterator = family.NewIterator();
    ASSERT_OK(db_->DropFamily("f"));
    EXPECT_EQ(std::ranges::distance(iterator), 3);
    EXPECT_OK(iterator.status());
  }
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_EQ(CountFiles(".sst"), 0);

  ASSERT_OK(db_->CreateFamily("f"));
  ASSERT_OK(ReopenFrom(files_.AfterKill()));
  EXPECT_TRUE(HasCode(db_->OpenFamily("f")->Get("c"), Code::kNotFound));
}

void ExpectEveryCallRefused(Family& family) {
  const std::vector<std::string_view> keys = {"k"};
  WriteBatch batch;
  batch.Put("k", "v");
  const std::vector<absl::Status> results = {
      family.Put("k", "v"),
      family.Delete("k"),
      family.DeleteRange("a", "z"),
      family.Merge("k", "1"),
      family.Write(batch),
      family.PutIfAbsent("k", "v").status(),
      family.Ingest({"/table"}),
      family.Get("k").status(),
      family.GetPinned("k").status(),
      family.Contains("k").status(),
      family.MultiGet(keys).status(),
      family.NewIterator().status(),
      family.Scan({}, [](std::string_view, std::string_view) { return true; }),
      family.ApproximateSize().status(),
      family.RebuildFilters({}),
      family.GetFamilyOptions().status(),
      family.Flush(),
      family.Compact()};
  for (size_t i = 0; i < results.size(); ++i) {
    EXPECT_TRUE(HasCode(results[i], Code::kFailedPrecondition)) << "call " << i;
  }
  EXPECT_TRUE(family.MayContain("k"));
  EXPECT_EQ(family.GetStats().tables, 0);
}

TEST_F(FamilyTest, HandlesOutliveTheirFamilyAndTheirDatabase) {
  const FamilyOptions options = {.merge_operator = CounterOperator()};
  ASSERT_OK_AND_ASSIGN(Family dropped, db_->CreateFamily("dropped", options));
  ASSERT_OK_AND_ASSIGN(Family orphan, db_->CreateFamily("orphan", options));
  ASSERT_OK(db_->DropFamily("dropped"));
  ExpectEveryCallRefused(dropped);

  ASSERT_OK(db_->Close());
  EXPECT_TRUE(db_->ListFamilies().empty());
  for (const absl::Status& status :
       {db_->CreateFamily("new").status(), db_->OpenFamily("orphan").status(),
        db_->DropFamily("orphan"), db_->SyncLog(), db_->Checkpoint("/copy"), db_->Refresh()}) {
    EXPECT_TRUE(HasCode(status, Code::kFailedPrecondition));
  }
  db_.reset();
  ExpectEveryCallRefused(orphan);
  EXPECT_EQ(orphan.name(), "orphan");
  EXPECT_EQ(files_.counts().open_files, 0);
  EXPECT_OK(Reopen());
}

TEST_F(FamilyTest, AReadOnlyDatabaseChangesNoFamily) {
  ASSERT_OK(db_->CreateFamily("f", {.time_to_live = 5ms}));
  ASSERT_OK(Reopen({.read_only = true}));
  const uint64_t changes = files_.counts().changes;
  ASSERT_OK_AND_ASSIGN(Family family, db_->OpenFamily("f", {}));
  EXPECT_EQ(family.GetFamilyOptions()->time_to_live, 5ms);
  for (const absl::Status& status :
       {db_->CreateFamily("new").status(), db_->DropFamily("f"), family.DeleteRange("a", "b"),
        family.Ingest({"/table"}), family.RebuildFilters({}), family.Flush(), family.Compact()}) {
    EXPECT_TRUE(HasCode(status, Code::kFailedPrecondition));
  }
  EXPECT_EQ(files_.counts().changes, changes);
}

TEST_F(FamilyTest, AnIdleFamilyDoesNotHoldLogsBack) {
  ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes}));
  ASSERT_OK(db_->CreateFamily("idle")->Put("k", "v"));
  for (uint64_t round = 0; round < 60; ++round) {
    ASSERT_OK(Fill(0, 20));
    ASSERT_OK(db_->OpenFamily(kDefaultFamily)->Flush());
    ASSERT_LE(CountFiles(".wal"), 20);
  }
  ASSERT_OK(ReopenFrom(files_.SyncedOnly()));
  EXPECT_EQ(db_->OpenFamily("idle")->Get("k").value(), "v");
}

TEST_F(FamilyTest, TheDatabasesStatsSumItsFamilies) {
  ASSERT_OK_AND_ASSIGN(Family other, db_->CreateFamily("other"));
  ASSERT_OK(Fill(0, 100));
  ASSERT_OK(other.Put("k", "v"));
  ASSERT_OK(other.Flush());
  EXPECT_EQ(db_->GetStats().tables, 1);
  ASSERT_OK(db_->Flush());
  const Stats first = db_->OpenFamily(kDefaultFamily)->GetStats();
  EXPECT_EQ(first.levels.at(0).keys, 100);
  EXPECT_EQ(db_->GetStats().levels.at(0).keys, 101);
  EXPECT_EQ(first.table_bytes + other.GetStats().table_bytes, BytesOnDisk(".sst"));
  EXPECT_EQ(db_->GetStats().table_bytes, BytesOnDisk(".sst"));
}

TEST_F(FamilyTest, FamiliesThatAreDroppedBeforeTheyFillLeaveNoLogBehind) {
  const std::string value(100'000, 'v');
  for (int round = 0; round < 5; ++round) {
    ASSERT_OK(db_->CreateFamily("scratch")->Put("k", value));
    ASSERT_OK(db_->DropFamily("scratch"));
  }
  EXPECT_LT(BytesOnDisk(".wal") + BytesOnDisk(".sst"), value.size());
}

}  // namespace
}  // namespace siftdb::test
