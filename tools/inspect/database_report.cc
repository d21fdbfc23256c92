#include "tools/inspect/database_report.h"
#include "absl/strings/str_cat.h"

#include <vector>

namespace siftdb::tools {
namespace {

using admin::FamilyDescription;

Report::Row DescribeSettings(const FamilyDescription& family, Spelling spelling) {
  const FamilyOptions& options = family.options;
  const FilterOptions& filter = options.filter;
  const std::string& merge_operator = family.merge_operator;
  return {{"write_buffer_bytes", Cell::Bytes(options.write_buffer_size)},
          {"filter_kind", Cell::Choice(FilterKindNames(), filter.kind)},
          {"filter_bits_per_key",
           filter.false_positive_rate ? Cell() : Cell::Ratio(filter.bits_per_key)},
          {"filter_rate",
           filter.false_positive_rate ? Cell::Share(*filter.false_positive_rate) : Cell()},
          {"prefix_length",
           filter.prefix_length > 0 ? Cell::Count(filter.prefix_length.get()) : Cell()},
          {"prefix_delimiter", filter.prefix_delimiter
                                   ? Cell::Key(std::string(1, *filter.prefix_delimiter), spelling)
                                   : Cell()},
          {"compression", Cell::Choice(CompressionNames(), options.compression)},
          {"last_level_compression",
           Cell::Choice(CompressionNames(),
                        options.last_level_compression.value_or(options.compression))},
          {"large_value_bytes",
           options.large_value_size == SIZE_MAX ? Cell() : Cell::Bytes(options.large_value_size)},
          {"time_to_live_ms", Cell::TimeToLive(options.time_to_live)},
          {"merge_operator", merge_operator.empty() ? Cell() : Cell::Text(merge_operator)}};
}

uint64_t ValueFileBytes(const FamilyDescription& family) {
  uint64_t bytes = 0;
  for (const admin::ValueFileSummary& file : family.value_files) bytes += file.bytes;
  return bytes;
}

Report::Row DescribeTotals(const FamilyDescription& family) {
  return {{"tables", Cell::Count(family.totals.tables)},
          {"table_bytes", Cell::Bytes(family.totals.bytes)},
          {"value_file_bytes", Cell::Bytes(ValueFileBytes(family))},
          {"keys_in_tables", Cell::Count(family.totals.keys)},
          {"keys_in_logs", Cell::Count(family.keys_in_logs)},
          {"range_deletions", Cell::Count(family.range_deletions)},
          {"filter_memory_bytes", Cell::Bytes(family.filter_memory_bytes)},
          {"index_memory_bytes", Cell::Bytes(family.index_memory_bytes)},
          {"sorted_runs", Cell::Count(family.runs.size())},
          {"wasted_reads_per_miss", Cell::Ratio(family.totals.wasted_reads_per_miss)}};
}

Cell StateOfWriters(const FamilyDescription& family) {
  if (family.stall == StallCause::kNone) return Cell::Text("free");
  return family.stall == StallCause::kLevel0Full ? Cell::Text("stopped", Tint::kBad)
                                                 : Cell::Text("slowed", Tint::kWarning);
}

Report::Row DescribeCompaction(const FamilyDescription& family) {
  const std::string reason = absl::StrCat("compaction lags: level 0 has ",
                                          family.stall_threshold_runs, " or more sorted runs");
  return {{"owed_bytes", Cell::Bytes(family.compaction_debt_bytes)},
          {"level0_runs", Cell::Count(family.level0_runs)},
          {"writers", StateOfWriters(family)},
          {"reason", family.stall == StallCause::kNone ? Cell() : Cell::Text(reason)}};
}

Report::Row DescribeLevel(const std::pair<int, admin::TableTotals>& sums) {
  const auto& [level, totals] = sums;
  return {{"level", Cell::Ordinal(level)},
          {"tables", Cell::Count(totals.tables)},
          {"bytes", Cell::Bytes(totals.bytes)},
          {"keys", Cell::Count(totals.keys)},
          {"filter_bytes", Cell::Bytes(totals.filter_bytes)},
          {"bits_per_key", Cell::BitsPerKey(totals.filter_bytes, totals.keys)},
          {"wasted_reads_per_miss", Cell::Ratio(totals.wasted_reads_per_miss)}};
}

Report::Row DescribeTable(int level, const admin::TableSummary& table, Spelling spelling) {
  return {{"level", Cell::Ordinal(level)},
          {"file", Cell::Text(table.file)},
          {"bytes", Cell::Bytes(table.bytes)},
          {"keys", Cell::Count(table.keys)},
          {"filter_rate", Cell::Share(table.filter_rate)},
          {"smallest_key", Cell::Key(table.smallest_key, spelling)},
          {"largest_key", Cell::Key(table.largest_key, spelling)}};
}

}  // namespace

std::vector<std::pair<std::string, FilterKind>> FilterKindNames() {
  return {{"bloom", FilterKind::kBloom},
          {"ribbon", FilterKind::kRibbon},
          {"ribbon-last-level", FilterKind::kRibbonInLastLevel},
          {"auto", FilterKind::kAuto}};
}

std::vector<std::pair<std::string, Compression>> CompressionNames() {
  return {
      {"none", Compression::kNone}, {"snappy", Compression::kSnappy}, {"zstd", Compression::kZstd}};
}

Report ReportOnDatabase(const std::string& path, const admin::DatabaseDescription& database,
                        const FamilyDescription& family, Spelling spelling) {
  std::vector<Report::Row> tables;
  for (const admin::RunDescription& run : family.runs) {
    for (const admin::TableSummary& table : run.tables)
      tables.push_back(DescribeTable(run.level, table, spelling));
  }

  Report report;
  report.AddSection("database", {{"path", Cell::Text(path)},
                                 {"last_sequence", Cell::Ordinal(database.last_sequence)},
                                 {"logs", Cell::Count(database.logs)},
                                 {"family_shown", Cell::Text(family.name)}});
  report.AddTable("families", database.families, [](const FamilyDescription& each) -> Report::Row {
    return {{"name", Cell::Text(each.name)},
            {"id", Cell::Ordinal(each.id)},
            {"tables", Cell::Count(each.totals.tables)},
            {"bytes", Cell::Bytes(each.totals.bytes + ValueFileBytes(each))},
            {"owed_bytes", Cell::Bytes(each.compaction_debt_bytes)},
            {"writers", StateOfWriters(each)}};
  });
  report.AddSection("settings", DescribeSettings(family, spelling));
  report.AddTable("tables", std::move(tables));
  report.AddTable("levels", family.levels, DescribeLevel);
  if (!family.value_files.empty()) {
    report.AddTable("value_files", family.value_files, [](const auto& file) -> Report::Row {
      return {{"file", Cell::Text(file.file)},
              {"bytes", Cell::Bytes(file.bytes)},
              {"dead_bytes", Cell::Bytes(file.dead_bytes)},
              {"dead_share", Cell::Share(file.dead_bytes, file.bytes)}};
    });
  }
  report.AddSection("compaction", DescribeCompaction(family));
  report.AddSection("totals", DescribeTotals(family));
  return report;
}

}  // namespace siftdb::tools
