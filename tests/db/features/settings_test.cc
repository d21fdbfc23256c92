// Options that are left out stay as they are stored.

#include <chrono>
#include <sstream>

#include "gtest/gtest.h"
#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

using namespace std::chrono_literals;

// None of them is the default.
FamilyOptions Unusual() {
  return {
      1 << 20, {7, 0.02, FilterKind::kRibbon, 0, '/'}, Compression::kNone, Compression::kZstd, 24h};
}

class SettingsTest : public FeatureTest {
 protected:
  FamilyOptions After(const FamilyOptions& given) {
    db_->DropFamily("f").IgnoreError();
    EXPECT_OK(db_->CreateFamily("f", Unusual()));
    EXPECT_OK(db_->OpenFamily("f", given));
    EXPECT_OK(Reopen());
    return db_->OpenFamily("f")->GetFamilyOptions().value();
  }
};

TEST_F(SettingsTest, OpenKeepsWhatIsNotGiven) {
  ASSERT_OK(db_->OpenFamily(kDefaultFamily, Unusual()));
  ASSERT_OK(Reopen());
  EXPECT_EQ(db_->GetFamilyOptions().value(), Unusual());
  ASSERT_OK(Reopen({.compression = Compression::kSnappy}));
  FamilyOptions expected = Unusual();
  expected.compression = Compression::kSnappy;
  EXPECT_EQ(db_->GetFamilyOptions().value(), expected);
}

TEST_F(SettingsTest, EachThatIsGivenReplacesItsOwnEvenWithTheDefault) {
  using Give = void (*)(FamilyOptions&);
  for (const Give give : std::initializer_list<Give>{
           [](FamilyOptions&) {}, [](FamilyOptions& all) { all.write_buffer_size = 64 << 20; },
           [](FamilyOptions& all) { all.filter.false_positive_rate = std::nullopt; },
           [](FamilyOptions& all) { all.filter.kind = FilterKind::kBloom; },
           [](FamilyOptions& all) { all.filter.prefix_delimiter.reset(); },
           [](FamilyOptions& all) { all.compression = Compression::kSnappy; },
           [](FamilyOptions& all) { all.last_level_compression = {}; },
           [](FamilyOptions& all) { all.last_level_compression.emplace(Compression::kNone); },
           [](FamilyOptions& all) { all.time_to_live = kForever; }}) {
    FamilyOptions given;
    FamilyOptions expected = Unusual();
    give(given);
    give(expected);
    EXPECT_EQ(After(given), expected);
  }
}

TEST_F(SettingsTest, OneThatIsGivenDisplacesItsStoredAlternative) {
  EXPECT_EQ(After({.filter = {.bits_per_key = 10}}).filter.false_positive_rate, std::nullopt);
  EXPECT_EQ(After({.filter = {.prefix_length = 4}}).filter.prefix_delimiter, std::nullopt);
}

TEST_F(SettingsTest, RebuildFiltersKeepsWhatIsNotGiven) {
  ASSERT_OK(Reopen({.prefix_delimiter = '/'}));
  ASSERT_OK(db_->RebuildFilters({.bits_per_key = 14}));
  EXPECT_EQ(db_->GetFamilyOptions()->filter,
            (FilterOptions{.bits_per_key = 14, .prefix_delimiter = '/'}));
}

TEST_F(SettingsTest, OneCallOpensOrCreatesAFamily) {
  ASSERT_OK(db_->OpenOrCreateFamily("f", {.time_to_live = 1h})->Put("k", "v"));
  ASSERT_OK_AND_ASSIGN(Family again,
                       db_->OpenOrCreateFamily("f", {.merge_operator = CounterOperator()}));
  EXPECT_EQ(Listing(again), "k=v");
  EXPECT_EQ(again.GetFamilyOptions()->time_to_live, 1h);
  ASSERT_OK(Reopen({.read_only = true}));
  EXPECT_OK(db_->OpenOrCreateFamily("f"));
  EXPECT_TRUE(HasCode(db_->OpenOrCreateFamily("g"), Code::kFailedPrecondition));
}

TEST_F(SettingsTest, MinusOneOpenFilesIsNoLimit) {
  ASSERT_OK(Reopen(
      {.write_buffer_size = kMinWriteBufferBytes, .block_cache_size = 0, .max_open_files = -1}));
  ASSERT_OK(Fill(0, 5000));
  ASSERT_OK(Settle());
  int opens = 0;
  files_.Observe([&](const Io& io) { opens += io.kind == IoKind::kOpen ? 1 : 0; });
  EXPECT_OK(MatchesModel());
  files_.Observe(nullptr);
  EXPECT_EQ(opens, 0);
}

TEST(Setting, StandsInForItsPlainType) {
  Options options;
  options.write_buffer_size /= 2;
  options.filter_bits_per_key += 1.5;
  options.time_to_live = 2h;
  options.time_to_live += 1s;
  options.prefix_delimiter = '/';
  size_t& bytes = options.write_buffer_size;
  bytes += 1;
  std::ostringstream text;
  text << options.write_buffer_size << ' ' << options.filter_bits_per_key * 2 << ' '
       << options.time_to_live.count() << ' ' << *options.prefix_delimiter << ' '
       << static_cast<int>(options.compression) << ' '
       << options.filter_false_positive_rate.value_or(1);
  switch (options.filter_kind) {
    case FilterKind::kAuto:
      text << " Auto";
      break;
    default:
      break;
  }
  EXPECT_EQ(text.str(), "33554433 23 7201000 / 1 1 Auto");
  EXPECT_TRUE(options.time_to_live > 2h && options.time_to_live != kForever);
  EXPECT_TRUE(!options.last_level_compression && options.prefix_delimiter == '/');
  EXPECT_TRUE(options.last_level_compression == std::optional<Compression>());
}

}  // namespace
}  // namespace siftdb::test
