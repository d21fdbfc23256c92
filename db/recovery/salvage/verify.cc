// Finds all the damage in a database, or in one of its files.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/api/admin.h"
#include "db/catalog/manifest_reader.h"
#include "db/format/batch_format.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "db/format/manifest_state.h"
#include "db/recovery/salvage/damage.h"
#include "db/recovery/salvage/inventory.h"
#include "db/recovery/salvage/log_scan.h"
#include "db/recovery/salvage/salvaged_values.h"
#include "db/recovery/salvage/stored_file.h"
#include "siftdb/db.h"
#include "table/format/properties.h"
#include "table/read/table.h"
#include "table/read/verify.h"
#include "util/base/status.h"
#include "util/fs/file_system.h"
#include "util/kv/value_ref.h"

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

// Dead values are checked too: nothing short of a collection tells them from live ones.
absl::Status CheckValueFile(const StoredValueFile& stored, const std::optional<std::string>& family,
                            Findings& findings) {
  ++findings.value_files;
  return ForEachValueIn(stored, family, findings.damage, [&](std::string_view, std::string_view) {
    ++findings.large_values;
    return absl::OkStatus();
  });
}

// Opening the database reads the values of a log that is not sealed, and judges what they lack.
absl::Status CheckLoggedValues(const Inventory& inventory, Findings& findings) {
  const auto first =
      std::ranges::find_if(inventory.value_files, [](const auto& file) { return !file.listed; });
  const SalvagedValues values({first, inventory.value_files.end()});
  absl::Status trouble;
  std::string value;
  inventory.ForEachLoggedRef([&](const Change& change, const ValueRef& ref, bool is_sealed) {
    ++findings.large_values;
    const auto failure = is_sealed ? values.Read(change.key, ref, value) : std::nullopt;
    if (!failure.has_value()) return;
    if (!IsDamage(failure->cause)) trouble.Update(failure->cause);
    findings.damage.push_back(
        DamageOfValue(failure->file, failure->cause, inventory.NameOf(change.family), change.key));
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

// Those that only the change feed reads.
absl::Status CheckKeptLogs(const std::string& path, const ManifestState& manifest,
                           Findings& findings) {
  SIFTDB_ASSIGN_OR_RETURN(const auto directory, PosixFileSystem().OpenDirectory(path));
  for (const auto& [number, kept] : manifest.kept_wals) {
    const std::string name = FileName{FileKind::kWal, number, manifest.database}.ToString();
    const StoredLog log{StoredFile::At(std::filesystem::path(path) / name),
                        WalMetadata{number, kept.id, kept.size_bytes}};
    if (!log.file.ok() && !MayBeListed(*directory, number)) continue;  // the writer has let it go
    SIFTDB_ASSIGN_OR_RETURN(const auto scans, ScanLogs({&log, 1}));
    CheckLog(scans.front(), findings);
  }
  return absl::OkStatus();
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
  for (const internal::StoredValueFile& file : inventory.value_files) {
    if (!file.listed || may_be_obsolete(file)) continue;
    SIFTDB_RETURN_IF_ERROR(
        internal::CheckValueFile(file, inventory.NameOf(*file.family), findings));
  }
  if (inventory.follows_manifest)
    SIFTDB_RETURN_IF_ERROR(internal::CheckLoggedValues(inventory, findings));
  for (size_t log = 0; log < inventory.logs.size(); ++log) {
    if (!may_be_obsolete(inventory.logs[log])) internal::CheckLog(inventory.scans[log], findings);
  }
  if (inventory.follows_manifest && inventory.manifest)
    SIFTDB_RETURN_IF_ERROR(internal::CheckKeptLogs(path, *inventory.manifest, findings));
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
  } else if (type == FileType::kValues) {
    SIFTDB_RETURN_IF_ERROR(internal::CheckValueFile({file}, std::nullopt, findings));
  } else {
    SIFTDB_RETURN_IF_ERROR(internal::CheckTable({file}, std::nullopt, findings));
  }
  return findings;
}

}  // namespace siftdb::admin
