#include "db/recovery/database_builder.h"

#include <algorithm>
#include <vector>

#include "db/catalog/manifest.h"
#include "db/format/settings.h"
#include "db/wal/wal_writer.h"
#include "siftdb/options.h"
#include "util/base/coding.h"
#include "util/base/status.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

DatabaseBuilder::DatabaseBuilder(const std::shared_ptr<Directory>& directory, DatabaseId database,
                                 FileNumber first_file)
    : tables_(std::make_shared<TableCache>(directory, database, Options{.block_cache_size = 0})),
      state_{.database = database, .families = {}} {
  tables_->file_numbers().SkipTo(first_file);
}

void DatabaseBuilder::AddFamily(const FamilyState& family) {
  state_.families[family.id] = family;
  state_.counters.next_family_id = FamilyId{Raw(family.id) + 1};
  state_.counters.last_sequence = std::max(state_.counters.last_sequence, family.flushed_sequence);
}

absl::Status DatabaseBuilder::AddFamily(const FamilyState& family, NewRun& run,
                                        ValueMover& values) {
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<TableRef> tables, run.Finish());
  SIFTDB_ASSIGN_OR_RETURN(const ValueFiles value_files, values.Finish());
  AddFamily(family);
  for (const TableRef& table : tables) AddTable(*table, {kLastLevel});
  for (const std::shared_ptr<ValueFile>& file : value_files) AddValueFile(*file);
  return absl::OkStatus();
}

void DatabaseBuilder::AddTable(const LiveTable& table, RunId run) {
  if (tables_->IsInUse(table.number())) table.handle()->SetListed(true);
  state_.families.rbegin()->second.tables[table.number()] = table.Metadata(run.level, run.epoch);
}

void DatabaseBuilder::AddValueFile(ValueFile& file) {
  if (file.IsOf(*tables_)) file.SetListed(true);
  state_.families.rbegin()->second.value_files[file.number()] = file.Metadata();
}

absl::Status DatabaseBuilder::Finish(const ManifestCounters& counters,
                                     const std::optional<ClockHistory>& clock,
                                     const HistoryLimits& history) {
  const Sequence last = std::max(counters.last_sequence, state_.counters.last_sequence);
  state_.history = {history, last, last};
  // A manifest without a log would be that of a database which is still being created.
  Directory& directory = tables_->directory();
  SIFTDB_ASSIGN_OR_RETURN(
      const auto wal, WalWriter::Create(directory, tables_->file_numbers().NewName(FileKind::kWal),
                                        WriteMode::kPlain));
  SIFTDB_RETURN_IF_ERROR(wal->Finish());
  state_.wals[wal->name().number] = wal->Metadata();
  if (!state_.CheckWhole().ok()) return absl::InternalError("two files have the same number");
  return Manifest(directory, tables_->file_numbers(), state_)
      .Write({counters, clock}, Manifest::Turn::kLast);
}

}  // namespace siftdb::internal
