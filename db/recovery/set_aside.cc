#include "db/recovery/set_aside.h"

#include <algorithm>
#include <vector>

#include "db/catalog/manifest_reader.h"
#include "db/files/new_tables.h"
#include "db/format/file_names.h"
#include "db/format/settings.h"
#include "db/version/range_tombstone_table.h"
#include "table/read/table.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// A manifest that has lost its last edits lists a compaction's inputs, which are gone, and not its
// outputs. A repair finds those only as long as the manifest stays older than they are.
absl::StatusOr<bool> HasUnlistedSuccessor(const FamilyState& family, const Recovered& recovered) {
  Directory& directory = recovered.tables->directory();
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<FileName> files,
                          ListFilesOf(recovered.manifest.database, directory));
  for (const FileName& name : files) {
    if (name.kind != FileKind::kTable || name.number < recovered.manifest.counters.next_file_number)
      continue;
    SIFTDB_ASSIGN_OR_RETURN(auto file, directory.Open(name.ToString(), ReadMode::kCached));
    const auto table = Table::Open(std::move(file), directory.path() / name.ToString(), nullptr);
    if (absl::IsDataLoss(table.status())) continue;  // it was never finished
    SIFTDB_RETURN_IF_ERROR(table.status());
    const TableProperties& properties = (*table)->properties();
    if (properties.family == family.id && properties.role == TableRole::kMerged &&
        properties.smallest_sequence <= family.flushed_sequence)
      return true;
  }
  return false;
}

void ListTable(const LiveTable& table, RunId run, FamilyState& family) {
  table.handle()->SetListed(true);
  family.tables[table.number()] = table.Metadata(run.level, run.epoch);
}

absl::Status SaveRangeTombstones(const Memtable& logged, TableCache& tables, FamilyState& family) {
  RangeTombstones all;
  const auto indexed = logged.range_tombstones().Indexed();
  if (!indexed) return absl::OkStatus();
  const auto listed = std::ranges::find_if(
      family.tables, [](const auto& table) { return table.second.level == kRangeTombstoneLevel; });
  if (listed != family.tables.end()) {
    SIFTDB_ASSIGN_OR_RETURN(TableRef file, tables.Open(listed->second));
    SIFTDB_ASSIGN_OR_RETURN(RangeTombstoneTable stored, RangeTombstoneTable::Read(std::move(file)));
    all = std::move(stored.tombstones);
    family.tables.erase(listed);
  }
  all.Add(*indexed);
  SIFTDB_ASSIGN_OR_RETURN(const RangeTombstoneTable merged,
                          RangeTombstoneTable::Write(all.List(), family.id, tables));
  ListTable(*merged.file, {kRangeTombstoneLevel}, family);
  return absl::OkStatus();
}

// Unlike a flush, this keeps every deletion and operand: nothing says what the older tables hold.
absl::Status SaveEntries(const Memtable& logged, TableCache& tables, FamilyState& family) {
  const FamilyOptions& options = family.settings.options;
  NewRun run(tables,
             {.family = family.id,
              .filter = FilterSpecFor(options.filter, 0),
              .codec = CodecFor(options, 0)},
             NewRun::kAnySize);
  MemtableIterator row(logged);
  for (row.Seek(""); row.valid(); row.Next()) {
    std::vector<Entry> entries;
    row.entries().ForEachEntry([&](const Entry& entry) {
      entries.push_back(entry);
      return entry.is_operand();
    });
    SIFTDB_RETURN_IF_ERROR(run.Add(row.key(), entries));
  }
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<TableRef> written, run.Finish());
  Epoch newest{Raw(logged.last_sequence())};
  for (const auto& [number, table] : family.tables)
    newest = std::max(newest, Epoch{Raw(table.epoch) + 1});
  for (const TableRef& table : written) ListTable(*table, {0, newest}, family);
  return absl::OkStatus();
}

}  // namespace

absl::Status SetAsideUnreadableFamilies(Recovered& recovered) {
  TableCache& tables = *recovered.tables;
  for (const FamilyContents& contents : recovered.families) {
    if (contents.damage.ok()) continue;
    FamilyState& family = recovered.manifest.families.at(contents.id);
    SIFTDB_ASSIGN_OR_RETURN(const bool is_stale, HasUnlistedSuccessor(family, recovered));
    if (is_stale) return contents.damage;

    const Memtable& logged = *contents.memtable;
    if (logged.empty()) continue;
    // A power loss must not keep this family's half of a batch alone.
    for (const auto& [number, wal] : recovered.manifest.wals) {
      SIFTDB_RETURN_IF_ERROR(tables.directory().SyncFile(
          FileName{FileKind::kWal, number, tables.database()}.ToString()));
    }
    SIFTDB_RETURN_IF_ERROR(SaveRangeTombstones(logged, tables, family));
    SIFTDB_RETURN_IF_ERROR(SaveEntries(logged, tables, family));
    family.flushed_sequence = logged.last_sequence();
  }
  return absl::OkStatus();
}

}  // namespace siftdb::internal
