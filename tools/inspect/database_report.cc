#include "tools/inspect/database_report.h"

#include <vector>

#include "tools/inspect/table_report.h"

namespace siftdb::tools {
namespace {

using internal::TableRef;
using internal::Version;

std::vector<Report::Field> DescribeSettings(const internal::FamilySettings& settings,
                                            Spelling spelling) {
  const FamilyOptions& options = settings.options;
  const FilterOptions& filter = options.filter;
  const std::string& merge_operator = settings.merge_operator_name;
  return {{"write_buffer_bytes", Cell::Bytes(options.write_buffer_size)},
          {"filter_kind", Cell::Choice(FilterKindNames(), filter.kind)},
          {"filter_bits_per_key",
           filter.false_positive_rate ? Cell() : Cell::Ratio(filter.bits_per_key)},
          {"filter_rate",
           filter.false_positive_rate ? Cell::Share(*filter.false_positive_rate) : Cell()},
          {"prefix_length", filter.prefix_length > 0 ? Cell::Count(filter.prefix_length) : Cell()},
          {"prefix_delimiter", filter.prefix_delimiter
                                   ? Cell::Key(std::string(1, *filter.prefix_delimiter), spelling)
                                   : Cell()},
          {"compression", Cell::Text(NameOf(internal::CodecFor(options, 0)))},
          {"last_level_compression",
           Cell::Text(NameOf(internal::CodecFor(options, internal::kLastLevel)))},
          {"time_to_live_ms", Cell::TimeToLive(options.time_to_live)},
          {"merge_operator", merge_operator.empty() ? Cell() : Cell::Text(merge_operator)}};
}

std::vector<Report::Field> DescribeTotals(const internal::TreeContents& family) {
  const Version& version = *family.version;
  const std::vector<TableRef> tables = version.tables();
  uint64_t filter_bytes = 0;
  uint64_t index_bytes = 0;
  for (const TableRef& table : tables) {
    filter_bytes += table->table().filters_bytes();
    index_bytes += table->table().index().memory_bytes();
  }
  return {{"tables", Cell::Count(tables.size())},
          {"table_bytes", Cell::Bytes(TotalBytes(tables))},
          {"keys_in_tables", Cell::Count(TotalKeys(tables))},
          {"keys_in_logs", Cell::Count(family.memtable->key_count())},
          {"range_deletions", Cell::Count(version.range_deletions().count() +
                                          family.memtable->range_deletions().count())},
          {"filter_memory_bytes", Cell::Bytes(filter_bytes)},
          {"index_memory_bytes", Cell::Bytes(index_bytes)},
          {"sorted_runs", Cell::Count(version.runs().size())},
          {"wasted_reads_per_miss", Cell::Ratio(WastedReadsPerMiss(version))}};
}

std::vector<Report::Field> DescribeLevel(const Version& version, int level) {
  const std::vector<TableRef>& tables = version.levels()[level];
  return {{"level", Cell::Ordinal(level)},
          {"tables", Cell::Count(tables.size())},
          {"bytes", Cell::Bytes(TotalBytes(tables))},
          {"keys", Cell::Count(TotalKeys(tables))},
          {"filter_bytes", Cell::Bytes(TotalFilterBytes(tables))},
          {"bits_per_key", Cell::BitsPerKey(TotalFilterBytes(tables), TotalKeys(tables))},
          {"wasted_reads_per_miss", Cell::Ratio(WastedReadsPerMiss(version, level))}};
}

std::vector<Report::Field> DescribeTable(const internal::LiveTable& table, int level,
                                         Spelling spelling) {
  return {{"level", Cell::Ordinal(level)},
          {"file", Cell::Text(table.table().file().path().filename().native())},
          {"bytes", Cell::Bytes(table.size_bytes())},
          {"keys", Cell::Count(table.key_count())},
          {"filter_rate", Cell::Share(table.properties().filter_rate)},
          {"smallest_key", Cell::Key(table.range().smallest, spelling)},
          {"largest_key", Cell::Key(table.range().largest, spelling)}};
}

// How many of all the tree's keys lie within a table's range.
double KeysUnder(const Version& version, const internal::LiveTable& table) {
  const std::string end = internal::KeyAfter(table.range().largest);
  double under = 0;
  for (const internal::Run run : version.runs()) {
    for (const TableRef& other : Overlapping(run, table.range()))
      under += ShareWithin(*other, {table.range().smallest, end}) * other->key_count();
  }
  return under;
}

}  // namespace

std::vector<std::pair<std::string, FilterKind>> FilterKindNames() {
  return {{"bloom", FilterKind::kBloom},
          {"ribbon", FilterKind::kRibbon},
          {"ribbon-last-level", FilterKind::kRibbonInLastLevel}};
}

double WastedReadsPerMiss(const Version& version, int level) {
  const auto all_keys = static_cast<double>(TotalKeys(version.tables()));
  double reads = 0;
  for (const TableRef& table : version.levels()[level])
    reads += table->properties().filter_rate * KeysUnder(version, *table) / all_keys;
  return reads;
}

double WastedReadsPerMiss(const Version& version) {
  double reads = 0;
  for (int level = 0; level < internal::kLevelCount; ++level)
    reads += WastedReadsPerMiss(version, level);
  return reads;
}

Report ReportOnDatabase(const internal::Recovered& database, const internal::TreeContents& family,
                        Spelling spelling) {
  std::vector<std::vector<Report::Field>> families;
  for (const internal::TreeContents& each : database.families) {
    const std::vector<TableRef> tables = each.version->tables();
    families.push_back({{"name", Cell::Text(each.name)},
                        {"id", Cell::Ordinal(internal::Raw(each.id))},
                        {"tables", Cell::Count(tables.size())},
                        {"bytes", Cell::Bytes(TotalBytes(tables))}});
  }
  std::vector<std::vector<Report::Field>> levels;
  std::vector<std::vector<Report::Field>> tables;
  for (int level = 0; level < internal::kLevelCount; ++level) {
    for (const TableRef& table : family.version->levels()[level])
      tables.push_back(DescribeTable(*table, level, spelling));
    if (!family.version->levels()[level].empty())
      levels.push_back(DescribeLevel(*family.version, level));
  }

  Report report;
  report.AddSection("database",
                    {{"path", Cell::Text(database.store->directory().path().native())},
                     {"last_sequence", Cell::Ordinal(internal::Raw(database.last_sequence))},
                     {"logs", Cell::Count(database.manifest.logs.size())},
                     {"family_shown", Cell::Text(family.name)}});
  report.AddTable("families", std::move(families));
  report.AddSection("settings", DescribeSettings(family.settings, spelling));
  report.AddTable("tables", std::move(tables));
  report.AddTable("levels", std::move(levels));
  report.AddSection("totals", DescribeTotals(family));
  return report;
}

}  // namespace siftdb::tools
