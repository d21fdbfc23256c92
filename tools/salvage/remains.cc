#include "tools/salvage/remains.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

using internal::FamilyId;

class Gatherer {
 public:
  explicit Gatherer(const Inventory& inventory) : inventory_(inventory) {}

  absl::StatusOr<Remains> Run() && {
    if (inventory_.manifest.ok()) {
      for (internal::FamilyState family : inventory_.manifest->families) {
        family.tables.clear();
        Add(std::move(family));
      }
    } else {
      Add({});
    }
    SIFTDB_RETURN_IF_ERROR(AddTables());
    SIFTDB_ASSIGN_OR_RETURN(remains_.logs, ScanLogs(inventory_.logs));
    for (const LogScan& log : remains_.logs) {
      log.ForEachChange([&](const internal::Change& change, internal::Sequence sequence) {
        FamilyRemains* const family = Find(change.family);
        if (family != nullptr && sequence > family->state.flushed_sequence)
          family->rows.AddChange(change, sequence);
      });
    }
    AddStrays();
    return std::move(remains_);
  }

 private:
  FamilyRemains& Add(internal::FamilyState state) {
    const FamilyId id = state.id;
    return remains_.families
        .emplace(id, FamilyRemains{std::move(state), FamilySalvage(inventory_.follows_manifest)})
        .first->second;
  }

  // Null if it is known to have been dropped.
  FamilyRemains* Find(FamilyId id) {
    if (const auto found = remains_.families.find(id); found != remains_.families.end())
      return &found->second;
    if (inventory_.manifest.ok() && id < inventory_.manifest->next_family_id) return nullptr;
    return &Add({.id = id, .name = inventory_.NameOf(id)});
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
      const std::string name = absl::StrCat("stray-", internal::Raw(table->stored().number));
      remains_.losses.push_back(
          {.file = table->stored().path,
           .problem =
               absl::StrCat("its family and its age are lost, so any keys that could be read ",
                            "are in the family ", name)});
      const FamilyId id{internal::Raw(remains_.families.rbegin()->first) + 1};
      Add({.id = id, .name = name}).rows.AddTable(std::move(table));
    }
  }

  // Takes the tables oldest first, and learns from them what the manifest would have said.
  void GuessFrom(SalvagedTable& table) {
    const std::string& path = table.stored().path;
    if (!table.properties()) return;
    FamilyRemains* const family = Find(table.family());
    if (family == nullptr) return;
    const internal::TableProperties& properties = *table.properties();
    internal::Sequence& flushed = family->state.flushed_sequence;
    if (properties.role == internal::TableRole::kStandalone) {
      remains_.warnings.push_back(absl::StrCat(
          path, " was ingested by link, and says neither when nor into which family; it went to ",
          "the default one, after the tables with lower numbers"));
      table.AssumeSequence(flushed);
      return;
    }
    flushed = std::max({flushed, properties.largest_sequence, properties.swept_sequence});
  }

  const Inventory& inventory_;
  Remains remains_;
  std::vector<std::unique_ptr<SalvagedTable>> strays_;
};

}  // namespace

absl::StatusOr<Remains> Remains::Gather(const Inventory& inventory) {
  return Gatherer(inventory).Run();
}

}  // namespace siftdb::tools
