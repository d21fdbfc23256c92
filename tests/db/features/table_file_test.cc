// Tables made and read away from a database, and their ingestion.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "db/compaction/tier_picker.h"
#include "tests/db/features/fixture.h"
#include "tests/table/table_bytes.h"

namespace siftdb::test {
namespace {

class TableFileTest : public RealFilesFixture {
 protected:
  using Row = std::pair<std::string, std::optional<std::string>>;  // no value is a deletion

  std::filesystem::path Write(const std::string& name, const std::vector<Row>& rows,
                              const TableOptions& options = {}) const {
    TableWriter writer = TableWriter::Create(directory_.path() / name, options).value();
    for (const auto& [key, value] : rows) {
      EXPECT_OK(value ? writer.Put(key, *value) : writer.Delete(key));
    }
    EXPECT_OK(writer.Finish());
    return directory_.path() / name;
  }

  static std::vector<Row> EvenRows(uint64_t count) {
    std::vector<Row> rows(count);
    for (uint64_t i = 0; i < count; ++i) rows[i] = {NumberedKey(2 * i), std::to_string(i)};
    return rows;
  }

  static std::string KeysOf(const TableReader& reader, const ReadOptions& options) {
    std::string keys;
    EXPECT_OK(reader.Scan(options, [&](std::string_view key, std::string_view /*value*/) {
      keys.append(key).push_back(' ');
      return key != "stop";
    }));
    return keys;
  }

  static std::string BytesOf(const std::filesystem::path& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
  }

  const std::filesystem::path table_ = directory_.path() / "table";
};

TEST_F(TableFileTest, ReadsBackWhatWasWritten) {
  Write("table", {{"", "empty"}, {"a1", ""}, {"a2", {}}, {"b", "2"}, {"stop", ""}, {"z", ""}});
  ASSERT_OK_AND_ASSIGN(const TableReader reader, TableReader::Open(table_));
  EXPECT_EQ(reader.key_count(), 6);
  EXPECT_EQ(reader.Get("").value(), "empty");
  for (const char* key : {"a", "a2", "zz"}) EXPECT_TRUE(HasCode(reader.Get(key), Code::kNotFound));
  EXPECT_EQ(KeysOf(reader, {}), " a1 b stop ");
  EXPECT_EQ(KeysOf(reader, {.prefix = "a"}), "a1 ");
  EXPECT_EQ(KeysOf(reader, {.lower_bound = "b", .upper_bound = "stop"}), "b ");
}

TEST_F(TableFileTest, CarriesTheFilterItWasAskedFor) {
  constexpr uint64_t kKeys = 5000;
  for (const FilterKind kind : {FilterKind::kBloom, FilterKind::kRibbon}) {
    const TableOptions options = {.filter = {.false_positive_rate = 0.05, .kind = kind},
                                  .compression = Compression::kZstd,
                                  .file_system = std::make_shared<MemoryFileSystem>()};
    ASSERT_OK_AND_ASSIGN(
        const TableReader reader,
        TableReader::Open(Write("table", EvenRows(kKeys), options), options.file_system));
    uint64_t passed = 0;
    for (uint64_t i = 0; i < kKeys; ++i) {
      ASSERT_TRUE(reader.MayContain(NumberedKey(2 * i)));
      passed += reader.MayContain(NumberedKey(2 * i + 1)) ? 1 : 0;
    }
    EXPECT_NEAR(static_cast<double>(passed) / kKeys, 0.045, 0.025);
    EXPECT_EQ(reader.Get(NumberedKey(2000)).value(), "1000");
  }
  EXPECT_FALSE(std::filesystem::exists(table_));
}

TEST_F(TableFileTest, AKeyThatDoesNotRiseIsLeftOut) {
  ASSERT_OK_AND_ASSIGN(TableWriter writer, TableWriter::Create(table_));
  ASSERT_OK(writer.Put("b", "first"));
  for (const absl::Status& status : {writer.Put("a", ""), writer.Put("b", ""), writer.Delete("b"),
                                     writer.Put(std::string(kMaxKeyBytes + 1, 'z'), "")}) {
    EXPECT_TRUE(HasCode(status, Code::kInvalidArgument));
  }
  ASSERT_OK(writer.Put("c", random_.Bytes(100'000)));
  ASSERT_OK(writer.Put("d", ""));
  EXPECT_NEAR(static_cast<double>(writer.size_bytes()), 100'000, 5000);
  ASSERT_OK(writer.Finish());
  EXPECT_TRUE(HasCode(writer.Put("e", ""), Code::kFailedPrecondition));
  EXPECT_TRUE(HasCode(writer.Finish(), Code::kFailedPrecondition));
  EXPECT_EQ(KeysOf(TableReader::Open(table_).value(), {}), "b c d ");
}

TEST_F(TableFileTest, AppearsOnlyWhenFinishedAndReplacesNothing) {
  EXPECT_FALSE(TableWriter::Create(table_)->Finish().ok());
  EXPECT_OK(TableWriter::Create(table_)->Put("abandoned", ""));
  EXPECT_TRUE(HasCode(TableWriter::Create(table_, {.filter = {.bits_per_key = -1}}),
                      Code::kInvalidArgument));
  EXPECT_TRUE(std::filesystem::is_empty(directory_.path()));
  EXPECT_TRUE(HasCode(TableReader::Open(table_), Code::kFailedPrecondition));

  ASSERT_OK_AND_ASSIGN(TableWriter overtaken, TableWriter::Create(table_));
  ASSERT_OK(overtaken.Put("k", ""));
  std::ofstream(table_) << "mine";
  EXPECT_TRUE(HasCode(overtaken.Finish(), Code::kAlreadyExists));
  EXPECT_TRUE(HasCode(TableWriter::Create(table_), Code::kAlreadyExists));
  EXPECT_EQ(BytesOf(table_), "mine");
}

class IngestTest : public TableFileTest {
 protected:
  void SetUp() override { ASSERT_OK(Reopen()); }
};

TEST_F(IngestTest, ActsAsWritesMadeNowInTheFilesOrder) {
  for (const char* key : {"a", "b", "c"}) ASSERT_OK(db_->Put(key, "old"));
  ASSERT_OK(db_->DeleteRange("d", "z"));
  const Snapshot before = db_->GetSnapshot();
  ASSERT_OK(db_->Ingest({Write("first", {{"a", "1"}, {"b", {}}, {"d", "1"}, {"e", "1"}}),
                         Write("second", {{"d", "2"}, {"f", "2"}})}));
  ASSERT_OK(db_->Put("f", "later"));
  EXPECT_EQ(Listing(*db_), "a=1 c=old d=2 e=1 f=later");
  EXPECT_EQ(Listing(*db_, {.snapshot = &before}), "a=old b=old c=old");
  ASSERT_OK(Reopen());
  EXPECT_EQ(Listing(*db_), "a=1 c=old d=2 e=1 f=later");
}

TEST_F(IngestTest, NeitherChangesNorDependsOnTheCallersFile) {
  const std::string bytes = BytesOf(Write("table", {{"k", "v"}}));
  ASSERT_OK_AND_ASSIGN(Family other, db_->CreateFamily("other"));
  ASSERT_OK(db_->Ingest({table_, table_}));
  ASSERT_OK(other.Ingest({table_}));
  EXPECT_EQ(BytesOf(table_), bytes);
  std::ofstream(table_) << "overwritten in place";
  EXPECT_EQ(Listing(*db_) + Listing(other), "k=vk=v");
}

TEST_F(IngestTest, ALinkedFileIsSharedUnchangedAndMayThenBeRemoved) {
  ASSERT_OK(db_->Put("k", "old"));
  const Snapshot before = db_->GetSnapshot();
  const std::string bytes = BytesOf(Write("table", {{"k", "v"}}));
  ASSERT_OK(db_->Ingest({table_}, {.link = true}));
  EXPECT_EQ(std::filesystem::hard_link_count(table_), 2);
  EXPECT_EQ(BytesOf(table_), bytes);
  EXPECT_EQ(Listing(*db_, {.snapshot = &before}), "k=old");
  std::filesystem::remove(table_);
  ASSERT_OK(Reopen());
  EXPECT_EQ(Listing(*db_), "k=v");
}

TEST_F(IngestTest, RefusesAnUnsortedFileWhoseChecksumsAreRight) {
  // With a large value, the rows are read and written anew.
  for (const std::string& last : {std::string("3"), std::string(100'000, '3')}) {
    std::filesystem::remove(table_);
    std::string bytes = BytesOf(Write("table", {{"apple", "1"}, {"melon", "2"}, {"peach", last}}));
    bytes.replace(bytes.find("melon"), 5, "acorn");
    RepairTable(bytes);
    std::ofstream(table_, std::ios::binary) << bytes;
    for (const bool link : {false, true}) {
      EXPECT_TRUE(HasCode(db_->Ingest({table_}, {link}), Code::kDataLoss, "out of order"));
    }
  }
  EXPECT_EQ(Listing(*db_), "");
}

TEST_F(IngestTest, OneBadFileRefusesThemAll) {
  const std::filesystem::path good = Write("good", {{"k", "v"}});
  const std::string bytes = BytesOf(Write("table", EvenRows(2000)));
  EXPECT_TRUE(
      HasCode(db_->Ingest({good, directory_.path() / "absent"}), Code::kFailedPrecondition));
  for (const size_t place : {size_t{0}, bytes.size() / 2, bytes.size() - 200, bytes.size() - 1}) {
    std::string damaged = bytes;
    damaged[place] ^= 1;
    std::ofstream(table_, std::ios::binary) << damaged;
    for (const bool link : {false, true}) {
      EXPECT_TRUE(HasCode(db_->Ingest({good, table_}, {link}), Code::kDataLoss, table_)) << place;
    }
  }
  EXPECT_TRUE(
      HasCode(db_->Ingest(std::vector(kMaxIngestFiles + 1, good)), Code::kInvalidArgument, "256"));
  ASSERT_OK(db_->Ingest({}));
  EXPECT_EQ(Listing(*db_), "");
  for (const auto& [name, contents] : FilesOnDisk()) EXPECT_FALSE(name.ends_with(".sst")) << name;
  EXPECT_OK(db_->Ingest({good}));
}

TEST_F(IngestTest, ADatabasesOwnTablesAreRefused) {
  ASSERT_OK(db_->Put("k", "v"));
  ASSERT_OK(db_->Flush());
  const auto files = FilesOnDisk();
  const auto table =
      std::ranges::find_if(files, [](const auto& file) { return file.first.ends_with(".sst"); });
  ASSERT_NE(table, files.end());
  EXPECT_TRUE(HasCode(TableReader::Open(path_ / table->first), Code::kFailedPrecondition));
  EXPECT_TRUE(HasCode(db_->Ingest({path_ / table->first}), Code::kFailedPrecondition));
}

TEST_F(IngestTest, ItsFlushKeepsAShortLogThatHoldsAllOfItsWrites) {
  Write("table", EvenRows(100));
  const auto logs = [&] {
    std::vector<std::string> names;
    for (const auto& [name, contents] : FilesOnDisk()) {
      if (name.ends_with(".wal")) names.push_back(name);
    }
    return names;
  };
  const auto keeps_log_after = [&](uint64_t puts, size_t value_bytes, bool skip_log = false) {
    const std::vector<std::string> before = logs();
    for (uint64_t i = 0; i < puts; ++i)
      EXPECT_OK(
          db_->Put("put" + NumberedKey(i), random_.Bytes(value_bytes), {.skip_log = skip_log}));
    EXPECT_OK(db_->Ingest({table_}));
    EXPECT_OK(db_->WaitForCompactions());
    return logs() == before;
  };
  EXPECT_TRUE(keeps_log_after(10, 100));
  EXPECT_FALSE(keeps_log_after(300, 1000));
  EXPECT_FALSE(keeps_log_after(1, 10'000));
  EXPECT_FALSE(keeps_log_after(1, 100, /*skip_log=*/true));
  EXPECT_TRUE(keeps_log_after(10, 100));
}

TEST_F(IngestTest, AReaderCanCopyTheUnloggedWritesThatItHasFlushed) {
  ASSERT_OK(db_->Put("unlogged", "1", {.skip_log = true}));
  ASSERT_OK(db_->Ingest({Write("table", {{"ingested", "2"}})}));
  ASSERT_OK_AND_ASSIGN(const auto reader, DB::Open(path_, {.read_only = true}));
  SequenceNumber sequence{};
  ASSERT_OK(reader->Checkpoint(directory_.path() / "copy", &sequence));
  EXPECT_EQ(Listing(*DB::Open(directory_.path() / "copy").value()), "ingested=2 unlogged=1");
}

TEST_F(IngestTest, ManyIngestionsAreCompactedLikeFlushes) {
  // Enough for key samples, which show at rest that the runs overwrite each other.
  Write("table", EvenRows(5000));
  for (int i = 0; i < 30; ++i) ASSERT_OK(db_->Ingest({table_}));
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_LE(db_->GetStats().sorted_runs, 5);
  // The log has a short record of each, and none of their keys.
  EXPECT_LT(db_->GetStats().log_bytes_written, 2000);
}

TEST_F(IngestTest, TinyIngestionsAreCompactedByTheirCount) {
  Write("table", EvenRows(100));
  for (int i = 0; i < 30; ++i) {
    ASSERT_OK(db_->Ingest({table_}));
    ASSERT_OK(db_->WaitForCompactions());
    ASSERT_LE(db_->GetStats().sorted_runs, internal::kLevel0CompactionRuns);
  }
  EXPECT_LE(db_->GetStats().sorted_runs, 5);
  // The log has a short record of each, and none of their keys.
  EXPECT_LT(db_->GetStats().log_bytes_written, 2000);

  // What is left of a burst depends on when its last sweep began: too few runs for another, and the
  // one below them.
  for (int i = 0; i < 30; ++i) ASSERT_OK(db_->Ingest({table_}));
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_LE(db_->GetStats().sorted_runs, internal::kLevel0CompactionRuns);
}

}  // namespace
}  // namespace siftdb::test
