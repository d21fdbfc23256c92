#include "tools/inspect/table_report.h"

#include <bit>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tools/report/progress.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

using internal::BlockHandle;
using internal::Table;
using internal::TableProperties;
using Fields = std::vector<Report::Field>;

std::vector<Fields> DescribeLayout(const Table& table) {
  const internal::Footer& footer = table.file().footer();
  const std::pair<const char*, BlockHandle> parts[] = {
      {"data blocks", {0, table.index().data_bytes()}},
      {"prefix filter", table.properties().prefix_filter.value_or(BlockHandle())},
      {"filter", footer.filter},
      {"index", footer.index},
      {"properties", footer.properties},
      {"footer", {footer.properties.end(), internal::Footer::kBytes}}};
  std::vector<Fields> rows;
  for (const auto& [name, part] : parts) {
    if (part.size == 0) continue;
    rows.push_back({{"part", Cell::Text(name)},
                    {"offset", Cell::Ordinal(part.offset)},
                    {"bytes", Cell::Bytes(part.size)},
                    {"share", Cell::Share(part.size, table.file().size_bytes())}});
  }
  return rows;
}

Fields DescribeFile(const Table& table) {
  static_assert(internal::kTableFormat.version == 1, "print the version that the file has");
  constexpr const char* kMakers[] = {"flush or compaction", "TableWriter", "ingest",
                                     "range deletions"};
  const auto id = absl::Hex(internal::Raw(table.file().footer().id), absl::kZeroPad16);
  return {{"path", Cell::Text(table.file().path().native())},
          {"bytes", Cell::Bytes(table.file().size_bytes())},
          {"format_version", Cell::Ordinal(internal::kTableFormat.version)},
          {"id", Cell::Text(absl::StrCat(id))},
          {"made_by", Cell::Text(kMakers[internal::Raw(table.properties().role)])},
          {"family_id", Cell::Ordinal(internal::Raw(table.properties().family))}};
}

Fields DescribeContents(const Table& table, Spelling spelling) {
  const TableProperties& properties = table.properties();
  return {{"smallest_key", Cell::Key(properties.smallest_key, spelling)},
          {"largest_key", Cell::Key(properties.largest_key, spelling)},
          {"keys", Cell::Count(properties.key_count)},
          {"entries", Cell::Count(properties.entry_count)},
          {"tombstones", Cell::Count(properties.deletion_count)},
          {"smallest_sequence", Cell::Ordinal(internal::Raw(properties.smallest_sequence))},
          {"largest_sequence", Cell::Ordinal(internal::Raw(properties.largest_sequence))},
          {"key_bytes", Cell::Bytes(properties.key_bytes)},
          {"value_bytes", Cell::Bytes(properties.value_bytes)},
          {"data_blocks", Cell::Count(table.index().block_count())},
          {"compression", Cell::Text(NameOf(properties.codec))},
          {"compression_ratio",
           Cell::Ratio(properties.key_bytes + properties.value_bytes, table.index().data_bytes())}};
}

Cell FillOf(const internal::Bloom& bloom) {
  uint64_t set = 0;
  for (const char byte : bloom.bits()) set += std::popcount(static_cast<uint8_t>(byte));
  return Cell::Share(set, 8 * bloom.bits().size());
}

// Tries keys until ten thousand have passed, which gives the rate to 1%, or it has taken too many.
// They are absent because they are greater than the table's largest; a hash cannot tell.
Fields Measure(const internal::TableFilters& filter, const std::string& largest_key) {
  constexpr uint64_t kEnoughPassed = 10'000;
  constexpr uint64_t kMaxTried = 20'000'000;
  // Any start that is greater will do, and a long one takes long to hash.
  const size_t raised = largest_key.find_first_not_of('\xff');
  std::string key = largest_key.substr(0, raised) + '\xff';
  const size_t start_size = key.size();
  key.resize(start_size + sizeof(uint64_t));
  uint64_t tried = 0;
  uint64_t passed = 0;
  for (; passed < kEnoughPassed && tried < kMaxTried; ++tried) {
    internal::StoreFixed(&key[start_size], tried);
    passed += filter.MayContain(internal::HashKey(key)) ? 1 : 0;
  }
  return {{"absent_keys", Cell::Count(tried)},
          {"false_positives", Cell::Count(passed)},
          {"rate", Cell::Share(passed, tried)}};
}

Fields DescribeFilter(const std::optional<internal::HashFilter>& filter, uint64_t key_count) {
  const internal::Bloom* const bloom = filter ? filter->bloom() : nullptr;
  const size_t bytes = filter ? filter->size_bytes() : 0;
  return {{"kind", Cell::Text(filter ? Name(filter->design()) : "none")},
          {"bytes", Cell::Bytes(bytes)},
          {"bits_per_key", Cell::BitsPerKey(bytes, key_count)},
          {"probes", bloom != nullptr ? Cell::Count(bloom->shape().probes) : Cell()},
          {"cache_lines", bloom != nullptr ? Cell::Count(bloom->shape().lines_per_key) : Cell()},
          {"fill", bloom != nullptr ? FillOf(*bloom) : Cell()},
          {"expected_rate", Cell::Share(filter ? filter->ExpectedRate() : 1)}};
}

// Damage leaves a row's contents empty; `verify` says what it is.
Fields DescribeBlock(const Table& table, size_t block, Spelling spelling) {
  const BlockHandle handle = table.index().handle(block);
  const absl::StatusOr<internal::BlockRef> contents = table.file().ReadBlock(handle);
  internal::DataBlock rows;
  const bool is_sound = contents.ok() && rows.Parse((*contents)->bytes());
  const auto key_at = [&](size_t position) {
    std::string_view suffix;
    if (!is_sound || !rows.ReadSuffix(position, suffix)) return Cell();
    return Cell::Key(std::string(rows.prefix()).append(suffix), spelling);
  };
  return {{"offset", Cell::Ordinal(handle.offset)},
          {"bytes", Cell::Bytes(handle.size)},
          {"uncompressed_bytes", is_sound ? Cell::Bytes((*contents)->bytes().size()) : Cell()},
          {"keys", is_sound ? Cell::Count(rows.row_count()) : Cell()},
          {"first_key", key_at(0)},
          {"last_key", key_at(rows.row_count() - 1)}};
}

}  // namespace

absl::StatusOr<Report> ReportOnTable(const Table& table, TableQuestions questions,
                                     Spelling spelling) {
  SIFTDB_ASSIGN_OR_RETURN(const internal::TableFilters filters, table.ReadFilters());
  Report report;
  report.AddSection("table", DescribeFile(table));
  report.AddTable("layout", DescribeLayout(table));
  report.AddSection("contents", DescribeContents(table, spelling));
  report.AddSection("filter", DescribeFilter(filters.keys, table.properties().key_count));
  if (questions.measure)
    report.AddSection("measured", Measure(filters, table.properties().largest_key));
  if (questions.list_blocks) {
    const Progress progress = Progress::OfReading("reading", table.index().data_bytes());
    std::vector<Fields> blocks;
    for (size_t block = 0; block < table.index().block_count(); ++block)
      blocks.push_back(DescribeBlock(table, block, spelling));
    report.AddTable("blocks", std::move(blocks));
  }
  return report;
}

std::string_view NameOf(internal::Codec codec) {
  if (codec == internal::Codec::kNone) return "none";
  return codec == internal::Codec::kSnappy ? "snappy" : "zstd";
}

}  // namespace siftdb::tools
