// Whole tables: building, point reads and the cursor.

#include "table/read/table.h"

#include <memory>
#include <string>

#include "table/read/table_iterator.h"
#include "tests/support/status_matchers.h"
#include "tests/table/faults.h"
#include "tests/table/table_bytes.h"

namespace siftdb::test {
namespace {

using namespace internal;
using absl::StatusCode;

class AnyTableCursor final : public AnyCursor {
 public:
  AnyTableCursor(const Table& table, const BlockAccess& access) : table_(table), cursor_(access) {}

  void Seek(std::string_view key) override { cursor_.Seek(table_, key); }
  void SeekBefore(std::optional<std::string_view> key) override { cursor_.SeekBefore(table_, key); }
  void Step(Direction direction) override {
    direction == Direction::kForward ? cursor_.Next() : cursor_.Prev();
  }

  std::optional<EntryModel::value_type> Current() const override {
    EXPECT_OK(cursor_.status());
    if (!cursor_.valid()) return std::nullopt;
    return {{std::string(cursor_.key()), EntriesOf(cursor_.row())}};
  }

 private:
  const Table& table_;
  TableIterator cursor_;
};

class TableTest : public testing::Test {
 protected:
  static constexpr TableSettings kSmallBlocks = {.codec = Codec::kNone, .block_bytes = 512};

  absl::Status Open(std::string bytes) {
    table_.reset();
    SIFTDB_ASSIGN_OR_RETURN(table_, OpenTable(files_, std::move(bytes), &cache_));
    return absl::OkStatus();
  }

  // The count of keys from one end to the other.
  absl::StatusOr<size_t> Scan(Direction direction, const BlockAccess& access = {}) {
    const bool forward = direction == Direction::kForward;
    TableIterator cursor(access);
    forward ? cursor.Seek(*table_, "") : cursor.SeekBefore(*table_, std::nullopt);
    size_t count = 0;
    for (; cursor.valid(); forward ? cursor.Next() : cursor.Prev()) ++count;
    SIFTDB_RETURN_IF_ERROR(cursor.status());
    return count;
  }

  void ExpectHolds(const EntryModel& model, const TableSettings& settings, ModelGenerator& random) {
    ASSERT_OK(Open(BuildTable(model, settings)));
    EXPECT_EQ(table_->properties().family, settings.family);
    EXPECT_EQ(table_->properties().key_count, model.size());
    EXPECT_EQ(FaultsOf(*table_), std::vector<absl::Status>());
    ASSERT_OK_AND_ASSIGN(const TableFilters filters, table_->ReadFilters());
    ASSERT_EQ(filters.keys.has_value(), settings.filter.bits_per_key > 0);

    // The cursor goes first, so that it meets both cached and uncached blocks.
    AnyTableCursor cursor(*table_, {CacheUse::kFill});
    EXPECT_TRUE(WalksLike(cursor, model, random));
    for (const auto& [key, entries] : model) {
      ASSERT_TRUE(filters.MayContain(HashKey(key)));
      for (const std::string& target : {key, random.KeyNear(key)}) {
        ASSERT_OK_AND_ASSIGN(const Entries found, LookUp(*table_, target, {CacheUse::kFill}));
        ASSERT_EQ(found, model.contains(target) ? model.at(target) : Entries());
      }
    }
  }

  SimulatedFileSystem files_;
  BlockCache cache_{256 << 10};
  std::unique_ptr<Table> table_;
};

TEST_F(TableTest, MatchesAMapUnderAnySettings) {
  const TableSettings all_settings[] = {
      {},
      kSmallBlocks,
      {.filter = {0}, .block_bytes = 1},
      {FamilyId{7}, {2.5, FilterDesign::kRibbon, {.length = 3}}, Codec::kSnappy, 32 << 10}};
  uint64_t seed = 0;
  for (const TableSettings& settings : all_settings) {
    for (const uint64_t writes : {1, 10, 2000}) {
      SCOPED_TRACE(testing::Message() << "seed " << ++seed);
      ModelGenerator random(seed);
      ExpectHolds(RandomEntries(random, writes), settings, random);
    }
  }
}

TEST_F(TableTest, HoldsTheEmptyKeyAlone) {
  ModelGenerator random(1);
  ExpectHolds({{"", {{1, std::nullopt}}}}, {}, random);
}

TEST_F(TableTest, HoldsARowLargerThanAnyReadAhead) {
  ModelGenerator random(1);
  EntryModel model = EvenKeys(100, 100);
  model[NumberedKey(101)] = {{202, random.Bytes(1 << 19)}, {201, random.Bytes(1 << 19)}};
  ExpectHolds(model, kSmallBlocks, random);
}

TEST_F(TableTest, SizesItsFilterByDistinctKeysDeletedOnesIncluded) {
  EntryModel model;
  for (uint64_t i = 0; i < 512; ++i) model[NumberedKey(i)] = {{2, std::nullopt}, {1, "value"}};
  ASSERT_OK(Open(BuildTable(model, {.filter = {7}})));
  EXPECT_EQ(8 * table_->ReadFilters()->key_filter_bytes(), 7 * model.size());
}

TEST_F(TableTest, UsesTheCacheOnlyAsAsked) {
  ASSERT_OK(Open(BuildTable(EvenKeys(100, 100))));
  ReadCounters counters;
  const auto file_reads = [&](CacheUse use) {
    const uint64_t before = files_.counts().reads;
    EXPECT_OK(LookUp(*table_, NumberedKey(0), {use, &counters}));
    return files_.counts().reads - before;
  };
  EXPECT_EQ(file_reads(CacheUse::kNone), 1);
  EXPECT_EQ(file_reads(CacheUse::kLookOnly), 1);
  EXPECT_EQ(cache_.used_bytes(), 0);
  EXPECT_EQ(file_reads(CacheUse::kFill), 1);
  EXPECT_EQ(file_reads(CacheUse::kFill), 0);
  EXPECT_EQ(file_reads(CacheUse::kLookOnly), 0);
  EXPECT_EQ(file_reads(CacheUse::kNone), 1);
  EXPECT_EQ(counters.Sum().of(ReadEvent::kCacheHit), 2);
  EXPECT_EQ(counters.Sum().of(ReadEvent::kCacheMiss), 4);
  table_.reset();
  EXPECT_EQ(cache_.used_bytes(), 0);
}

TEST_F(TableTest, AScanReadsAheadEitherWayAndSparesTheCache) {
  constexpr size_t kKeys = 8000;
  ASSERT_OK(Open(BuildTable(EvenKeys(kKeys, 100), kSmallBlocks)));
  for (const Direction direction : {Direction::kForward, Direction::kBackward}) {
    const uint64_t before = files_.counts().reads;
    EXPECT_EQ(Scan(direction, {CacheUse::kFill}).value_or(0), kKeys);
    EXPECT_LT(files_.counts().reads - before, table_->index().block_count() / 10);
  }
  EXPECT_LT(cache_.used_bytes(), table_->index().data_bytes() / 10);
}

TEST_F(TableTest, AScanThatIsRepeatedEndsUpInTheCache) {
  constexpr size_t kKeys = 100;
  ASSERT_OK(Open(BuildTable(EvenKeys(kKeys, 100), kSmallBlocks)));
  ASSERT_GT(table_->index().block_count(), 15);
  for (const CacheUse use : {CacheUse::kLookOnly, CacheUse::kFill}) {
    uint64_t before = 0;
    for (int scan = 0; scan < 20; ++scan) {
      before = files_.counts().reads;
      EXPECT_EQ(Scan(Direction::kForward, {use}).value_or(0), kKeys);
    }
    EXPECT_EQ(files_.counts().reads == before, use == CacheUse::kFill);
  }
}

// Reading ahead fetches the damaged block early, but must not blame or skip its neighbours.
TEST_F(TableTest, ACursorStopsExactlyAtADamagedBlockAndStaysStopped) {
  const EntryModel model = EvenKeys(100, 100);
  std::string bytes = BuildTable(model, {.block_bytes = 1});
  ASSERT_OK(Open(bytes));
  const uint64_t offset = table_->index().handle(50).offset;
  bytes[offset] ^= 1;
  ASSERT_OK(Open(bytes));

  TableIterator cursor({});
  size_t count = 0;
  for (cursor.Seek(*table_, ""); cursor.valid(); cursor.Next()) ++count;
  EXPECT_EQ(count, 50);
  cursor.Seek(*table_, "");
  EXPECT_FALSE(cursor.valid());
  const std::string place = kTestTablePath + (", offset " + std::to_string(offset));
  EXPECT_TRUE(HasCode(cursor.status(), StatusCode::kDataLoss, place));
  EXPECT_TRUE(HasCode(Scan(Direction::kBackward), StatusCode::kDataLoss, place));
}

TEST_F(TableTest, ASecondThreadWritesTheSameBytes) {
  for (const size_t keys : {1, 3000}) {
    const EntryModel model = EvenKeys(keys, 1000);
    EXPECT_TRUE(BuildTable(model, {.use_second_thread = true}) == BuildTable(model)) << keys;
  }
}

TEST_F(TableTest, AScanReportsEachFailedRead) {
  ASSERT_OK(Open(BuildTable(EvenKeys(200, 100), kSmallBlocks)));
  const uint64_t before = files_.counts().reads;
  ASSERT_OK(Scan(Direction::kForward));
  const uint64_t read_count = files_.counts().reads - before;
  for (uint64_t skip = 0; skip < read_count; ++skip) {
    files_.SetFault(Fault{.skip = skip});
    EXPECT_TRUE(HasCode(Scan(Direction::kForward), StatusCode::kInternal, kTestTablePath)) << skip;
  }
}

TEST_F(TableTest, NoticesAFlippedBitInEveryByteAndEveryTruncation) {
  const std::string bytes = BuildTable(EvenKeys(12, 20), {.block_bytes = 100});
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string flipped = bytes;
    flipped[at] ^= 1 << at % 8;
    absl::Status status = Open(flipped);
    if (status.ok()) status = table_->ReadFilters().status();
    if (status.ok()) status = Scan(Direction::kForward).status();
    ASSERT_TRUE(HasCode(status, StatusCode::kDataLoss, kTestTablePath)) << at;
    ASSERT_TRUE(HasCode(Open(bytes.substr(0, at)), StatusCode::kDataLoss, kTestTablePath)) << at;
  }
}

TEST_F(TableTest, NoticesAFileCutShortAfterItWasOpened) {
  ASSERT_OK(Open(BuildTable(EvenKeys(12, 20))));
  files_.WriteFile(kTestTablePath, "short");
  EXPECT_TRUE(HasCode(LookUp(*table_, NumberedKey(0)), StatusCode::kDataLoss, "cut short"));
}

}  // namespace
}  // namespace siftdb::test
