#include "tools/salvage/check.h"

#include <utility>

#include "siftdb/db.h"
#include "table/read/verify.h"
#include "tools/files/recognise.h"
#include "tools/report/progress.h"
#include "tools/salvage/inventory.h"
#include "tools/salvage/log_scan.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

absl::Status CheckTable(const StoredTable& stored, const std::optional<std::string>& family,
                        Findings& findings) {
  ++findings.tables;
  const auto opened = stored.Open();
  if (!opened.ok()) {
    findings.damage.push_back(Damage::Of(stored.path, opened.status()));
    findings.damage.back().family = family;
    return IsDamage(opened.status()) ? absl::OkStatus() : opened.status();
  }
  const internal::Table& table = **opened;
  const internal::TableProperties& properties = table.properties();
  findings.data_blocks += table.index().block_count();
  findings.table_keys += properties.key_count;
  absl::Status trouble;
  ForEachFault(table, [&](const absl::Status& fault, std::optional<size_t> block) {
    if (!IsDamage(fault)) trouble.Update(fault);
    Damage& damage = findings.damage.emplace_back(Damage::Of(stored.path, fault));
    damage.family = family;
    if (block.value_or(0) == 0) damage.first_key = properties.smallest_key;
    if (block.value_or(0) > 0) damage.after_key = table.index().separator(*block - 1);
    damage.last_key = block ? table.index().separator(*block) : properties.largest_key;
    if (block) damage.offset = table.index().handle(*block).offset;
  });
  return trouble;
}

absl::Status CheckLogs(std::span<const StoredLog> logs, Findings& findings) {
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<LogScan> scans, ScanLogs(logs));
  findings.logs += scans.size();
  for (const LogScan& scan : scans) {
    findings.log_records += scan.batches.size();
    for (const LogGap& gap : scan.gaps) {
      if (gap.was_synced) findings.damage.push_back(gap.damage);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckDatabase(const std::string& path, Findings& findings) {
  SIFTDB_ASSIGN_OR_RETURN(const Inventory inventory, Inventory::Take(path));
  const Progress progress = Progress::OfReading("verifying", inventory.TotalBytes());
  if (!inventory.manifest.ok())
    findings.damage.push_back(Damage::Of(inventory.manifest_path, inventory.manifest.status()));
  for (const StoredTable& table : inventory.tables) {
    const auto family =
        table.family ? std::optional(inventory.NameOf(*table.family)) : std::nullopt;
    SIFTDB_RETURN_IF_ERROR(CheckTable(table, family, findings));
  }
  SIFTDB_RETURN_IF_ERROR(CheckLogs(inventory.logs, findings));
  if (!findings.damage.empty()) return absl::OkStatus();

  // Sound files may still not fit together.
  absl::Status opened = DB::Open(path, {.read_only = true}).status();
  if (!IsDamage(opened)) return opened;
  findings.damage.push_back(Damage::Of(path, opened));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Findings> CheckPath(const std::string& path) {
  SIFTDB_ASSIGN_OR_RETURN(const PathKind kind, Recognise(path));
  Findings findings;
  if (kind == PathKind::kDirectory) {
    SIFTDB_RETURN_IF_ERROR(CheckDatabase(path, findings));
    return findings;
  }
  const StoredFile file = StoredFile::At(path);
  const Progress progress = Progress::OfReading("verifying", file.size_bytes());
  const StoredLog log{file};
  SIFTDB_RETURN_IF_ERROR(kind == PathKind::kLog ? CheckLogs({&log, 1}, findings)
                                                : CheckTable({file}, std::nullopt, findings));
  return findings;
}

}  // namespace siftdb::tools
