#include "tools/salvage/repair.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/engine/checkpoint.h"
#include "db/compaction/level_picker.h"
#include "db/files/new_tables.h"
#include "tools/files/scratch_directory.h"
#include "tools/files/stop_signals.h"
#include "tools/report/progress.h"
#include "tools/salvage/remains.h"
#include "util/base/process.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

using SalvagedTables = std::span<const std::unique_ptr<SalvagedTable>>;

// Writes each family as one run in the last level.
class Rebuilder {
 public:
  explicit Rebuilder(const std::shared_ptr<internal::Directory>& directory)
      : store_(std::make_shared<internal::TableCache>(
            directory, static_cast<internal::DatabaseId>(internal::RandomBits()),
            Options{.block_cache_size = 0})),
        manifest_(*directory, {.database = store_->database(), .logs = {}}) {}

  // Returns how many keys it has.
  absl::StatusOr<uint64_t> Add(FamilyRemains& family) {
    using internal::kLastLevel;
    internal::FamilyState& state = families_.emplace_back(family.state);
    const FamilyOptions& options = state.settings.options;
    internal::NewRun run({*store_, manifest_},
                         {.family = state.id,
                          .filter = internal::FilterSpecFor(options.filter, kLastLevel),
                          .codec = internal::CodecFor(options, kLastLevel),
                          .use_second_thread = true},
                         internal::TargetSizes(options.write_buffer_size).table_bytes);
    state.flushed_sequence = {};
    uint64_t keys = 0;
    SIFTDB_RETURN_IF_ERROR(
        family.rows.Merge([&](std::string_view key, std::span<const internal::Entry> entries) {
          ++keys;
          state.flushed_sequence = std::max(state.flushed_sequence, entries.front().sequence);
          return StopSignals::Arrived() ? StopSignals::Check() : run.Add(key, entries);
        }));
    SIFTDB_ASSIGN_OR_RETURN(const std::vector<internal::TableRef> tables, run.Finish());
    for (const internal::TableRef& table : tables) {
      table->SetListed(true);
      state.tables.push_back(table->Listing(kLastLevel));
    }
    return keys;
  }

  absl::Status Finish() { return CompleteNewDatabase(store_->directory(), manifest_, families_); }

 private:
  const std::shared_ptr<internal::TableCache> store_;
  internal::Manifest manifest_;
  std::vector<internal::FamilyState> families_;
};

// A table that has lost its own ends still lies between its neighbours in the level.
void NarrowByNeighbours(SalvagedTables tables, size_t index, Damage& loss) {
  const auto& listed = tables[index]->stored().listed;
  const auto neighbour = [&](size_t at) -> const internal::TableProperties* {
    if (at >= tables.size() || !tables[at]->properties()) return nullptr;
    return tables[at]->stored().listed->level == listed->level ? &*tables[at]->properties()
                                                               : nullptr;
  };
  if (listed->level == 0) return;
  if (const auto* before = neighbour(index - 1);
      before != nullptr && !loss.first_key && !loss.after_key)
    loss.after_key = before->largest_key;
  if (const auto* after = neighbour(index + 1);
      after != nullptr && !loss.last_key && !loss.before_key)
    loss.before_key = after->smallest_key;
}

bool HasOlderTableUnder(SalvagedTables tables, size_t index, const Damage& loss) {
  const uint8_t level = tables[index]->stored().listed->level;
  return std::ranges::any_of(tables.subspan(index + 1), [&](const auto& older) {
    if (older->holds_range_deletions() || (level > 0 && older->stored().listed->level == level))
      return false;
    const auto& properties = older->properties();
    return !properties || (loss.first_key.value_or("") <= properties->largest_key &&
                           (!loss.after_key || *loss.after_key < properties->largest_key) &&
                           (!loss.before_key || properties->smallest_key < *loss.before_key) &&
                           (!loss.last_key || properties->smallest_key <= *loss.last_key));
  });
}

void NoteTableLosses(const FamilyRemains& family, bool follows_manifest, Repaired& repaired) {
  const SalvagedTables tables = family.rows.tables();
  for (size_t index = 0; index < tables.size(); ++index) {
    for (Damage loss : tables[index]->losses()) {
      loss.family = family.state.name;
      bool may_return = true;
      if (tables[index]->holds_range_deletions()) {
        loss.problem += ", in the table of range deletions";
        loss.last_key = loss.before_key = std::nullopt;  // a range ends anywhere after it begins
      } else if (follows_manifest) {
        NarrowByNeighbours(tables, index, loss);
        may_return = HasOlderTableUnder(tables, index, loss);
      }
      repaired.losses.push_back({std::move(loss), may_return});
    }
  }
}

std::vector<std::string> ManifestWarnings(const Inventory& inventory) {
  if (inventory.follows_manifest) return {};
  const std::string doubt =
      ", so every table and log was used: if a crash left obsolete ones, older or deleted values "
      "may have come back, and a file that is missing goes unnoticed";
  if (inventory.manifest.ok()) return {"the manifest does not match the files" + doubt};
  return {"the manifest is missing or damaged" + doubt,
          "the names and settings of the families were in the manifest: they are now called by "
          "their numbers, with the default settings and no merge operator"};
}

absl::Status CheckTarget(const std::filesystem::path& source, const std::filesystem::path& target) {
  std::error_code error;
  const auto real = [&](const std::filesystem::path& path) {
    return (std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error) / "")
        .native();
  };
  if (!real(target).starts_with(real(source))) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("a repair never touches ", source.native(),
                                                 "; give --out a new path outside it"));
}

}  // namespace

absl::StatusOr<Repaired> Repair(const std::filesystem::path& source,
                                const std::filesystem::path& target) {
  SIFTDB_RETURN_IF_ERROR(CheckTarget(source, target));
  SIFTDB_ASSIGN_OR_RETURN(const Inventory inventory, Inventory::Take(source));
  const Progress progress = Progress::OfReading("repairing", inventory.TotalBytes());
  SIFTDB_ASSIGN_OR_RETURN(Remains remains, Remains::Gather(inventory));
  Repaired repaired{.families = {}, .losses = {}, .warnings = ManifestWarnings(inventory)};
  repaired.warnings.insert(repaired.warnings.end(), remains.warnings.begin(),
                           remains.warnings.end());

  StopSignals::Defer();
  SIFTDB_ASSIGN_OR_RETURN(const auto scratch, ScratchDirectory::ToBecome(target));
  SIFTDB_ASSIGN_OR_RETURN(const auto directory,
                          internal::PosixFileSystem().OpenDirectory(scratch->path()));
  Rebuilder rebuilder(directory);
  for (auto& [id, family] : remains.families) {
    SIFTDB_ASSIGN_OR_RETURN(const uint64_t keys, rebuilder.Add(family));
    repaired.families.push_back({family.state.name, keys});
    NoteTableLosses(family, inventory.follows_manifest, repaired);
  }
  for (const Damage& loss : remains.losses) repaired.losses.push_back({loss, true});
  for (const LogScan& log : remains.logs) {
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
  if (std::ranges::any_of(repaired.losses, &Repaired::Loss::older_values_may_return)) {
    repaired.warnings.emplace_back(
        "some of what is lost may have replaced or deleted keys: there, older or deleted values "
        "may have come back");
  }
  SIFTDB_RETURN_IF_ERROR(rebuilder.Finish());
  SIFTDB_RETURN_IF_ERROR(scratch->Publish());
  return repaired;
}

}  // namespace siftdb::tools
