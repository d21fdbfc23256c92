// Databases that this code once wrote must stay readable. Each test works on a copy.

#include <algorithm>
#include <filesystem>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_replace.h"
#include "db/api/open.h"
#include "siftdb/db.h"
#include "table/read/table.h"
#include "tests/golden/golden_families.h"
#include "tests/golden/golden_feed.h"
#include "tests/golden/golden_full_disk.h"
#include "tests/golden/golden_history.h"
#include "tests/golden/golden_sets.h"
#include "tests/golden/golden_values.h"
#include "tests/support/feed_text.h"
#include "tests/support/manual_clock.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_directory.h"
#include "tests/table/faults.h"

namespace siftdb::test {
namespace {

std::string GoldenTestName(const testing::TestParamInfo<std::string>& path) {
  return absl::StrReplaceAll(path.param, {{"/", "_"}, {".", "_"}});
}

class GoldenTest : public testing::TestWithParam<std::string> {
 protected:
  GoldenTest() {
    std::filesystem::copy(std::filesystem::path(SIFTDB_GOLDEN_DATA) / GetParam(), path_);
  }

  static void ExpectFamiliesHold(DB& db, GoldenTime time) {
    ASSERT_OK_AND_ASSIGN(Family ingested, db.OpenFamily(kGoldenIngestedFamily));
    EXPECT_OK(CheckContents(ingested, GoldenTableContents()));
    for (const GoldenFamily& golden : GoldenFamilies()) {
      ASSERT_OK_AND_ASSIGN(Family family, db.OpenFamily(golden.name));
      const Model contents = ContentsOf(golden, time);
      EXPECT_OK(CheckContents(family, contents)) << golden.name;
      for (const char* prefix : {"a01/", "b29/", "c00/", "b05x", "b0/"}) {
        EXPECT_OK(CheckScan(family, contents, {.prefix = prefix}, contents.size()));
      }
    }
  }

  const TempDirectory directory_;
  const std::filesystem::path path_ = directory_.path() / "db";
  Model contents_ = ContentsAfter(MakeGoldenHistory());
};

TEST_P(GoldenTest, ReadsWhole) {
  ASSERT_OK_AND_ASSIGN(const auto db, DB::Open(path_, {.read_only = true}));
  EXPECT_OK(CheckContents(*db, contents_));
  const GoldenHistory history = MakeGoldenHistory();
  for (const auto& [key, value] : history.compacted.front())
    EXPECT_OK(CheckLookup(*db, contents_, key));

  const Stats stats = db->GetStats();
  EXPECT_GT(stats.filter_negatives, 0);
  EXPECT_GE(std::ranges::count_if(stats.levels, [](auto& level) { return level.tables > 0; }), 2);
  EXPECT_EQ(DB::StoredOptions(path_).value().filter_bits_per_key, kGoldenFilterBitsPerKey);
  EXPECT_EQ(DB::StoredOptions(path_).value().filter_kind, FilterKind::kBloom);
}

TEST_P(GoldenTest, FamiliesKeepTheirOptionsAndUseTheirFilters) {
  ASSERT_OK_AND_ASSIGN(const auto db, DB::Open(path_, {.read_only = true}));
  ExpectFamiliesHold(*db, GoldenTime::kAfterExpiry);
  std::vector<std::string> names = {std::string(kDefaultFamily)};
  for (const auto& [name, written, merged] : GoldenFamilies()) {
    names.push_back(name);
    ASSERT_OK_AND_ASSIGN(const Family family, db->OpenFamily(name));
    ASSERT_OK_AND_ASSIGN(const FamilyOptions stored, family.GetFamilyOptions());
    EXPECT_EQ(stored.write_buffer_size, written.write_buffer_size);
    EXPECT_EQ(stored.filter, written.filter);
    EXPECT_EQ(stored.compression, written.compression);
    EXPECT_EQ(stored.last_level_compression, written.last_level_compression);
    EXPECT_EQ(stored.time_to_live, written.time_to_live);
    EXPECT_EQ(stored.merge_operator->name(), written.merge_operator->name());
    EXPECT_GT(family.GetStats().filter_checks, 0);
    EXPECT_GT(family.GetStats().range_deletions, 0);
  }
  names.emplace_back(kGoldenIngestedFamily);
  EXPECT_EQ(db->ListFamilies(), names);
  EXPECT_GT(db->GetStats().prefix_filter_negatives, 0);
}

TEST_P(GoldenTest, DeadlinesAreKeptToTheMillisecond) {
  ManualClock clock;
  clock.Advance(kGoldenBriefLife - std::chrono::milliseconds(1));
  ASSERT_OK_AND_ASSIGN(const auto db,
                       internal::OpenDatabase(path_, {.read_only = true}, {.clock = &clock}));
  ExpectFamiliesHold(*db, GoldenTime::kBeforeExpiry);
  clock.Advance(std::chrono::milliseconds(1));
  ExpectFamiliesHold(*db, GoldenTime::kAfterExpiry);
}

TEST_P(GoldenTest, TablesVerifyAndHoldTombstonesAndOldVersions) {
  ASSERT_OK_AND_ASSIGN(const auto directory, internal::PosixFileSystem().OpenDirectory(path_));
  uint64_t tombstones = 0;
  uint64_t old_versions = 0;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(path_)) {
    if (path.extension() != ".sst") continue;
    ASSERT_OK_AND_ASSIGN(auto file, directory->Open(path.filename(), internal::ReadMode::kCached));
    ASSERT_OK_AND_ASSIGN(const auto table, internal::Table::Open(std::move(file), path, nullptr));
    EXPECT_THAT(FaultsOf(*table), testing::IsEmpty());
    tombstones += table->properties().deletion_count;
    old_versions += table->properties().entry_count - table->properties().key_count;
  }
  EXPECT_GT(tombstones, 0);
  EXPECT_GT(old_versions, 0);
}

TEST_P(GoldenTest, RecoversTakesWritesAndCompacts) {
  ASSERT_OK_AND_ASSIGN(auto db, DB::Open(path_, {.create_if_missing = false}));
  EXPECT_OK(CheckContents(*db, contents_));
  ASSERT_OK(db->Put("hot", contents_["hot"] = "newer than every stored version"));
  ASSERT_OK(db->Compact());
  ASSERT_OK(db->Close());
  ASSERT_OK_AND_ASSIGN(db, DB::Open(path_));
  EXPECT_OK(CheckContents(*db, contents_));
  EXPECT_GT(db->GetStats().large_value_reads, 0) << "its large values have been moved out";
  ExpectFamiliesHold(*db, GoldenTime::kAfterExpiry);
}

INSTANTIATE_TEST_SUITE_P(Databases, GoldenTest,
                         testing::Values("closed", "crashed", "v2/closed", "v2/crashed"),
                         GoldenTestName);

// Opens a copy of a golden database read-only, and then for writing.
void AsReaderThenWriter(const std::string& name,
                        absl::FunctionRef<void(DB& db, bool read_only)> check) {
  const TempDirectory directory;
  const std::filesystem::path path = directory.path() / "db";
  std::filesystem::copy(std::filesystem::path(SIFTDB_GOLDEN_DATA) / name, path);
  for (const bool read_only : {true, false}) {
    ASSERT_OK_AND_ASSIGN(const auto db, DB::Open(path, {.read_only = read_only}));
    check(*db, read_only);
  }
}

// A writer also compacts it.
void ExpectHolds(DB& db, bool read_only, const Model& contents) {
  EXPECT_OK(CheckContents(db, contents));
  if (read_only) return;
  ASSERT_OK(db.Compact());
  EXPECT_OK(CheckContents(db, contents));
}

TEST(GoldenValuesTest, AreReadBeforeAndAfterAWriter) {
  AsReaderThenWriter("v2/values", [](DB& db, bool read_only) {
    EXPECT_EQ(db.GetFamilyOptions().value().large_value_size, kMinLargeValueBytes);
    EXPECT_GE(db.GetStats().value_files, 3);
    ExpectHolds(db, read_only, GoldenValues());
  });
}

TEST(GoldenSetsTest, AreReadBeforeAndAfterAWriter) {
  AsReaderThenWriter("v2/sets",
                     [](DB& db, bool read_only) { ExpectHolds(db, read_only, GoldenSets()); });
}

TEST(GoldenFullDiskTest, IsReadBeforeAndAfterAWriter) {
  AsReaderThenWriter("v2/full",
                     [](DB& db, bool read_only) { ExpectHolds(db, read_only, GoldenFullDisk()); });
}

TEST(GoldenFeedTest, IsToldBeforeAndAfterAWriter) {
  AsReaderThenWriter("v2/history", [](DB& db, bool /*read_only*/) {
    EXPECT_EQ(ChangesSince(db, {}), kGoldenFeed);
  });
}

TEST(GoldenFeedTest, EachBackupIsRestored) {
  const TempDirectory directory;
  const Backups backups(std::filesystem::path(SIFTDB_GOLDEN_DATA) / "v2/backups");
  EXPECT_OK(backups.Verify());
  for (const auto& [id, contents] : GoldenBackups()) {
    const std::filesystem::path path = directory.path() / std::to_string(internal::Raw(id));
    ASSERT_OK(backups.Restore(path, id));
    EXPECT_OK(CheckContents(*DB::Open(path).value(), contents));
  }
}

using GoldenTableTest = testing::TestWithParam<std::string>;

TEST_P(GoldenTableTest, IsReadAndIngested) {
  const std::filesystem::path path = std::filesystem::path(SIFTDB_GOLDEN_DATA) / GetParam();
  const Model contents = GoldenTableContents();
  ASSERT_OK_AND_ASSIGN(const TableReader reader, TableReader::Open(path));
  EXPECT_EQ(reader.key_count(), contents.size() + 1);
  size_t admitted = 0;
  for (const auto& [key, value] : contents) {
    EXPECT_EQ(reader.Get(key).value_or("(none)"), value);
    admitted += reader.MayContain(key + " is absent") ? 1 : 0;
  }
  EXPECT_LT(admitted, contents.size() / 20);

  const TempDirectory directory;
  ASSERT_OK_AND_ASSIGN(const auto db, DB::Open(directory.path()));
  ASSERT_OK(db->Put("deleted", "by the table"));
  ASSERT_OK(db->Ingest({path}));
  EXPECT_OK(CheckContents(*db, contents));
}

INSTANTIATE_TEST_SUITE_P(Tables, GoldenTableTest, testing::Values("table.sst", "v2/table.sst"),
                         GoldenTestName);

}  // namespace
}  // namespace siftdb::test
