// The decoders of a table: each kind of block alone, and a whole file from its footer on.

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "table/read/table_iterator.h"
#include "tests/fuzz/targets.h"
#include "tests/table/faults.h"
#include "tests/table/table_bytes.h"
#include "util/filter/hash_filter.h"

namespace siftdb::test {

using namespace internal;

namespace {

// A compressed input can hold thousands of rows, and searching for them all would be slow.
constexpr size_t kMaxSearches = 16;

std::vector<EntryModel> SeedModels() {
  return {{{"", {{1, ""}}}},
          {{"apple", {{9, "red"}, {7, std::nullopt}, {0, "green"}}},
           {"apricot", {{Raw(kMaxSequence), std::string(200, 'x')}}},
           {std::string(9, '\xff'), {{3, std::nullopt}}}},
          EvenKeys(20, 12)};
}

// A frame without its checksum.
std::vector<std::string> BlockSeeds() {
  std::vector<std::string> seeds;
  std::vector<EntryModel> models = SeedModels();
  EntryModel& in_columns = models.emplace_back();
  for (uint64_t i = 0; i < 100; ++i) in_columns[NumberedKey(i)] = {{1, ""}};
  for (const EntryModel& model : models) {
    for (const Codec codec : {Codec::kNone, Codec::kSnappy, Codec::kZstd}) {
      std::string& frame = seeds.emplace_back();
      AppendDataFrame(BuildDataBlock(model), codec, kTestTableId, 0, frame);
      frame.resize(frame.size() - sizeof(uint64_t));
    }
  }
  return seeds;
}

bool FuzzBlock(std::string_view input) {
  std::string frame = std::string(input) + std::string(sizeof(uint64_t), '\0');
  RepairFrame(frame, {0, frame.size()}, kTestTableId);
  const absl::StatusOr<BlockRef> contents = DecodeFrame(frame, kTestTableId, 0);
  DataBlock block;
  if (!Accepted(contents.status()) || !block.Parse((*contents)->bytes())) return false;

  Row row;
  std::vector<std::string_view> suffixes;
  for (size_t position = 0; position < block.row_count(); ++position) {
    if (!block.Read(position, row)) continue;
    Require(!EntriesOf(row).empty(), "a row has an entry");
    suffixes.push_back(row.suffix);
  }
  const bool sound = suffixes.size() == block.row_count() &&
                     std::ranges::adjacent_find(suffixes, std::greater_equal()) == suffixes.end();

  for (size_t i = 0; i < suffixes.size(); i += suffixes.size() / kMaxSearches + 1) {
    const std::string key = std::string(block.prefix()).append(suffixes[i]);
    size_t position = 0;
    const bool searched = block.LowerBound(key, position);
    Require(position <= block.row_count(), "a search stays in the block");
    Require(!sound || (searched && position == i), "a search of a sound block finds the row");

    const bool found =
        block.Find(key, KeyHash{block.fingerprint(i)}, row) == DataBlock::Match::kFound;
    Require(found ? row.suffix == suffixes[i] : !sound, "a lookup finds its own key and no other");
  }
  return sound;
}

// The size of the data as a varint, then the index.
std::vector<std::string> IndexSeeds() {
  constexpr uint64_t kBlockBytes = 100;
  std::vector<std::string> seeds;
  for (const EntryModel& model : SeedModels()) {
    IndexBuilder index;
    for (const auto& [key, entries] : model) {
      index.AddSeparator(key, key);
      index.AddSize(kBlockBytes);
    }
    AppendVarint(seeds.emplace_back(), model.size() * kBlockBytes);
    seeds.back() += index.Encode();
  }
  return seeds;
}

bool FuzzIndex(std::string_view input) {
  ByteReader reader(input);
  const uint64_t data_bytes = reader.Varint();
  const absl::StatusOr<BlockIndex> index = BlockIndex::Decode(reader.Rest(), data_bytes);
  if (!Accepted(index.status())) return false;

  uint64_t offset = 0;
  for (size_t block = 0; block < index->block_count(); ++block) {
    const BlockHandle handle = index->handle(block);
    Require(handle.offset == offset && handle.size <= data_bytes - offset, "blocks lie end to end");
    offset = handle.end();
    const std::string separator = index->separator(block);
    Require(index->Find(separator) == block && index->Find(KeyAfter(separator)) == block + 1,
            "a separator is the last key of its block");
  }
  Require(offset == data_bytes, "the blocks fill the data");
  return true;
}

std::vector<std::string> FilterSeeds() {
  std::vector<std::string> seeds;
  const std::vector<KeyHash> hashes = {HashKey("one"), HashKey("two")};
  for (const double bits_per_key : {1.0, 10.0, 64.0}) {
    for (const FilterDesign design : {FilterDesign::kBloom, FilterDesign::kRibbon}) {
      seeds.push_back(
          HashFilter::Build(design, OnePiece(hashes), bits_per_key, Raw(kTestTableId)).Encode());
    }
  }
  // A built fuse filter has tens of kilobytes. This is the least that has both widths of cell.
  std::string& fuse = seeds.emplace_back();
  AppendFixed(fuse, FilterDesign::kFuse);
  AppendFixed(fuse, uint8_t{6});    // segment bits
  AppendFixed(fuse, uint8_t{2});    // tail bits
  AppendFixed(fuse, uint32_t{4});   // segments
  AppendFixed(fuse, uint32_t{64});  // narrow cells
  fuse.append(sizeof(uint64_t) + 256 + (2 * 256 - 64) / 8, '\0');
  return seeds;
}

bool FuzzFilter(std::string_view input) {
  const absl::StatusOr<HashFilter> filter = HashFilter::Decode(input);
  if (!Accepted(filter.status())) return false;
  Require(filter->Encode() == input, "a filter has one encoding");
  const double rate = filter->ExpectedRate();
  Require(rate >= 0 && rate <= 1, "a rate is a probability");

  for (size_t size = 0; size < kMaxSearches; ++size) {
    const KeyHash hash = HashKey(input.substr(0, size));
    const bool passes = filter->MayContain(hash);
    // Few keys get as far as the tails by themselves.
    const FuseProbe* const fuse = filter->fuse();
    Require(fuse == nullptr || passes == (fuse->TailsPass(hash) && fuse->HeadsPass(hash)),
            "the steps agree");
    Require(filter->bloom() == nullptr ||
                passes == filter->bloom()->MayContain(hash, ProbeKind::kPortable),
            "the probes agree");
  }
  return true;
}

std::vector<std::string> PrefixSeeds() {
  std::vector<std::string> seeds;
  for (const PrefixRule& rule : {PrefixRule{.length = 2}, PrefixRule{.delimiter = '/'}}) {
    FilterBuilder builder({.prefix = rule});
    for (const std::string_view key : {"one/1", "two/2"}) builder.Add(key, HashKey(key));
    seeds.push_back(builder.Finish(Raw(kTestTableId)).prefixes.value().Encode());
  }
  return seeds;
}

bool FuzzPrefix(std::string_view input) {
  absl::StatusOr<PrefixFilter> filter = PrefixFilter::Decode(input);
  if (!Accepted(filter.status())) return false;
  const TableFilters filters = {std::nullopt, *std::move(filter)};
  for (size_t size = 0; size < kMaxSearches; ++size) {
    const std::optional<bool> answer = filters.MayHavePrefix(input.substr(0, size));
    Require(!answer.has_value() || filters.MayHavePrefix(input) == answer,
            "keys with one prefix get one answer");
  }
  return true;
}

// With and without statistics and further blocks.
std::vector<std::string> PropertiesSeeds() {
  TableProperties properties;
  properties.CountKey("key");
  const std::string bare = properties.Encode();
  properties.MarkIngested(Sequence{9}, WallTime());
  properties.optional_blocks = {{2, {100, 20}}};
  properties.prefix_filter = {120, 30};
  properties.statistics = {3, WallTime(), {{KeyHash{1}, 0, 4096}, {KeyHash{2}, 7, 1, WallTime()}}};
  return {bare, properties.Encode()};
}

bool FuzzProperties(std::string_view input) {
  const absl::StatusOr<TableProperties> properties = TableProperties::Decode(input);
  if (!Accepted(properties.status())) return false;
  const absl::StatusOr<TableProperties> again = TableProperties::Decode(properties->Encode());
  Require(again.ok() && *again == *properties, "properties and statistics survive encoding");
  for (const auto& [type, handle] : properties->optional_blocks)
    Require(type % 2 == 0, "only a block of an even type is skipped");
  return true;
}

// A whole table. The blocks are small, so that there are enough of them for reading ahead.
std::vector<std::string> FooterSeeds() {
  std::vector<std::string> seeds;
  for (const EntryModel& model : SeedModels()) {
    seeds.push_back(BuildTable(model, {.codec = Codec::kNone, .block_bytes = 48}));
    seeds.push_back(BuildTable(model, {.filter = {0}, .block_bytes = 256}));
    seeds.push_back(BuildTable(model, {.filter = {10, FilterDesign::kRibbon, {.length = 2}},
                                       .codec = Codec::kZstd,
                                       .block_bytes = 256}));
  }
  return seeds;
}

// The hashes of the keys met, until the end or an error.
std::vector<KeyHash> ScanTable(const Table& table, Direction direction) {
  const bool forward = direction == Direction::kForward;
  std::vector<KeyHash> hashes;
  TableIterator cursor({});
  forward ? cursor.Seek(table, "") : cursor.SeekBefore(table, std::nullopt);
  for (; cursor.valid(); forward ? cursor.Next() : cursor.Prev()) {
    hashes.push_back(HashKey(cursor.key()));
  }
  Accepted(cursor.status());
  return hashes;
}

bool FuzzFooter(std::string_view input) {
  std::string bytes(input);
  RepairTable(bytes);
  SimulatedFileSystem files;
  BlockCache cache(1024);
  const auto opened = OpenTable(files, bytes, &cache);
  if (!Accepted(opened.status())) return false;
  const Table& table = **opened;
  const TableProperties& properties = table.properties();
  const auto again = TableProperties::Decode(properties.Encode());
  Require(again.ok() && again->Encode() == properties.Encode(), "properties survive encoding");

  const std::vector<absl::Status> faults = FaultsOf(table);
  Require(std::ranges::none_of(faults, Accepted), "a fault is an error");
  const bool sound = faults.empty();

  const std::vector<KeyHash> forward = ScanTable(table, Direction::kForward);
  std::vector<KeyHash> backward = ScanTable(table, Direction::kBackward);
  std::ranges::reverse(backward);
  Require(!sound || (forward.size() == properties.key_count && forward == backward),
          "a verified table scans whole, both ways");

  for (const std::string& key : {properties.smallest_key, properties.largest_key}) {
    const absl::StatusOr<Entries> found = LookUp(table, key, {CacheUse::kFill});
    TableIterator cursor({CacheUse::kFill});
    cursor.SeekBefore(table, key);
    cursor.Seek(table, key);
    const bool agree = Accepted(found.status()) && cursor.valid() && cursor.key() == key &&
                       EntriesOf(cursor.row()) == *found;
    Require(agree || !sound, "a lookup and a seek agree in a verified table");
  }
  return sound;
}

}  // namespace

std::vector<FuzzTarget> TableFuzzTargets() {
  return {{"block", BlockSeeds, FuzzBlock},
          {"index", IndexSeeds, FuzzIndex},
          {"filter", FilterSeeds, FuzzFilter},
          {"prefix", PrefixSeeds, FuzzPrefix},
          {"properties", PropertiesSeeds, FuzzProperties},
          {"footer", FooterSeeds, FuzzFooter}};
}

}  // namespace siftdb::test
