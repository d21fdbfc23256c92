#include "db/recovery/salvage/remains.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "db/recovery/salvage/damage.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

class Gatherer {
 public:
  Gatherer(const Inventory& inventory, const SalvagedValues& values)
      : inventory_(inventory), values_(values) {}

  absl::StatusOr<Remains> Run() && {
    if (inventory_.manifest) {
      remains_.last_sequence = inventory_.manifest->counters.last_sequence;
      for (const auto& [id, family] : inventory_.manifest->families)
        Add({id, family.name, family.settings, family.flushed_sequence});
    } else {
      Add({});
    }
    if (!inventory_.follows_manifest) ApplyEvents();
    SIFTDB_RETURN_IF_ERROR(AddTables());
    for (const LogScan& log : inventory_.scans) {
      for (const WalRecord& batch : log.batches) {
        // Without the manifest, a value may be missing because it was flushed and has since died.
        if (inventory_.follows_manifest && !log.WasSynced(batch) && NoteMissingValues(batch))
          continue;
        ForEachUnflushed(batch, [](FamilyRemains& family, std::string_view key,
                                   const Entry& entry) { family.rows.AddChange(key, entry); });
      }
    }
    AddStrays();
    return std::move(remains_);
  }

 private:
  FamilyRemains& Add(FamilyState state) {
    const FamilyId id = state.id;
    return remains_.families
        .emplace(id, FamilyRemains{std::move(state), FamilySalvage(inventory_.follows_manifest)})
        .first->second;
  }

  // Null if it is known to have been dropped.
  FamilyRemains* Find(FamilyId id) {
    if (const auto found = remains_.families.find(id); found != remains_.families.end())
      return &found->second;
    if (dropped_.contains(id) ||
        (inventory_.manifest && id < inventory_.manifest->counters.next_family_id))
      return nullptr;
    return &Add({.id = id, .name = inventory_.NameOf(id)});
  }

  void ForEachUnflushed(
      const WalRecord& batch,
      absl::FunctionRef<void(FamilyRemains&, std::string_view key, const Entry&)> visit) {
    const Sequence first{batch.number};
    ForEachLoggedChange(batch.body, first, [&](const Change& change, const Entry& entry) {
      remains_.last_sequence = std::max(remains_.last_sequence, entry.sequence);
      FamilyRemains* const family = Find(change.family);
      if (family != nullptr && entry.sequence > family->state.flushed_sequence)
        visit(*family, change.key, entry);
    });
  }

  // A power loss may keep an unsynced batch without its large values. It must then not hide the
  // values before it, which may have been synced.
  bool NoteMissingValues(const WalRecord& batch) {
    const size_t known = remains_.losses.size();
    std::string value;
    ForEachUnflushed(batch, [&](FamilyRemains& family, std::string_view key, const Entry& entry) {
      if (!entry.is_ref()) return;
      const auto failure = values_.Read(key, entry.ref(), value);
      if (!failure.has_value() || !IsDamage(failure->cause)) return;
      remains_.losses
          .emplace_back(DamageOfValue(failure->file, failure->cause, family.state.name, key))
          .problem += ", so its batch, which was never synced, is left out";
    });
    return remains_.losses.size() > known;
  }

  // A family that the manifest does not know stays under its number: its settings are lost, and a
  // program that opened it by its old name would not notice.
  void ApplyEvents() {
    std::map<FamilyId, std::string> created;
    for (const LogScan& log : inventory_.scans) {
      for (const LoggedEvent& event : log.events) {
        if (!event.is_confirmed || event.family == FamilyId::kDefault) continue;
        if (event.kind == WalEvent::Kind::kCreateFamily) created[event.family] = event.family_name;
        if (event.kind != WalEvent::Kind::kDropFamily) continue;
        dropped_.insert(event.family);
        remains_.families.erase(event.family);
      }
    }
    for (const auto& [id, name] : created) {
      const FamilyRemains* const family = Find(id);
      if (family == nullptr || family->state.name == name) continue;
      remains_.warnings.push_back(
          absl::StrCat(family->state.name, " was created as \"", name, "\""));
    }
  }

  absl::Status AddTables() {
    std::vector<std::unique_ptr<SalvagedTable>> tables;
    for (const StoredTable& stored : inventory_.tables) {
      SIFTDB_ASSIGN_OR_RETURN(tables.emplace_back(), SalvagedTable::Open(stored));
    }
    if (!inventory_.follows_manifest) {
      std::ranges::sort(tables, {}, [](const auto& table) { return table->stored().number; });
      for (const std::unique_ptr<SalvagedTable>& table : tables) GuessFrom(*table);
      std::ranges::reverse(tables);
    }
    for (std::unique_ptr<SalvagedTable>& table : tables) {
      if (!table->properties() && !table->stored().listed) {
        strays_.push_back(std::move(table));
      } else if (FamilyRemains* const family = Find(table->family())) {
        family->rows.AddTable(std::move(table));
      }
    }
    return absl::OkStatus();
  }

  // Nothing says which family such a table is of, or how new, and a guess could hide sound keys.
  void AddStrays() {
    for (std::unique_ptr<SalvagedTable>& table : strays_) {
      const std::string name = absl::StrCat("stray-", Raw(table->stored().number));
      remains_.losses.push_back(
          {.file = table->stored().path,
           .problem =
               absl::StrCat("its family and its age are lost, so any keys that could be read ",
                            "are in the family ", name)});
      const FamilyId id{Raw(remains_.families.rbegin()->first) + 1};
      Add({.id = id, .name = name}).rows.AddTable(std::move(table));
    }
  }

  // Takes the tables oldest first, and learns from them what the manifest would have said.
  void GuessFrom(SalvagedTable& table) {
    const std::string& path = table.stored().path;
    if (!table.properties()) return;
    FamilyRemains* const family = Find(table.family());
    if (family == nullptr) return;
    const TableProperties& properties = *table.properties();
    Sequence& newest = newest_[table.family()];
    if (properties.role == TableRole::kStandalone) {
      remains_.warnings.push_back(absl::StrCat(
          path, " was ingested by link, and says neither when, into which family nor with what ",
          "deadline; it went to the default one, after the tables with lower numbers"));
      table.AssumeSequence(std::max(newest, family->state.flushed_sequence));
    }
    newest = std::max({newest, properties.largest_sequence, properties.swept_sequence});
  }

  const Inventory& inventory_;
  const SalvagedValues& values_;
  Remains remains_;
  std::set<FamilyId> dropped_;
  std::map<FamilyId, Sequence> newest_;  // of the tables so far
  std::vector<std::unique_ptr<SalvagedTable>> strays_;
};

}  // namespace

absl::StatusOr<Remains> Remains::Gather(const Inventory& inventory, const SalvagedValues& values) {
  return Gatherer(inventory, values).Run();
}

}  // namespace siftdb::internal
