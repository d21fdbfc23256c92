// What a table's properties say beyond its rows: statistics, further blocks, and being ingested.

#include "table/format/properties.h"

#include <chrono>
#include <map>
#include <memory>
#include <string>

#include "table/build/data_block_builder.h"
#include "tests/support/status_matchers.h"
#include "tests/table/faults.h"
#include "tests/table/table_bytes.h"

namespace siftdb::test {
namespace {

using namespace internal;
using absl::StatusCode;

// A table without filters, whose end a test writes anew.
class PropertiesTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK_AND_ASSIGN(sound_, OpenTable(sound_files_, sound_bytes_));
    properties_ = sound_->properties();
    bytes_ = sound_bytes_.substr(0, sound_->index().data_bytes());
  }

  BlockHandle AddBlock(std::string_view contents) {
    const uint64_t offset = bytes_.size();
    std::string frame;
    AppendFrame(contents, Codec::kNone, kTestTableId, offset, frame);
    bytes_ += frame;
    return {offset, frame.size()};
  }

  absl::StatusOr<std::unique_ptr<Table>> Finish() {
    Footer footer = sound_->file().footer();
    footer.filter = {bytes_.size(), 0};
    footer.index = AddBlock(sound_->file().ReadBlock(footer.index).value()->bytes());
    footer.properties = AddBlock(properties_.Encode());
    return OpenTable(files_, bytes_ + footer.Encode());
  }

  const EntryModel model_ = {{"apple", {{0, "red"}}}, {"grape", {{0, ""}}}};
  const std::string sound_bytes_ = BuildTable(model_, {.filter = {0}});
  SimulatedFileSystem sound_files_;
  SimulatedFileSystem files_;
  std::unique_ptr<Table> sound_;
  TableProperties properties_;
  std::string bytes_;
};

TEST_F(PropertiesTest, ComeBackFromTheirBytesWithOrWithoutStatistics) {
  properties_.statistics.reset();
  const size_t bare_size = properties_.Encode().size();
  EXPECT_EQ(TableProperties::Decode(properties_.Encode()).value(), properties_);
  properties_.statistics = {3, WallTime(), {{KeyHash{1}, 0, 0}, {KeyHash{2}, 7, 4096, WallTime()}}};
  const std::string bytes = properties_.Encode();
  EXPECT_EQ(TableProperties::Decode(bytes).value(), properties_);
  for (size_t size = 0; size <= bytes.size() + 1; ++size) {
    // The last two bytes tell of large values, and may be left out as well.
    const bool is_whole = size == bare_size || size == bytes.size() - 2 || size == bytes.size();
    EXPECT_TRUE(HasCode(TableProperties::Decode((bytes + '\0').substr(0, size)),
                        is_whole ? StatusCode::kOk : StatusCode::kDataLoss))
        << size;
  }
}

TEST_F(PropertiesTest, BlocksOfUnknownEvenTypesAreSkipped) {
  properties_.optional_blocks = {{2, AddBlock("from a later version")}, {1000, AddBlock("")}};
  ASSERT_OK_AND_ASSIGN(const auto table, Finish());
  EXPECT_THAT(FaultsOf(*table), testing::IsEmpty());
  for (const auto& [key, entries] : model_) EXPECT_EQ(LookUp(*table, key).value(), entries);
}

TEST_F(PropertiesTest, ASkippedBlockIsStillVerified) {
  properties_.optional_blocks = {{2, AddBlock("from a later version")}};
  bytes_.back() ^= 1;
  ASSERT_OK_AND_ASSIGN(const auto table, Finish());
  ASSERT_EQ(FaultsOf(*table).size(), 1);
  EXPECT_TRUE(HasCode(FaultsOf(*table)[0], StatusCode::kDataLoss, "checksum"));
}

TEST_F(PropertiesTest, ABlockOfAnUnknownOddTypeIsRefused) {
  properties_.optional_blocks = {{3, AddBlock("from a later version")}};
  EXPECT_TRUE(HasCode(Finish(), StatusCode::kUnimplemented, "type 3: upgrade"));
}

TEST_F(PropertiesTest, FurtherBlocksMustLieEndToEnd) {
  properties_.optional_blocks = {{2, AddBlock("listed")}};
  AddBlock("not listed");
  EXPECT_TRUE(HasCode(Finish(), StatusCode::kDataLoss, "out of place"));
}

TEST_F(PropertiesTest, AnIngestedTablesValuesTakeItsSequenceNumberAndDeadline) {
  const WallTime deadline{std::chrono::hours(1)};
  properties_.MarkIngested(Sequence{9}, deadline);
  ASSERT_OK_AND_ASSIGN(const auto table, Finish());
  EXPECT_THAT(FaultsOf(*table), testing::IsEmpty());
  Row row;
  row.newest = {{}, EntryKind::kValue, "red"};
  table->ApplyGlobals(row);
  EXPECT_EQ(row.newest.sequence, Sequence{9});
  EXPECT_EQ(row.newest.deadline(), deadline);
  EXPECT_EQ(row.newest.payload(), "red");
}

// Its values have no deadline in front, so none may be looked for there.
TEST_F(PropertiesTest, AnIngestedTableThatExpiresNeverKeepsItsValuesWhole) {
  properties_.MarkIngested(Sequence{9});
  properties_.has_deadlines = true;
  ASSERT_OK_AND_ASSIGN(const auto table, Finish());
  Row row;
  row.newest = {{}, EntryKind::kValue, "longer than a deadline"};
  table->ApplyGlobals(row);
  EXPECT_EQ(row.newest.deadline(), kNever);
  EXPECT_EQ(row.newest.payload(), "longer than a deadline");
}

TEST(TableStatistics, EachSampleNamesAKeyAndItsBlock) {
  const EntryModel model = EvenKeys(1000, 100);
  SimulatedFileSystem files;
  ASSERT_OK_AND_ASSIGN(const auto table, OpenTable(files, BuildTable(model)));
  std::map<KeyHash, uint64_t> blocks;
  for (const auto& [key, entries] : model) blocks[HashKey(key)] = table->index().Find(key);
  const TableStatistics statistics = table->properties().statistics.value();
  EXPECT_GT(statistics.samples.size(), 20);
  for (const KeySample& sample : statistics.samples)
    EXPECT_EQ(sample.block, blocks.at(sample.hash));
}

TEST(TableEntries, OfTheReservedKindsAreRefused) {
  for (const EntryKind kind : {EntryKind{5}, EntryKind{7}}) {
    DataBlockBuilder builder(DataBlockBuilder::kMaxTargetBytes);
    ASSERT_TRUE(
        builder.TryAdd("key", HashKey("key"), {Sequence{1}, kind, "longer than a deadline"}));
    DataBlock block;
    ASSERT_TRUE(block.Parse(builder.Finish()));
    Row row;
    EXPECT_FALSE(block.Read(0, row));
  }
}

}  // namespace
}  // namespace siftdb::test
