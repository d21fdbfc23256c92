// Saves all that can be read of a database into a new one, and only reads the original.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "db/compaction/plan.h"
#include "db/files/new_tables.h"
#include "db/files/value_mover.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "db/format/manifest_state.h"
#include "db/format/settings.h"
#include "db/recovery/database_builder.h"
#include "db/recovery/salvage/damage.h"
#include "db/recovery/salvage/inventory.h"
#include "db/recovery/salvage/log_scan.h"
#include "db/recovery/salvage/remains.h"
#include "db/recovery/salvage/salvaged_table.h"
#include "db/recovery/salvage/salvaged_values.h"
#include "siftdb/options.h"
#include "util/base/process.h"
#include "util/base/status.h"
#include "util/fs/file_system.h"
#include "util/kv/entry.h"

namespace siftdb::internal {
namespace {

using SalvagedTables = std::span<const std::unique_ptr<SalvagedTable>>;

using admin::Repaired;

// Puts a large value in place of its reference, which only the oldest entry can be. Without that
// value the operands on it mean nothing, so the whole key is lost.
absl::Status FollowReference(const SalvagedValues& values, const FamilyState& family,
                             std::string_view key, std::vector<Entry>& entries, std::string& value,
                             Repaired& repaired) {
  if (!entries.back().is_ref()) return absl::OkStatus();
  const std::optional<SalvagedValues::Failure> failure =
      values.Read(key, entries.back().ref(), value);
  if (!failure.has_value()) {
    entries.back() = entries.back().Replaced(EntryKind::kValue, value);
    return absl::OkStatus();
  }
  entries.clear();
  repaired.losses.push_back({DamageOfValue(failure->file, failure->cause, family.name, key)});
  return IsDamage(failure->cause) ? absl::OkStatus() : failure->cause;
}

// Writes the family as one run in the last level.
absl::Status Rebuild(FamilyRemains& family, const SalvagedValues& values, DatabaseBuilder& builder,
                     Interruption interruption, Repaired& repaired) {
  FamilyState state = family.state;
  const FamilyOptions& options = state.settings.options;
  NewRun run(builder.tables(),
             {.family = state.id,
              .filter = FilterSpecFor(options.filter, kLastLevel),
              .codec = CodecFor(options, kLastLevel),
              .use_second_thread = true},
             TargetSizes(options.write_buffer_size).table_bytes);
  state.flushed_sequence = {};
  ValueMover mover(builder.tables(), options);
  uint64_t keys = 0;
  std::vector<Entry> followed;
  std::string value;
  SIFTDB_RETURN_IF_ERROR(
      family.rows.Merge([&](std::string_view key, std::span<const Entry> entries) {
        SIFTDB_RETURN_IF_ERROR(interruption());
        followed.assign(entries.begin(), entries.end());
        SIFTDB_RETURN_IF_ERROR(FollowReference(values, state, key, followed, value, repaired));
        if (followed.empty()) return absl::OkStatus();
        entries = followed;
        SIFTDB_RETURN_IF_ERROR(mover.Move(key, entries));
        ++keys;
        state.flushed_sequence = std::max(state.flushed_sequence, entries.front().sequence);
        return run.Add(key, entries);
      }));
  repaired.families.push_back({state.name, keys});
  return builder.AddFamily(state, run, mover);
}

bool ShareARun(const SalvagedTable& a, const SalvagedTable& b) {
  const FileMetadata& one = *a.stored().listed;
  const FileMetadata& other = *b.stored().listed;
  return one.level == other.level && (one.level > 0 || one.epoch == other.epoch);
}

// A version 1 table that has lost its own ends still lies between its neighbours in the run.
void NarrowByNeighbours(SalvagedTables tables, size_t index, Damage& loss) {
  const auto is_neighbour = [&](size_t at) {
    return at < tables.size() && tables[at]->bounds() && ShareARun(*tables[at], *tables[index]);
  };
  if (is_neighbour(index - 1) && !loss.first_key && !loss.after_key)
    loss.after_key = tables[index - 1]->bounds()->second;
  if (is_neighbour(index + 1) && !loss.last_key && !loss.before_key)
    loss.before_key = tables[index + 1]->bounds()->first;
}

bool HasOlderTableUnder(SalvagedTables tables, size_t index, const Damage& loss) {
  return std::ranges::any_of(tables.subspan(index + 1), [&](const auto& older) {
    if (older->holds_range_deletions() || ShareARun(*older, *tables[index])) return false;
    if (!older->bounds()) return true;
    const auto& [smallest, largest] = *older->bounds();
    return loss.first_key.value_or("") <= largest &&
           (!loss.after_key || *loss.after_key < largest) &&
           (!loss.before_key || smallest < *loss.before_key) &&
           (!loss.last_key || smallest <= *loss.last_key);
  });
}

void NoteTableLosses(const FamilyRemains& family, bool follows_manifest, Repaired& repaired) {
  const SalvagedTables tables = family.rows.tables();
  for (size_t index = 0; index < tables.size(); ++index) {
    for (Damage loss : tables[index]->losses()) {
      loss.family = family.state.name;
      bool may_return = true;
      if (tables[index]->holds_range_deletions()) {
        loss.problem += ", in a table of range deletions";
        loss.last_key.reset();  // a range ends anywhere after it begins
        loss.before_key.reset();
      } else if (follows_manifest) {
        NarrowByNeighbours(tables, index, loss);
        may_return = HasOlderTableUnder(tables, index, loss);
      }
      if (!family.state.settings.merge_operator_name.empty()) {
        loss.problem += ", so a merged value there may lack some of its parts";
        may_return = true;
      }
      repaired.losses.push_back({std::move(loss), may_return});
    }
  }
}

std::vector<std::string> ManifestWarnings(const Inventory& inventory) {
  if (inventory.follows_manifest) return {};
  const std::string doubt =
      ", so every table and log was used: if a crash or an unfinished compaction left obsolete "
      "entries, older or deleted values may have come back or merges count twice, and a file that "
      "is missing goes unnoticed";
  if (inventory.manifest) {
    return {(inventory.manifest_damage ? "the manifest's edit log is missing or damaged"
                                       : "the manifest does not match the files") +
                doubt,
            "later changes to the families' settings are lost, and later families are called by "
            "their numbers, with the default settings and no merge operator"};
  }
  return {"the manifest is missing or damaged" + doubt,
          "the names and settings of the families were in the manifest: they are now called by "
          "their numbers, with the default settings and no merge operator"};
}

Damage ManifestLoss(const Inventory& inventory, const std::filesystem::path& source) {
  Damage loss = inventory.manifest_damage.value_or(
      Damage{.file = source / kManifestName, .problem = "it is older than the other files"});
  loss.problem += ", so nothing says which tables, and which parts of them, still count";
  return loss;
}

void NoteLogLosses(const LogScan& log, Repaired& repaired) {
  for (const LogGap& gap : log.gaps) {
    if (gap.is_torn_end) {
      repaired.warnings.push_back(absl::StrCat(
          gap.damage.file, " ends in an unfinished write that was never synced, at offset ",
          *gap.damage.offset, "; it is left out, as it is when the database is opened"));
    } else {
      repaired.losses.push_back({gap.damage, true});
    }
  }
}

absl::Status RepairInto(const Inventory& inventory, const std::filesystem::path& source,
                        const std::filesystem::path& path, Interruption interruption,
                        Repaired& repaired) {
  const SalvagedValues values(inventory.value_files);
  SIFTDB_ASSIGN_OR_RETURN(Remains remains, Remains::Gather(inventory, values));
  repaired.warnings = ManifestWarnings(inventory);
  repaired.warnings.insert(repaired.warnings.end(), remains.warnings.begin(),
                           remains.warnings.end());

  SIFTDB_ASSIGN_OR_RETURN(const auto directory, PosixFileSystem().OpenDirectory(path));
  DatabaseBuilder builder(directory, static_cast<DatabaseId>(RandomBits()), FileNumber{1});
  for (auto& [id, family] : remains.families) {
    SIFTDB_RETURN_IF_ERROR(Rebuild(family, values, builder, interruption, repaired));
    NoteTableLosses(family, inventory.follows_manifest, repaired);
  }
  // Only the manifest knows which files there should be, and where a compaction has trimmed them.
  if (!inventory.follows_manifest)
    repaired.losses.push_back({ManifestLoss(inventory, source), true});
  for (const Damage& loss : remains.losses) repaired.losses.push_back({loss, true});
  for (const LogScan& log : inventory.scans) NoteLogLosses(log, repaired);
  if (std::ranges::any_of(repaired.losses, &Repaired::Loss::older_values_may_return)) {
    repaired.warnings.emplace_back(
        "some of what is lost may have replaced or deleted keys: there, older or deleted values "
        "may have come back");
  }
  return builder.Finish({.last_sequence = remains.last_sequence},
                        inventory.manifest ? inventory.manifest->clock : std::nullopt,
                        inventory.manifest ? inventory.manifest->history.limits : HistoryLimits());
}

}  // namespace
}  // namespace siftdb::internal

namespace siftdb::admin {

absl::StatusOr<Repaired> Repair(const std::filesystem::path& source,
                                const std::filesystem::path& target, Interruption interruption) {
  SIFTDB_ASSIGN_OR_RETURN(const auto inventory, internal::Inventory::Take(source));
  Repaired repaired;
  SIFTDB_RETURN_IF_ERROR(CreateWholeDirectory(target, [&](const std::filesystem::path& path) {
    return internal::RepairInto(inventory, source, path, interruption, repaired);
  }));
  return repaired;
}

}  // namespace siftdb::admin
