#include <array>
#include <bit>

#include "db/api/admin.h"
#include "db/recovery/salvage/stored_file.h"
#include "table/read/table.h"
#include "util/base/status.h"

namespace siftdb::admin {
namespace {

using internal::BlockHandle;
using internal::Table;

std::vector<TableDescription::Part> LayoutOf(const Table& table) {
  std::vector<TableDescription::Part> parts;
  const auto add = [&](std::string_view name, BlockHandle part) {
    if (part.size > 0) parts.push_back({name, part.offset, part.size});
  };
  const internal::Footer& footer = table.file().footer();
  add("data blocks", {0, table.index().data_bytes()});
  for (const auto& [type, block] : table.properties().optional_blocks) add("optional block", block);
  add("prefix filter", table.properties().prefix_filter.value_or(BlockHandle()));
  add("filter", footer.filter);
  add("index", footer.index);
  add("properties", footer.properties);
  add("footer", {footer.properties.end(), internal::Footer::kBytes});
  return parts;
}

TableDescription::Filter DescribeFilter(const internal::HashFilter& stored) {
  TableDescription::Filter filter;
  filter.kind = Name(stored.design());
  filter.bytes = stored.size_bytes();
  filter.expected_rate = stored.ExpectedRate();
  if (const internal::Bloom* const bloom = stored.bloom()) {
    filter.probes = bloom->shape().probes;
    filter.cache_lines = bloom->shape().lines_per_key;
    uint64_t set = 0;
    for (const char byte : bloom->bits()) set += std::popcount(static_cast<uint8_t>(byte));
    filter.fill = static_cast<double>(set) / static_cast<double>(8 * bloom->bits().size());
  }
  return filter;
}

// Tries keys until ten thousand have passed, which gives the rate to 1%, or it has taken too many.
// They are absent because they are greater than the table's largest; a hash cannot tell.
void Measure(const internal::TableFilters& stored, const std::string& largest_key,
             TableDescription::Filter& filter) {
  constexpr uint64_t kEnoughPassed = 10'000;
  constexpr uint64_t kMaxTried = 20'000'000;
  // Any start that is greater will do, and a long one takes long to hash.
  std::string key = largest_key.substr(0, largest_key.find_first_not_of('\xff')) + '\xff';
  const size_t start_size = key.size();
  key.resize(start_size + sizeof(uint64_t));
  while (filter.false_positives < kEnoughPassed && filter.absent_keys < kMaxTried) {
    internal::StoreFixed(&key[start_size], filter.absent_keys++);
    filter.false_positives += stored.MayContain(internal::HashKey(key)) ? 1 : 0;
  }
}

TableDescription::Block DescribeBlock(const Table& table, BlockHandle handle) {
  const absl::StatusOr<internal::BlockRef> contents = table.file().ReadBlock(handle);
  internal::DataBlock rows;
  if (!contents.ok() || !rows.Parse((*contents)->bytes())) return {handle.offset, handle.size};
  const auto key_at = [&](size_t position) -> std::optional<std::string> {
    std::string_view suffix;
    if (!rows.ReadSuffix(position, suffix)) return std::nullopt;
    return std::string(rows.prefix()).append(suffix);
  };
  return {handle.offset,    handle.size, (*contents)->bytes().size(),
          rows.row_count(), key_at(0),   key_at(rows.row_count() - 1)};
}

Compression CompressionOf(internal::Codec codec) {
  if (codec == internal::Codec::kNone) return Compression::kNone;
  return codec == internal::Codec::kSnappy ? Compression::kSnappy : Compression::kZstd;
}

}  // namespace

absl::StatusOr<TableDescription> DescribeTable(const std::string& path, TableQuestions questions) {
  using internal::Raw;
  // In the order of `TableRole`.
  constexpr std::string_view kMakers[] = {"flush or compaction", "TableWriter", "ingest",
                                          "range deletions"};
  SIFTDB_ASSIGN_OR_RETURN(const auto table,
                          internal::StoredTable{internal::StoredFile::At(path)}.Open());
  SIFTDB_ASSIGN_OR_RETURN(const internal::TableFilters filters, table->ReadFilters());
  const internal::TableFile& file = table->file();
  const internal::TableProperties& properties = table->properties();
  std::array<char, sizeof(uint32_t)> version;
  SIFTDB_RETURN_IF_ERROR(file.ReadStored(file.size_bytes() - internal::kEnvelopeBytes, version));

  TableDescription about{.bytes = file.size_bytes(),
                         .format_version = internal::LoadFixed<uint32_t>(version.data()),
                         .id = Raw(file.footer().id),
                         .made_by = kMakers[Raw(properties.role)],
                         .family_id = Raw(properties.family),
                         .smallest_key = properties.smallest_key,
                         .largest_key = properties.largest_key,
                         .keys = properties.key_count,
                         .entries = properties.entry_count,
                         .tombstones = properties.deletion_count,
                         .smallest_sequence = Raw(properties.smallest_sequence),
                         .largest_sequence = Raw(properties.largest_sequence),
                         .key_bytes = properties.key_bytes,
                         .value_bytes = properties.value_bytes,
                         .referenced_bytes = properties.referenced_bytes,
                         .data_blocks = table->index().block_count(),
                         .data_bytes = table->index().data_bytes(),
                         .compression = CompressionOf(properties.codec),
                         .layout = LayoutOf(*table)};
  if (filters.keys.has_value()) about.filter = DescribeFilter(*filters.keys);
  if (questions.measure) Measure(filters, properties.largest_key, about.filter);
  for (size_t block = 0; questions.list_blocks && block < about.data_blocks; ++block)
    about.blocks.push_back(DescribeBlock(*table, table->index().handle(block)));
  return about;
}

}  // namespace siftdb::admin
