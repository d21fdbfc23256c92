#include "db/background/filter_residency.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "db/catalog/edits.h"
#include "db/files/live_table.h"
#include "db/files/table_handle.h"
#include "db/version/read_state.h"
#include "siftdb/event.h"

namespace siftdb::internal {
namespace {

struct FilterClaim {
  ColumnFamily* family;
  std::shared_ptr<TableHandle> table;
  int64_t size_bytes;
  int level;  // past all others for a family's oldest run
  double reads_per_byte;
};

// A filter that is in memory is favoured, or two with the same demand would keep changing places.
// Its demand is known only from its false positives, so it may be short by one of those.
double ReadsSavedBy(const TableHandle& handle) {
  const Table& table = handle.table();
  const auto demand = static_cast<double>(table.AgeFilterDemand());
  if (handle.filters() == nullptr) return demand;
  return 2 * (demand + static_cast<double>(table.lookups_per_false_positive()));
}

// The best first.
std::vector<FilterClaim> ClaimsOf(const ColumnFamilies& families) {
  std::vector<FilterClaim> claims;
  for (const std::shared_ptr<ColumnFamily>& family : families) {
    const std::shared_ptr<const ReadState> state = family->state();
    if (state == nullptr) continue;
    const SortedRuns& runs = state->version->runs();
    for (const auto& run : runs) {
      const int level = run == runs.back() ? std::numeric_limits<int>::max() : run->id().level;
      for (const LiveTable* table : run->tables()) {
        const auto bytes = static_cast<int64_t>(table->table().filters_bytes());
        if (bytes == 0 || table->handle()->are_filters_damaged()) continue;
        claims.push_back({family.get(), table->handle(), bytes, level,
                          ReadsSavedBy(*table->handle()) / static_cast<double>(bytes)});
      }
    }
  }
  std::ranges::stable_sort(claims, {}, [](const FilterClaim& claim) {
    return std::pair(claim.level, -claim.reads_per_byte);
  });
  return claims;
}

// A version keeps the filters that it was made with, so each change needs a new one.
class FilterChanges {
 public:
  FilterChanges(Catalog& catalog, const EventListener& events)
      : catalog_(catalog), events_(events) {}

  void Load(const FilterClaim& claim) {
    if (absl::Status loaded = claim.table->LoadFilters(); !loaded.ok())
      events_.Notify({.kind = Event::Kind::kBackgroundError,
                      .family = claim.family->name(),
                      .error = std::move(loaded)});
    if (claim.table->filters() != nullptr) changed_.insert(claim.family);
  }

  void Unload(const FilterClaim& claim) {
    claim.table->UnloadFilters();
    changed_.insert(claim.family);
  }

  // Only trying tells whether an iterator keeps them. If so, they and their family's others stay.
  void UnloadUnlessKept(const FilterClaim& claim) {
    if (claim.table->filters() == nullptr || kept_.contains(claim.family)) return;
    Unload(claim);
    Publish();
    if (!claim.table->are_filters_charged()) return;
    kept_.insert(claim.family);
    Load(claim);
    Publish();
  }

  void Publish() {
    for (ColumnFamily* family : std::exchange(changed_, {})) {
      catalog_.Apply(FilterEdit{family});
      family->ReleaseOldStates();
    }
  }

 private:
  Catalog& catalog_;
  const EventListener& events_;
  std::set<ColumnFamily*> changed_;
  std::set<ColumnFamily*> kept_;
};

}  // namespace

void FitFilters(const ColumnFamilies& families, const MemoryLedger& ledger, Catalog& catalog,
                const EventListener& events) {
  const std::vector<FilterClaim> claims = ClaimsOf(families);
  int64_t room = ledger.filter_room_bytes();
  // What an iterator keeps counts as room too, or more would be given up each time for nothing.
  for (const FilterClaim& claim : claims)
    room += claim.table->are_filters_charged() ? claim.size_bytes : 0;

  FilterChanges changes(catalog, events);
  std::vector<const FilterClaim*> granted;
  for (const FilterClaim& claim : claims) {
    const bool fits = claim.size_bytes <= room;
    room -= fits ? claim.size_bytes : 0;
    if (claim.table->filters() == nullptr) {
      if (fits) granted.push_back(&claim);
    } else if (!fits) {
      changes.Unload(claim);
    }
  }
  changes.Publish();

  // Until the iterator lets go of that room, the next worst make way.
  auto worst = claims.rbegin();
  for (const FilterClaim* claim : granted) {
    while (&*worst > claim && !claim->table->are_filters_charged() &&
           claim->size_bytes > ledger.filter_room_bytes())
      changes.UnloadUnlessKept(*worst++);
    changes.Load(*claim);
  }
  changes.Publish();
}

}  // namespace siftdb::internal
