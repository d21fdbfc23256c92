#include "db/recovery/set_aside.h"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "db/catalog/manifest_reader.h"
#include "db/files/live_table.h"
#include "db/files/new_tables.h"
#include "db/files/table_cache.h"
#include "db/files/value_file.h"
#include "db/files/value_mover.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "db/format/manifest_state.h"
#include "db/format/settings.h"
#include "db/version/column_family.h"
#include "db/version/range_tombstone_table.h"
#include "db/version/run.h"
#include "memtable/memtable.h"
#include "siftdb/options.h"
#include "table/format/properties.h"
#include "table/read/table.h"
#include "util/base/coding.h"
#include "util/base/status.h"
#include "util/fs/file_system.h"
#include "util/kv/entry.h"
#include "util/kv/range_tombstones.h"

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
  const auto indexed = logged.range_tombstones().Indexed();
  if (!indexed || indexed->empty()) return absl::OkStatus();
  SIFTDB_ASSIGN_OR_RETURN(const RangeTombstoneTable saved,
                          RangeTombstoneTable::Write(indexed->List(), family.id, tables));
  ListTable(*saved.file, {kRangeTombstoneLevel}, family);
  return absl::OkStatus();
}

// Unlike a flush, this keeps every deletion and operand: nothing says what the older tables hold.
absl::Status SaveEntries(const FamilyContents& contents, TableCache& tables, FamilyState& family) {
  const Memtable& logged = *contents.memtable;
  const FamilyOptions& options = family.settings.options;
  ValueMover mover(tables, options, contents.value_files);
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
    std::span<const Entry> moved = entries;
    SIFTDB_RETURN_IF_ERROR(mover.Move(row.key(), moved));
    SIFTDB_RETURN_IF_ERROR(run.Add(row.key(), moved));
  }
  SIFTDB_ASSIGN_OR_RETURN(const ValueFiles value_files, mover.Finish());
  for (const std::shared_ptr<ValueFile>& file : value_files) {
    file->SetListed(true);
    family.value_files[file->number()] = file->Metadata();
  }
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<TableRef> written, run.Finish());
  Epoch newest{Raw(logged.last_sequence())};
  for (const auto& [number, table] : family.tables)
    newest = std::max(newest, Epoch{Raw(table.epoch) + 1});
  for (const TableRef& table : written) ListTable(*table, {0, newest}, family);
  return absl::OkStatus();
}

// A power loss must not keep one family's half of a batch alone, even if a sync had failed.
absl::Status SyncLogs(const Recovered& recovered) {
  for (const FamilyContents& family : recovered.families) {
    for (const std::shared_ptr<ValueFile>& file : family.value_files) {
      if (!file->is_finished()) SIFTDB_RETURN_IF_ERROR(file->SyncRecovered());
    }
  }
  Directory& directory = recovered.tables->directory();
  for (const FileNumber number : recovered.manifest.UnsealedWals()) {
    const FileName name{FileKind::kWal, number, recovered.manifest.database};
    SIFTDB_RETURN_IF_ERROR(UnlessOutOfRoom(directory.RewriteInPlace(name.ToString())));
    SIFTDB_RETURN_IF_ERROR(directory.SyncFile(name.ToString()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SetAsideUnreadableFamilies(Recovered& recovered) {
  TableCache& tables = *recovered.tables;
  bool are_logs_synced = false;
  for (const FamilyContents& contents : recovered.families) {
    if (contents.damage.ok()) continue;
    FamilyState& family = recovered.manifest.families.at(contents.id);
    SIFTDB_ASSIGN_OR_RETURN(const bool is_stale, HasUnlistedSuccessor(family, recovered));
    if (is_stale) return contents.damage;

    const Memtable& logged = *contents.memtable;
    if (logged.empty()) continue;
    if (!std::exchange(are_logs_synced, true)) SIFTDB_RETURN_IF_ERROR(SyncLogs(recovered));
    SIFTDB_RETURN_IF_ERROR(SaveRangeTombstones(logged, tables, family));
    SIFTDB_RETURN_IF_ERROR(SaveEntries(contents, tables, family));
    family.flushed_sequence = logged.last_sequence();
  }
  return absl::OkStatus();
}

}  // namespace siftdb::internal
