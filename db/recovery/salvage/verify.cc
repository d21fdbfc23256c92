// Finds all the damage in a table, a log or a database.

#include "table/read/verify.h"
#include "db/api/admin.h"
#include "db/recovery/salvage/inventory.h"
#include "db/recovery/salvage/log_scan.h"
#include "siftdb/db.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

using admin::Findings;

absl::Status CheckTable(const StoredTable& stored, const std::optional<std::string>& family,
                        Findings& findings) {
  ++findings.tables;
  const auto opened = stored.Open();
  if (!opened.ok()) {
    Damage& damage = findings.damage.emplace_back(DamageOf(stored.path, opened.status()));
    damage.family = family;
    if (stored.listed && stored.listed->bounds) {
      damage.first_key = stored.listed->bounds->first;
      if (stored.listed->level != kRangeTombstoneLevel)
        damage.last_key = stored.listed->bounds->second;
    }
    return IsDamage(opened.status()) ? absl::OkStatus() : opened.status();
  }
  const Table& table = **opened;
  const TableProperties& properties = table.properties();
  findings.data_blocks += table.index().block_count();
  findings.table_keys += properties.key_count;
  absl::Status trouble;
  ForEachFault(table, [&](const absl::Status& fault, std::optional<size_t> block) {
    if (!IsDamage(fault)) trouble.Update(fault);
    Damage& damage = findings.damage.emplace_back(DamageOf(stored.path, fault));
    damage.family = family;
    if (block.value_or(0) == 0) damage.first_key = properties.smallest_key;
    if (block.value_or(0) > 0) damage.after_key = table.index().separator(*block - 1);
    damage.last_key = block ? table.index().separator(*block) : properties.largest_key;
    if (block) damage.offset = table.index().handle(*block).offset;
    if (stored.listed && stored.listed->bounds && *damage.last_key < stored.listed->bounds->first)
      damage.problem += ", in a part that the database no longer uses";
  });
  return trouble;
}

void CheckLog(const LogScan& scan, Findings& findings) {
  ++findings.logs;
  findings.log_records += scan.batches.size() + scan.events.size();
  for (const LogGap& gap : scan.gaps) {
    if (gap.was_synced) findings.damage.push_back(gap.damage);
  }
}

}  // namespace
}  // namespace siftdb::internal

namespace siftdb::admin {

absl::StatusOr<Findings> VerifyDatabase(const std::string& path) {
  SIFTDB_ASSIGN_OR_RETURN(const auto inventory, internal::Inventory::Take(path));
  Findings findings;
  // The edits that are lost may have removed a file that the others list.
  const auto may_be_obsolete = [&](const internal::StoredFile& stored) {
    return inventory.manifest_damage && absl::IsDataLoss(stored.file.status());
  };
  if (inventory.manifest_damage) findings.damage.push_back(*inventory.manifest_damage);
  for (const internal::StoredTable& table : inventory.tables) {
    if (may_be_obsolete(table)) continue;
    const auto family =
        table.family ? std::optional(inventory.NameOf(*table.family)) : std::nullopt;
    SIFTDB_RETURN_IF_ERROR(internal::CheckTable(table, family, findings));
  }
  for (size_t log = 0; log < inventory.logs.size(); ++log) {
    if (!may_be_obsolete(inventory.logs[log])) internal::CheckLog(inventory.scans[log], findings);
  }
  if (!findings.damage.empty()) return findings;

  // Sound files may still not fit together.
  absl::Status opened = DB::Open(path, {.read_only = true}).status();
  if (!opened.ok() && !IsDamage(opened)) return opened;
  if (!opened.ok()) findings.damage.push_back(internal::DamageOf(path, opened));
  return findings;
}

absl::StatusOr<Findings> VerifyFile(const std::string& path, FileType type) {
  const internal::StoredLog file{internal::StoredFile::At(path)};
  Findings findings;
  if (type == FileType::kLog) {
    SIFTDB_ASSIGN_OR_RETURN(const auto scans, internal::ScanLogs({&file, 1}));
    internal::CheckLog(scans.front(), findings);
  } else {
    SIFTDB_RETURN_IF_ERROR(internal::CheckTable({file}, std::nullopt, findings));
  }
  return findings;
}

}  // namespace siftdb::admin
