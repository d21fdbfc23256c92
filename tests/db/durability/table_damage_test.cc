// One flipped bit in a table or the manifest gives the right answer or `DataLoss`.

#include <optional>

#include "absl/strings/str_cat.h"
#include "tests/db/durability/database.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

// Asks every question in every way, and counts the answers that were `DataLoss` in one file.
class Interrogation {
 public:
  Interrogation(const Contents& truth, const std::vector<std::string>& keys, std::string path)
      : truth_(truth), keys_(keys.begin(), keys.end()), path_(std::move(path)) {}

  void Ask(DB& db) {
    for (const std::string_view key : keys_) {
      const absl::StatusOr<std::string> value = db.Get(key);
      if (absl::IsNotFound(value.status())) {
        EXPECT_EQ(std::nullopt, Truth(key)) << key;
      } else if (Answered(value.status())) {
        EXPECT_EQ(*value, Truth(key)) << key;
      }
    }
    if (const auto values = db.MultiGet(keys_); Answered(values.status())) {
      for (size_t i = 0; i < keys_.size(); ++i) EXPECT_EQ((*values)[i], Truth(keys_[i]));
    }
    Walk(db.NewIterator(), &Iterator::SeekToFirst, &Iterator::Next, truth_.begin(), truth_.end());
    Walk(db.NewIterator(), &Iterator::SeekToLast, &Iterator::Prev, truth_.rbegin(), truth_.rend());
    for (const std::string prefix : {"key10", "key13"}) {
      Walk(db.NewIterator({.prefix = prefix}), &Iterator::SeekToFirst, &Iterator::Next,
           truth_.lower_bound(prefix), truth_.lower_bound(prefix + "~"));
    }
  }

  bool Answered(const absl::Status& status) {
    if (status.ok()) return true;
    EXPECT_TRUE(HasCode(status, absl::StatusCode::kDataLoss, path_ + ", offset "));
    ++refusals_;
    return false;
  }

  int refusals() const { return refusals_; }

 private:
  std::optional<std::string_view> Truth(std::string_view key) const {
    const auto entry = truth_.find(std::string(key));
    if (entry == truth_.end()) return std::nullopt;
    return entry->second;
  }

  // What comes before an error must be right too.
  template <typename Position>
  void Walk(Iterator it, void (Iterator::*start)(), void (Iterator::*step)(), Position expected,
            const Position& end) {
    for ((it.*start)(); it.Valid(); (it.*step)(), ++expected) {
      ASSERT_TRUE(expected != end) << "the scan has too many keys";
      ASSERT_EQ(it.key(), expected->first);
      ASSERT_EQ(it.value(), expected->second);
    }
    if (Answered(it.status())) {
      EXPECT_TRUE(expected == end) << "the scan is short";
    }
  }

  const Contents& truth_;
  const std::vector<std::string_view> keys_;
  const std::string path_;
  int refusals_ = 0;
};

// Two tables of several blocks. The newer replaces and deletes keys of the older, so that skipping
// a damaged part of it would bring back old values.
class TableDamageTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files_, options_));
    for (int i = 0; i < 40; ++i) keys_.push_back(absl::StrCat("key", 100 + i));
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (i % 10 != 9) Put(*db, keys_[i], std::string(300, 'o'));
    }
    ASSERT_OK(db->Flush());
    for (size_t i = 0; i + 1 < keys_.size(); i += 3) {
      Put(*db, keys_[i], std::string(900, 'n'));
      // Few, or they would be worth compacting away.
      if (i % 18 != 0) continue;
      ASSERT_OK(db->Delete(keys_[i + 1]));
      truth_.erase(keys_[i + 1]);
    }
    WriteMore(*db);
    ASSERT_OK(db->Flush());
    ASSERT_OK(db->Close());
    tables_ = FilesEndingIn(files_, ".sst");
    ASSERT_GE(tables_.size(), 2);
  }

  virtual void WriteMore(DB& /*db*/) {}

  void Put(DB& db, const std::string& key, const std::string& padding) {
    truth_[key] = key + padding;
    ASSERT_OK(db.Put(key, key + padding));
  }

  // The database must notice the damage, as every byte is under a checksum and all are read.
  void ExpectNoticed(const std::filesystem::path& path) {
    Interrogation interrogation(truth_, keys_, path);
    Options options = kReadOnly;
    // A damaged filter is reported, and its table is read without it.
    options.on_event = [&](const Event& event) { interrogation.Answered(event.error); };
    const auto db = OpenOn(files_, options);
    if (interrogation.Answered(db.status())) interrogation.Ask(**db);
    EXPECT_GT(interrogation.refusals(), 0);
  }

  uint64_t DataBytesOf(const std::filesystem::path& table) {
    return OpenTable(files_, table)->index().data_bytes();
  }

  void FlipEveryByteOfEachTable() {
    uint64_t flips = 0;
    for (const std::filesystem::path& path : tables_) {
      const std::string table = files_.ReadFile(path);
      for (size_t offset = 0; offset < table.size() && !HasFailure(); ++offset, ++flips) {
        SCOPED_TRACE(testing::Message() << "byte " << offset << " of " << table.size());
        files_.WriteFile(path, WithFlippedBit(table, offset));
        ExpectNoticed(path);
      }
      files_.WriteFile(path, table);
    }
    ReportCount("flipped bits", flips);
  }

  Options options_ = kWritable;
  SimulatedFileSystem files_;
  std::vector<std::string> keys_;
  Contents truth_;
  std::vector<std::filesystem::path> tables_;
};

TEST_F(TableDamageTest, FlippedBitAtEveryByteOfATable) { FlipEveryByteOfEachTable(); }

TEST_F(TableDamageTest, FlippedBitAtEveryByteOfTheManifest) {
  const std::string manifest = files_.ReadFile(kManifestPath);
  for (size_t offset = 0; offset < manifest.size(); ++offset) {
    files_.WriteFile(kManifestPath, WithFlippedBit(manifest, offset));
    ASSERT_TRUE(RefusesToOpen(files_, absl::StatusCode::kDataLoss, kManifestPath)) << offset;
  }
  ReportCount("flipped bits", manifest.size());
}

TEST_F(TableDamageTest, TableCutShortWhileOpen) {
  ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files_));
  files_.WriteFile(tables_.back(), files_.ReadFile(tables_.back()).substr(0, 400));
  Interrogation interrogation(truth_, keys_, tables_.back());
  interrogation.Ask(*db);
  EXPECT_GT(interrogation.refusals(), 0);
}

TEST_F(TableDamageTest, CompactionStopsAtADamagedBlockAndKeepsItsInputs) {
  uint64_t compactions = 0;
  for (const std::filesystem::path& path : tables_) {
    const std::string table = files_.ReadFile(path);
    for (size_t offset = 0; offset < DataBytesOf(path); offset += 50, ++compactions) {
      SimulatedFileSystem files = files_.AfterKill();
      files.WriteFile(path, WithFlippedBit(table, offset));

      const auto db = OpenOn(files);
      ASSERT_OK(db);
      ASSERT_TRUE(HasCode((*db)->Compact(), absl::StatusCode::kDataLoss, path));
      EXPECT_EQ(FilesEndingIn(files, ".sst"), tables_);
      Interrogation(truth_, keys_, path).Ask(**db);

      files.WriteFile(path, table);
      ASSERT_OK((*db)->Resume());
      ASSERT_OK((*db)->Compact());
      EXPECT_TRUE(Holds(ReadAll(**db), truth_));
    }
  }
  ReportCount("damaged compactions", compactions);
}

TEST_F(TableDamageTest, BackgroundCompactionReportsTheDamage) {
  const std::string table = files_.ReadFile(tables_.front());
  files_.WriteFile(tables_.front(), WithFlippedBit(table, 0));
  ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files_));
  for (int i = 0; i < 1000 && db->WaitForCompactions().ok(); ++i) {
    Put(*db, keys_[i % keys_.size()], absl::StrCat(i));
    db->Flush().IgnoreError();
  }
  EXPECT_TRUE(HasCode(db->WaitForCompactions(), absl::StatusCode::kDataLoss, tables_.front()));
  EXPECT_TRUE(HasCode(db->Put("refused", ""), absl::StatusCode::kDataLoss, tables_.front()));
  ASSERT_THAT(FilesEndingIn(files_, ".sst"), testing::IsSupersetOf(tables_));
  files_.WriteFile(tables_.front(), table);
  EXPECT_TRUE(Holds(ReadAll(*db), truth_));
}

// The same with Zstandard, Ribbon and prefix filters, operands, deadlines, and the table of range
// deletions.
class RichTableDamageTest : public TableDamageTest {
 protected:
  RichTableDamageTest() {
    options_.filter_kind = FilterKind::kRibbon;
    options_.prefix_length = 5;
    options_.compression = Compression::kZstd;
    options_.merge_operator = AppendOperator();
  }

  void WriteMore(DB& db) override {
    ASSERT_OK(db.DeleteRange("key114", "key116"));
    truth_.erase(truth_.lower_bound("key114"), truth_.lower_bound("key116"));
    ASSERT_OK(db.Merge("key102", "more", {.time_to_live = std::chrono::hours(1)}));
    truth_["key102"] += "more";
    ASSERT_OK(db.Put("key105", "brief", {.time_to_live = std::chrono::seconds(1)}));
    truth_.erase("key105");
    TestClock().Advance(std::chrono::seconds(1));
  }
};

TEST_F(RichTableDamageTest, FlippedBitAtEveryByteOfATable) {
  ASSERT_EQ(tables_.size(), 3);
  FlipEveryByteOfEachTable();
}

// Both copy blocks without decoding them, and must not put a good checksum on a bad one.
TEST_F(RichTableDamageTest, NewFiltersAndCheckpointsDoNotHideDamage) {
  const std::string table = files_.ReadFile(tables_.front());
  uint64_t flips = 0;
  for (size_t offset = 0; offset < DataBytesOf(tables_.front()); offset += 7, ++flips) {
    SimulatedFileSystem files = files_.AfterKill();
    files.ForbidLinks();
    files.WriteFile(tables_.front(), WithFlippedBit(table, offset));
    const auto db = OpenOn(files, options_);
    ASSERT_OK(db);
    absl::Status copied = (*db)->Checkpoint("/copy");
    if (copied.ok()) copied = OpenAndReadAll(files, kReadOnly, "/copy").status();
    EXPECT_TRUE(HasCode(copied, absl::StatusCode::kDataLoss));
    EXPECT_TRUE(HasCode((*db)->RebuildFilters({.bits_per_key = 20}), absl::StatusCode::kDataLoss,
                        tables_.front()));
    Interrogation(truth_, keys_, tables_.front()).Ask(**db);
  }
  ReportCount("flipped bits", flips);
}

TEST_F(TableDamageTest, IngestRefusesAFlippedBitAtEveryByteAndChangesNothing) {
  const std::string table =
      TableFileBytes({{"key100", std::string(500, 'i')}, {"key102", std::nullopt}},
                     {.filter = {.kind = FilterKind::kRibbon, .prefix_length = 5},
                      .compression = Compression::kZstd});
  ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files_));
  files_.WriteFile("/sound", table);
  for (size_t offset = 0; offset < table.size(); ++offset) {
    files_.WriteFile("/damaged", WithFlippedBit(table, offset));
    ASSERT_TRUE(HasCode(db->Ingest({"/sound", "/damaged"}), absl::StatusCode::kDataLoss, "damaged"))
        << offset;
  }
  EXPECT_TRUE(Holds(ReadAll(*db), truth_));
  EXPECT_EQ(FilesEndingIn(files_, ".sst"), tables_);
  EXPECT_OK(db->Ingest({"/sound"}));
  ReportCount("flipped bits", table.size());
}

}  // namespace
}  // namespace siftdb::test
