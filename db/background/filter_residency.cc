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
  bool is_kept;  // unloading it would free nothing yet

  bool TakeFrom(int64_t& room_bytes) const {
    if (size_bytes > room_bytes) return false;
    room_bytes -= size_bytes;
    return true;
  }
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
    const bool is_held = family->is_state_held();
    const std::shared_ptr<const ReadState> state = family->state();
    if (state == nullptr) continue;
    const SortedRuns& runs = state->version->runs();
    for (const auto& run : runs) {
      const int level = run == runs.back() ? std::numeric_limits<int>::max() : run->id().level;
      for (const LiveTable* table : run->tables()) {
        const auto bytes = static_cast<int64_t>(table->table().filters_bytes());
        if (bytes == 0 || table->handle()->are_filters_damaged()) continue;
        claims.push_back({family.get(), table->handle(), bytes, level,
                          ReadsSavedBy(*table->handle()) / static_cast<double>(bytes),
                          is_held && table->handle()->are_filters_charged()});
      }
    }
  }
  std::ranges::stable_sort(claims, {}, [](const FilterClaim& claim) {
    return std::pair(claim.level, -claim.reads_per_byte);
  });
  return claims;
}

}  // namespace

void FitFilters(const ColumnFamilies& families, const MemoryLedger& ledger, Catalog& catalog,
                const EventListener& events) {
  const std::vector<FilterClaim> claims = ClaimsOf(families);
  int64_t room = ledger.filter_room_bytes();
  // What an iterator keeps becomes room only when that ends. Until then, other filters make way.
  int64_t room_now = room;
  for (const FilterClaim& claim : claims) {
    if (!claim.table->are_filters_charged()) continue;
    room += claim.size_bytes;
    room_now += claim.is_kept ? 0 : claim.size_bytes;
  }

  // A version keeps the filters that it was made with, so each change needs a new one.
  std::set<ColumnFamily*> changed;
  const auto publish = [&] {
    for (ColumnFamily* family : std::exchange(changed, {})) {
      catalog.Apply(FilterEdit{family});
      family->ReleaseOldStates();
    }
  };
  std::vector<const FilterClaim*> granted;
  for (const FilterClaim& claim : claims) {
    const bool fits = claim.TakeFrom(room);
    const bool fits_now = fits && (claim.is_kept || claim.TakeFrom(room_now));
    if (claim.table->filters() == nullptr) {
      if (fits) granted.push_back(&claim);  // an iterator may keep fewer than it seems to
    } else if (!fits_now) {
      claim.table->UnloadFilters();
      changed.insert(claim.family);
    }
  }
  publish();
  for (const FilterClaim* claim : granted) {
    if (absl::Status loaded = claim->table->LoadFilters(); !loaded.ok())
      events.Notify({.kind = Event::Kind::kBackgroundError,
                     .family = claim->family->name(),
                     .error = std::move(loaded)});
    if (claim->table->filters() != nullptr) changed.insert(claim->family);
  }
  publish();
}

}  // namespace siftdb::internal
