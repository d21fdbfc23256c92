// Each part of a table alone.

#include <string>
#include <vector>

#include "table/build/data_block_builder.h"
#include "table/format/columns.h"
#include "table/format/data_block.h"
#include "table/format/table_filters.h"
#include "tests/support/status_matchers.h"
#include "tests/table/table_bytes.h"

namespace siftdb::test {
namespace {

using namespace internal;
using namespace std::string_literals;
using absl::StatusCode;

// Nothing shorter than `bytes`, and nothing longer, may decode.
void ExpectOnlyWholeDecodes(const std::string& bytes,
                            absl::FunctionRef<absl::Status(std::string_view)> decode) {
  EXPECT_OK(decode(bytes));
  EXPECT_TRUE(HasCode(decode(bytes + '\0'), StatusCode::kDataLoss));
  for (size_t size = 0; size < bytes.size(); ++size) {
    ASSERT_TRUE(HasCode(decode(bytes.substr(0, size)), StatusCode::kDataLoss)) << size;
  }
}

TEST(BlockFrame, DecodesOnlyWholeInItsOwnPlaceAndTable) {
  const std::string contents(300, 'x');
  for (const Codec codec : {Codec::kNone, Codec::kSnappy}) {
    std::string frame;
    AppendFrame(contents, codec, kTestTableId, 4096, frame);
    EXPECT_EQ(frame.size() < contents.size(), codec == Codec::kSnappy);
    ASSERT_OK_AND_ASSIGN(const BlockRef block, DecodeFrame(frame, kTestTableId, 4096));
    EXPECT_EQ(block->bytes(), contents);

    EXPECT_TRUE(HasCode(DecodeFrame(frame, kTestTableId, 8192), StatusCode::kDataLoss));
    EXPECT_TRUE(HasCode(DecodeFrame(frame, TableId{1}, 4096), StatusCode::kDataLoss));
    ExpectOnlyWholeDecodes(frame, [](std::string_view bytes) {
      return DecodeFrame(bytes, kTestTableId, 4096).status();
    });
  }
}

TEST(BlockFrame, TellsAnUnknownCodecFromDamage) {
  std::string frame;
  AppendFrame("contents", Codec::kNone, kTestTableId, 0, frame);
  frame[frame.size() - kBlockTrailerBytes] = 99;
  EXPECT_TRUE(HasCode(DecodeFrame(frame, kTestTableId, 0), StatusCode::kDataLoss));
  RepairFrame(frame, {0, frame.size()}, kTestTableId);
  EXPECT_TRUE(HasCode(DecodeFrame(frame, kTestTableId, 0), StatusCode::kUnimplemented));
}

TEST(Columns, TakeEachRowsBytesInTurnAndGiveThemBack) {
  ModelGenerator random(1);
  for (uint8_t width = 0; width <= 25; ++width) {
    for (const uint16_t height : {0, 1, 7, 8, 9, 300}) {
      const Grid grid{height, width};
      const size_t head = random.Below(3);
      const std::string rows = random.Bytes(head + grid.size_bytes());
      std::string expected = rows.substr(0, head);
      for (size_t column = 0; column < width; ++column) {
        for (size_t at = head + column; at < rows.size(); at += width) expected += rows[at];
      }
      std::string columns(rows.size(), '?');
      ToColumns(rows, grid, columns.data());
      ASSERT_EQ(columns, expected) << height << " by " << int{width};
      std::string again(rows.size(), '?');
      FromColumns(columns, grid, again.data());
      ASSERT_EQ(again, rows) << height << " by " << int{width};
    }
  }
}

TEST(BlockFrame, PutsTinyEqualRowsInColumnsOnlyIfThatHalvesThem) {
  ModelGenerator random(1);
  EntryModel ordered;
  EntryModel scattered;
  for (uint64_t i = 0; i < 300; ++i) {
    ordered[NumberedKey(i)] = {{5000 + i, ""}};
    scattered[random.Bytes(8)] = {{5000 + i, ""}};
  }
  for (const Codec codec : {Codec::kNone, Codec::kSnappy, Codec::kZstd}) {
    for (const EntryModel* model : {&ordered, &scattered}) {
      const std::string contents = BuildDataBlock(*model);
      std::string plain;
      std::string frame;
      AppendFrame(contents, codec, kTestTableId, 0, plain);
      AppendDataFrame(contents, codec, kTestTableId, 0, frame);
      ASSERT_OK_AND_ASSIGN(const BlockRef block, DecodeFrame(frame, kTestTableId, 0));
      EXPECT_EQ(block->bytes(), contents);
      EXPECT_TRUE(IsKnownEncoding(frame[frame.size() - kBlockTrailerBytes]));
      if (codec == Codec::kNone || model == &scattered) {
        EXPECT_EQ(frame, plain);
        continue;
      }
      EXPECT_LT(frame.size(), contents.size() / 3);
      frame[frame.size() - kBlockTrailerBytes - 1] = 99;  // the width
      RepairFrame(frame, {0, frame.size()}, kTestTableId);
      EXPECT_TRUE(HasCode(DecodeFrame(frame, kTestTableId, 0), StatusCode::kDataLoss, "fit"));
    }
  }
}

void ExpectBlockHolds(std::string_view bytes, const EntryModel& model, ModelGenerator& random) {
  DataBlock block;
  ASSERT_TRUE(block.Parse(bytes));
  ASSERT_EQ(block.row_count(), model.size());
  size_t position = 0;
  for (const auto& [key, entries] : model) {
    Row row;
    ASSERT_TRUE(block.Read(position++, row));
    ASSERT_EQ(std::string(block.prefix()).append(row.suffix), key);
    ASSERT_EQ(EntriesOf(row), entries);

    for (const std::string& target : {key, random.KeyNear(key), random.Key()}) {
      SCOPED_TRACE(testing::PrintToString(target));
      size_t bound = 0;
      ASSERT_TRUE(block.LowerBound(target, bound));
      ASSERT_EQ(bound, std::distance(model.begin(), model.lower_bound(target)));
      // With this row's fingerprint, so that only the key itself can tell them apart.
      const bool is_other = !model.contains(target);
      const DataBlock::Match match = block.Find(target, HashKey(is_other ? key : target), row);
      ASSERT_EQ(match, is_other ? DataBlock::Match::kAbsent : DataBlock::Match::kFound);
      ASSERT_TRUE(is_other || EntriesOf(row) == model.at(target));
    }
  }
}

TEST(DataBlock, HoldsWhatItsBuilderWasGiven) {
  for (const size_t target_bytes : {size_t{1}, size_t{4096}, DataBlockBuilder::kMaxTargetBytes}) {
    SCOPED_TRACE(testing::Message() << "target and seed " << target_bytes);
    ModelGenerator random(target_bytes);
    DataBlockBuilder builder(target_bytes);
    EntryModel added;
    for (const auto& [key, entries] : RandomEntries(random, 1500)) {
      if (!builder.TryAdd(key, HashKey(key), entries.front().view())) {
        ExpectBlockHolds(builder.Finish(), std::exchange(added, {}), random);
        ASSERT_TRUE(builder.empty());
        ASSERT_TRUE(builder.TryAdd(key, HashKey(key), entries.front().view()));
      }
      for (size_t i = 1; i < entries.size(); ++i) builder.AddOlder(entries[i].view());
      added[key] = entries;
    }
    ExpectBlockHolds(builder.Finish(), added, random);
  }
}

TEST(DataBlock, HasNoOffsetsIfAllRowsButTheLastAreEqual) {
  constexpr uint64_t kRows = 20;
  ModelGenerator random(1);
  const auto row_bytes = [&](const EntryModel& model) {
    const std::string bytes = BuildDataBlock(model);
    ExpectBlockHolds(bytes, model, random);
    DataBlock block;
    return block.Parse(bytes) ? block.row_bytes() : SIZE_MAX;
  };
  EntryModel equal;
  for (uint64_t i = 0; i < kRows; ++i) equal[NumberedKey(i)] = {{7, "value"}};
  EXPECT_EQ(row_bytes(equal), 1 + 2 + 1 + 5);
  for (uint64_t odd = 0; odd < kRows; ++odd) {
    const std::pair<std::string, Entries> changes[] = {{"", {{7, "longer"}}},
                                                       {"", {{8, "value"}}},  // a longer tag
                                                       {"", {{7, "value"}, {6, ""}}},
                                                       {"+", {{7, "value"}}}};
    for (const auto& [tail, entries] : changes) {
      EntryModel model = equal;
      model.erase(NumberedKey(odd));
      model[NumberedKey(odd) + tail] = entries;
      EXPECT_EQ(row_bytes(model), odd + 1 == kRows ? row_bytes(equal) : 0) << odd;
    }
  }
}

// Without their prefix these rows would overflow the block's 16-bit offsets.
TEST(DataBlock, RefusesAKeyThatWouldCostItsLongPrefix) {
  constexpr size_t kTarget = DataBlockBuilder::kMaxTargetBytes;
  DataBlockBuilder builder(kTarget);
  for (uint64_t number = 0; number < 100; ++number) {
    const std::string key = std::string(1000, 'a') + NumberedKey(number);
    ASSERT_TRUE(builder.TryAdd(key, HashKey(key), {}));
  }
  EXPECT_FALSE(builder.TryAdd("b", HashKey("b"), {}));
  EXPECT_LT(builder.Finish().size(), 3000);
}

TEST(DataBlock, NoticesMalformedRows) {
  const auto can_read = [](const std::string& offset_and_row) {
    const std::string bytes = "\1\0?"s + offset_and_row;  // one row, no prefix, a fingerprint
    DataBlock block;
    Row row;
    return block.Parse(bytes) && block.Read(0, row);
  };
  EXPECT_TRUE(can_read("\0\0\1k\x11v"s));
  EXPECT_TRUE(can_read("\0\0\1k\x29\1v\x10"s));
  EXPECT_FALSE(can_read("\7\0\1k\x11v"s)) << "starts past the end";
  EXPECT_FALSE(can_read("\0\0\7k\x11v"s)) << "the key runs past the end";
  EXPECT_FALSE(can_read("\0\0\1k"s)) << "no entry";
  EXPECT_FALSE(can_read("\0\0\1k\x17v"s)) << "an unknown kind";
  EXPECT_FALSE(can_read("\0\0\1k\x29\1v"s)) << "the older entry is missing";
  EXPECT_FALSE(DataBlock().Parse("\0\0"s)) << "no rows";
  EXPECT_TRUE(DataBlock().Parse("\0\4\0\1\0?\1k\x11v"s));
  EXPECT_FALSE(DataBlock().Parse("\0\0\0\1\0?\1k\x11v"s)) << "equal rows of no size";
  EXPECT_FALSE(DataBlock().Parse("\0\4\0\0\0?\1k\x11v"s)) << "no equal rows";
}

void AddBlock(IndexBuilder& index, uint64_t size_bytes, std::string_view last_key,
              std::string_view next_key) {
  index.AddSeparator(last_key, next_key);
  index.AddSize(size_bytes);
}

TEST(BlockIndex, LeadsEachKeyToItsBlock) {
  ModelGenerator random(1);
  std::vector<std::string> keys;
  for (const auto& [key, entries] : RandomEntries(random, 2000)) keys.push_back(key);
  const size_t block_count = keys.size() / 2;
  keys.resize(2 * block_count);

  // Block `i` has two keys and `i + 1` bytes.
  IndexBuilder builder;
  for (size_t i = 0; i < block_count; ++i) {
    AddBlock(builder, i + 1, keys[2 * i + 1], keys[std::min(2 * i + 2, keys.size() - 1)]);
  }
  ASSERT_OK_AND_ASSIGN(const BlockIndex index,
                       BlockIndex::Decode(builder.Encode(), block_count * (block_count + 1) / 2));
  ASSERT_EQ(index.block_count(), block_count);
  for (size_t i = 0; i < block_count; ++i) {
    ASSERT_EQ(index.Find(keys[2 * i]), i);
    ASSERT_EQ(index.Find(keys[2 * i + 1]), i);
    ASSERT_EQ(index.handle(i), (BlockHandle{i * (i + 1) / 2, i + 1}));
  }
  EXPECT_EQ(index.Find(KeyAfter(keys.back())), block_count);
}

TEST(BlockIndex, ShortensSeparatorsAndRefusesWhatDoesNotAddUp) {
  IndexBuilder builder;
  AddBlock(builder, 10, "apple", "apricot");
  AddBlock(builder, 20, "avocado", "avocado");
  ASSERT_OK_AND_ASSIGN(const BlockIndex index, BlockIndex::Decode(builder.Encode(), 30));
  EXPECT_EQ(index.separator(0), "apr");
  EXPECT_EQ(index.separator(1), "avocado");

  ExpectOnlyWholeDecodes(builder.Encode(), [](std::string_view bytes) {
    return BlockIndex::Decode(bytes, 30).status();
  });
  EXPECT_TRUE(HasCode(BlockIndex::Decode(builder.Encode(), 29), StatusCode::kDataLoss));
  EXPECT_TRUE(HasCode(BlockIndex::Decode(builder.Encode(), 31), StatusCode::kDataLoss));
  AddBlock(builder, 10, "ash", "ash");
  EXPECT_TRUE(HasCode(BlockIndex::Decode(builder.Encode(), 40), StatusCode::kDataLoss));
}

TEST(PrefixFilter, DescribesItself) {
  for (const PrefixRule rule : {PrefixRule{.length = 2}, PrefixRule{.delimiter = '/'}}) {
    FilterBuilder builder({.bits_per_key = 20, .prefix = rule});
    for (const std::string_view key : {"a", "a/1", "a/2", "b/"}) builder.Add(key, HashKey(key));
    const std::string bytes = builder.Finish(/*seed=*/77).prefixes.value().Encode();
    TableFilters filters;
    ASSERT_OK_AND_ASSIGN(filters.prefixes, PrefixFilter::Decode(bytes));
    EXPECT_EQ(filters.MayHavePrefix("a/"), true);
    EXPECT_EQ(filters.MayHavePrefix("b/9"), true);
    EXPECT_EQ(filters.MayHavePrefix("c/"), false);
    EXPECT_EQ(filters.MayHavePrefix("c"), std::nullopt);
    ExpectOnlyWholeDecodes(bytes,
                           [](std::string_view cut) { return PrefixFilter::Decode(cut).status(); });
  }
}

TEST(TableProperties, SumUpTheEntries) {
  TableProperties properties;
  properties.family = FamilyId{3};
  properties.CountKey("apple");
  properties.CountEntry({Sequence{9}, EntryKind::kDeletion, {}});
  properties.CountEntry({Sequence{4}, EntryKind::kValue, "red"});
  properties.CountKey("fig");
  properties.CountEntry({Sequence{7}, EntryKind::kValue, "ripe"});
  EXPECT_EQ(RowTally(properties),
            (RowTally{2, 3, 1, 8, 7, Sequence{4}, Sequence{9}, "apple", "fig", {}}));

  std::string bytes = properties.Encode();
  ASSERT_OK_AND_ASSIGN(const TableProperties decoded, TableProperties::Decode(bytes));
  EXPECT_EQ(decoded, properties);
  ExpectOnlyWholeDecodes(
      bytes, [](std::string_view cut) { return TableProperties::Decode(cut).status(); });

  bytes.replace(bytes.size() - 1, 1, "\1\5\0\0"s);  // lists one further block
  EXPECT_TRUE(HasCode(TableProperties::Decode(bytes), StatusCode::kUnimplemented, "type 5"));
  properties.largest_key = "a";
  EXPECT_TRUE(HasCode(TableProperties::Decode(properties.Encode()), StatusCode::kDataLoss));
}

TEST(Footer, AcceptsOnlyHandlesThatRunUpToIt) {
  const Footer footer{{100, 20}, {120, 30}, {150, 40}, kTestTableId};
  EXPECT_EQ(footer.Encode().size(), Footer::kBytes);
  ASSERT_OK_AND_ASSIGN(const Footer decoded, Footer::Decode(footer.Encode(), 190));
  EXPECT_EQ(decoded, footer);
  ExpectOnlyWholeDecodes(footer.Encode(),
                         [](std::string_view cut) { return Footer::Decode(cut, 190).status(); });

  EXPECT_TRUE(HasCode(Footer::Decode(footer.Encode(), 191), StatusCode::kDataLoss));
  // A gap, an overlap, and a handle whose end wraps around to the right place.
  for (const BlockHandle filter : {BlockHandle{100, 19}, {100, 21}, {121, ~uint64_t{0}}}) {
    Footer wrong = footer;
    wrong.filter = filter;
    EXPECT_TRUE(HasCode(Footer::Decode(wrong.Encode(), 190), StatusCode::kDataLoss));
  }
}

}  // namespace
}  // namespace siftdb::test
