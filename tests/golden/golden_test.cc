// Databases that this code once wrote must stay readable. Each test works on a copy.

#include <algorithm>
#include <filesystem>
#include <string>

#include "siftdb/db.h"
#include "table/table.h"
#include "table/verify.h"
#include "tests/golden/golden_history.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_directory.h"

namespace siftdb::test {
namespace {

class GoldenTest : public testing::TestWithParam<std::string> {
 protected:
  GoldenTest() {
    std::filesystem::copy(std::filesystem::path(SIFTDB_GOLDEN_DATA) / GetParam(), path_);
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
}

TEST_P(GoldenTest, TablesVerifyAndHoldTombstonesAndOldVersions) {
  ASSERT_OK_AND_ASSIGN(const auto directory, internal::PosixFileSystem().OpenDirectory(path_));
  uint64_t tombstones = 0;
  uint64_t old_versions = 0;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(path_)) {
    if (path.extension() != ".sst") continue;
    ASSERT_OK_AND_ASSIGN(auto file, directory->Open(path.filename(), internal::ReadMode::kCached));
    ASSERT_OK_AND_ASSIGN(const auto table, internal::Table::Open(std::move(file), path, nullptr));
    EXPECT_THAT(internal::VerifyTable(*table), testing::IsEmpty());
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
}

INSTANTIATE_TEST_SUITE_P(Databases, GoldenTest, testing::Values("closed", "crashed"),
                         [](const auto& name) { return name.param; });

}  // namespace
}  // namespace siftdb::test
