#include <algorithm>
#include <iterator>
#include <memory>

#include "db/api/admin.h"
#include "db/catalog/manifest_reader.h"
#include "db/compaction/level_picker.h"
#include "db/compaction/tier_picker.h"
#include "db/recovery/recovery.h"
#include "db/version/run.h"
#include "db/version/version.h"
#include "memtable/memtable.h"
#include "util/base/status.h"

namespace siftdb::admin {
namespace {

using internal::LiveTable;
using internal::Version;

// The share of all the family's keys that lie within a table's range.
double ShareUnder(const Version& version, const LiveTable& table) {
  const std::string end = internal::KeyAfter(table.range().largest);
  double keys = 0;
  for (const auto& run : version.runs())
    keys += KeysWithin(run->tables(), {table.range().smallest, end});
  return keys / static_cast<double>(version.totals().keys);
}

void AddTable(const Version& version, const LiveTable& table, FamilyDescription& family) {
  RunDescription& run = family.runs.back();
  const TableSummary& summary = run.tables.emplace_back(
      TableSummary{table.table().file().path().filename(), std::string(table.range().smallest),
                   std::string(table.range().largest), table.size_bytes(), table.key_count(),
                   table.filter_bytes(), table.properties().filter_rate});
  run.bytes += summary.bytes;
  const double wasted_reads = summary.filter_rate * ShareUnder(version, table);
  for (TableTotals* totals : {&family.levels[run.level], &family.totals}) {
    ++totals->tables;
    totals->bytes += summary.bytes;
    totals->keys += summary.keys;
    totals->filter_bytes += summary.filter_bytes;
    totals->wasted_reads_per_miss += wasted_reads;
  }
  family.filter_memory_bytes += table.table().filters_bytes();
  family.index_memory_bytes += table.table().index().memory_bytes();
  family.bytes_before.insert({{summary.smallest_key, 0}, {summary.largest_key, 0}});
}

// `ends` has every table's two ends.
void SumBytesBefore(const Version& version, std::map<std::string, double>& ends) {
  for (const auto& run : version.runs()) {
    for (const LiveTable* table : run->tables()) {
      const std::string_view largest = table->range().largest;
      for (auto from = ends.find(std::string(table->range().smallest)); from->first != largest;) {
        internal::KeySpan keys{from->first};
        if ((++from)->first != largest) keys.end = from->first;
        from->second += table->ShareWithin(keys) * static_cast<double>(table->file_bytes());
      }
    }
  }
  double sum = 0;
  for (auto& [key, bytes] : ends) bytes = sum += bytes;
}

FamilyDescription DescribeFamily(const internal::FamilyContents& contents) {
  const Version& version = *contents.version;
  FamilyDescription family;
  family.name = contents.name;
  family.id = internal::Raw(contents.id);
  family.options = contents.settings.options;
  family.merge_operator = contents.settings.merge_operator_name;
  for (const auto& run : version.runs()) {
    family.runs.push_back({run->id().level});
    for (const LiveTable* table : run->tables()) AddTable(version, *table, family);
  }
  SumBytesBefore(version, family.bytes_before);
  for (const internal::ValueFileSet::Member& member : version.value_files().members()) {
    family.value_files.push_back(
        {member.file->path().filename(), member.file->layout().size_bytes, member.dead_bytes()});
  }
  family.keys_in_logs = contents.memtable->key_count();
  family.range_deletions =
      version.range_tombstones().count() + contents.memtable->range_tombstones().count();

  family.compaction_debt_bytes =
      CompactionDebtBytes(version, internal::TargetSizes(family.options.write_buffer_size));
  family.level0_runs = version.level0().size();
  for (const auto& [runs, stall] :
       {std::pair(internal::kLevel0SlowdownRuns, StallCause::kLevel0Slowdown),
        std::pair(internal::kLevel0StopRuns, StallCause::kLevel0Full)}) {
    if (family.level0_runs < runs) break;
    family.stall = stall;
    family.stall_threshold_runs = runs;
  }
  return family;
}

}  // namespace

absl::StatusOr<DatabaseDescription> DescribeDatabase(const std::filesystem::path& path) {
  SIFTDB_ASSIGN_OR_RETURN(const auto directory, internal::PosixFileSystem().OpenDirectory(path));
  SIFTDB_ASSIGN_OR_RETURN(const auto manifest, internal::ReadManifest(*directory));
  if (!manifest.has_value()) return internal::NoDatabaseError(path);
  SIFTDB_ASSIGN_OR_RETURN(
      const internal::Recovered recovered,
      RecoverAsFollower(std::make_shared<internal::TableCache>(
          directory, manifest->database, Options{.read_only = true}, internal::MayBeListed)));
  for (const internal::FamilyContents& family : recovered.families)
    SIFTDB_RETURN_IF_ERROR(family.damage);
  DatabaseDescription database{
      internal::Raw(recovered.last_sequence), recovered.manifest.wals.size(), {}};
  std::ranges::transform(recovered.families, std::back_inserter(database.families), DescribeFamily);
  return database;
}

}  // namespace siftdb::admin
