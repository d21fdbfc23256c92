#include "tools/inspect/table_report.h"

#include "absl/strings/str_format.h"
#include "tools/inspect/database_report.h"

namespace siftdb::tools {
namespace {

using admin::TableDescription;

Report::Row DescribeContents(const TableDescription& table, Spelling spelling) {
  return {
      {"smallest_key", Cell::Key(table.smallest_key, spelling)},
      {"largest_key", Cell::Key(table.largest_key, spelling)},
      {"keys", Cell::Count(table.keys)},
      {"entries", Cell::Count(table.entries)},
      {"tombstones", Cell::Count(table.tombstones)},
      {"smallest_sequence", Cell::Ordinal(table.smallest_sequence)},
      {"largest_sequence", Cell::Ordinal(table.largest_sequence)},
      {"key_bytes", Cell::Bytes(table.key_bytes)},
      {"value_bytes", Cell::Bytes(table.value_bytes)},
      {"bytes_in_value_files", Cell::Bytes(table.referenced_bytes)},
      {"data_blocks", Cell::Count(table.data_blocks)},
      {"compression", Cell::Choice(CompressionNames(), table.compression)},
      {"compression_ratio", Cell::Ratio(table.key_bytes + table.value_bytes, table.data_bytes)}};
}

Report::Row DescribeFilter(const TableDescription::Filter& filter, uint64_t keys) {
  return {{"kind", Cell::Text(filter.kind)},
          {"bytes", Cell::Bytes(filter.bytes)},
          {"bits_per_key", Cell::BitsPerKey(filter.bytes, keys)},
          {"probes", Cell::Count(filter.probes)},
          {"cache_lines", Cell::Count(filter.cache_lines)},
          {"fill", filter.fill ? Cell::Share(*filter.fill) : Cell()},
          {"expected_rate", Cell::Share(filter.expected_rate)}};
}

Report::Row DescribeBlock(const TableDescription::Block& block, Spelling spelling) {
  return {{"offset", Cell::Ordinal(block.offset)},
          {"bytes", Cell::Bytes(block.bytes)},
          {"uncompressed_bytes",
           block.uncompressed_bytes ? Cell::Bytes(*block.uncompressed_bytes) : Cell()},
          {"keys", Cell::Count(block.keys)},
          {"first_key", Cell::Key(block.first_key, spelling)},
          {"last_key", Cell::Key(block.last_key, spelling)}};
}

}  // namespace

Report ReportOnTable(const std::string& path, const TableDescription& table, Spelling spelling) {
  Report report;
  report.AddSection("table", {{"path", Cell::Text(path)},
                              {"bytes", Cell::Bytes(table.bytes)},
                              {"format_version", Cell::Ordinal(table.format_version)},
                              {"id", Cell::Text(absl::StrFormat("%016x", table.id))},
                              {"made_by", Cell::Text(table.made_by)},
                              {"family_id", Cell::Ordinal(table.family_id)}});
  report.AddTable("layout", table.layout, [&](const TableDescription::Part& part) -> Report::Row {
    return {{"part", Cell::Text(part.name)},
            {"offset", Cell::Ordinal(part.offset)},
            {"bytes", Cell::Bytes(part.bytes)},
            {"share", Cell::Share(part.bytes, table.bytes)}};
  });
  report.AddSection("contents", DescribeContents(table, spelling));
  report.AddSection("filter", DescribeFilter(table.filter, table.keys));
  if (const TableDescription::Filter& filter = table.filter; filter.absent_keys > 0) {
    report.AddSection("measured",
                      {{"absent_keys", Cell::Count(filter.absent_keys)},
                       {"false_positives", Cell::Count(filter.false_positives)},
                       {"rate", Cell::Share(filter.false_positives, filter.absent_keys)}});
  }
  const auto describe = [&](const auto& block) { return DescribeBlock(block, spelling); };
  if (!table.blocks.empty()) report.AddTable("blocks", table.blocks, describe);
  return report;
}

}  // namespace siftdb::tools
