// Scans that skip the tables without their prefix.

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"
#include "db/read/key_bounds.h"
#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

// Three tables of wide rows that each span the key range. Stored rows are even and absent ones odd.
class PrefixFilterTest : public FeatureTest {
 protected:
  static constexpr uint64_t kRows = 900;
  static constexpr size_t kRowBytes = 5;

  static std::string Row(uint64_t number) { return absl::StrFormat("%04d/", number); }

  absl::Status Load(const Options& options) {
    SIFTDB_RETURN_IF_ERROR(Recreate(options));
    for (uint64_t table = 0; table < 3; ++table) {
      for (uint64_t row = table; row < kRows; row += 3) {
        for (const char* column : {"", "age", "name/first"}) {
          SIFTDB_RETURN_IF_ERROR(Store(Row(2 * row) + column, "value"));
        }
      }
      SIFTDB_RETURN_IF_ERROR(db_->Flush());
    }
    return absl::OkStatus();
  }

  uint64_t BlocksReadForAbsentRows(const std::string& column = "", bool use_filters = true) {
    const uint64_t before = db_->GetStats().data_block_reads;
    for (uint64_t row = 0; row < kRows; ++row) {
      const ReadOptions options = {.prefix = Row(2 * row + 1) + column, .use_filters = use_filters};
      EXPECT_EQ(Listing(*db_, options), "");
    }
    return db_->GetStats().data_block_reads - before;
  }

  absl::Status CheckEveryLengthOfPrefix() {
    for (const std::string& key : {Row(0) + "age", Row(500) + "name/first", Row(501) + "age"}) {
      for (size_t length = 1; length <= key.size(); ++length) {
        SIFTDB_RETURN_IF_ERROR(
            CheckScan(*db_, model_, {.prefix = key.substr(0, length)}, model_.size()));
      }
    }
    return absl::OkStatus();
  }
};

TEST_F(PrefixFilterTest, AbsentPrefixesCostUnderAFifthOfTheBlockReads) {
  for (const Options& options :
       {Options{.prefix_length = kRowBytes}, Options{.prefix_delimiter = '/'},
        Options{.filter_kind = FilterKind::kRibbon, .prefix_delimiter = '/'}}) {
    ASSERT_OK(Load(options));
    const uint64_t unfiltered = BlocksReadForAbsentRows("", false);
    EXPECT_EQ(db_->GetStats().prefix_filter_checks, 0);
    EXPECT_LT(BlocksReadForAbsentRows(), unfiltered / 5);
    EXPECT_LT(BlocksReadForAbsentRows("name/"), unfiltered / 5);
    const Stats stats = db_->GetStats();
    EXPECT_GT(stats.prefix_filter_negatives, stats.prefix_filter_checks * 9 / 10);
    EXPECT_LE(stats.prefix_filter_negatives, stats.prefix_filter_checks);
  }
}

TEST_F(PrefixFilterTest, BoundsInsideOnePrefixAskItToo) {
  ASSERT_OK(Load({.prefix_length = kRowBytes}));
  for (uint64_t row = 0; row < kRows; ++row) {
    const std::string absent = Row(2 * row + 1);
    EXPECT_EQ(Listing(*db_, {.lower_bound = absent + "a", .upper_bound = absent + "x"}), "");
  }
  EXPECT_GT(db_->GetStats().prefix_filter_negatives, kRows * 9 / 10);
  ASSERT_OK(CheckScan(*db_, model_, {.lower_bound = Row(1), .upper_bound = Row(2) + "b"}, 10));
}

// Every pair of bounds of up to three bytes, against the keys of up to four.
TEST(KeyBoundsTest, TheSharedPrefixIsThatOfEveryKeyInTheRange) {
  std::vector<std::string> keys = {""};
  for (size_t i = 0; keys[i].size() < 4; ++i) {
    for (const char byte : {'\0', '\x7f', '\x80', '\xff'}) keys.push_back(keys[i] + byte);
  }
  const auto bounds = std::span(keys).first(1 + 4 + 16 + 64);
  const auto check = [&](const internal::KeyBounds& range) {
    const std::string_view prefix = range.SharedPrefix();
    return std::ranges::all_of(keys, [&](const std::string& key) {
      return key < range.lower || (range.upper && key >= *range.upper) || key.starts_with(prefix);
    });
  };
  for (const std::string& lower : bounds) {
    EXPECT_EQ(internal::KeyBounds({.prefix = lower}).SharedPrefix(), lower);
    EXPECT_TRUE(check(internal::KeyBounds({.lower_bound = lower})));
    for (const std::string& upper : bounds)
      ASSERT_TRUE(check(internal::KeyBounds({.lower_bound = lower, .upper_bound = upper})));
  }
}

TEST_F(PrefixFilterTest, ScansAreTheSameAfterTheSettingChanges) {
  const std::vector<Options> settings = {{},
                                         {.prefix_length = 2},
                                         {.prefix_length = kRowBytes + 2},
                                         {.prefix_delimiter = '/'},
                                         {.prefix_delimiter = 'e'}};
  for (const Options& written_with : settings) {
    ASSERT_OK(Load(written_with));
    for (const Options& read_with : settings) {
      ASSERT_OK(Reopen(read_with));
      EXPECT_OK(CheckEveryLengthOfPrefix());
    }
  }
}

TEST_F(PrefixFilterTest, ATableOfDeletionsIsNotSkipped) {
  ASSERT_OK(Reopen({.prefix_delimiter = '/'}));
  ASSERT_OK(Fill(0, 100));
  ASSERT_OK(db_->Put("row/column", ""));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(db_->Delete("row/column"));
  ASSERT_OK(db_->Flush());
  EXPECT_EQ(Listing(*db_, {.prefix = "row/"}), "");
}

TEST_F(PrefixFilterTest, RebuildFiltersAddsAndRemovesThem) {
  ASSERT_OK(Load({}));
  const uint64_t unfiltered = BlocksReadForAbsentRows();
  ASSERT_OK(db_->RebuildFilters({.prefix_delimiter = '/'}));
  EXPECT_LT(BlocksReadForAbsentRows(), unfiltered / 5);
  EXPECT_OK(CheckEveryLengthOfPrefix());
  ASSERT_OK(db_->RebuildFilters({.prefix_length = 0}));
  EXPECT_EQ(BlocksReadForAbsentRows(), unfiltered);
}

}  // namespace
}  // namespace siftdb::test
