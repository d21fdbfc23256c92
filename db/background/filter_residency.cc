#include "db/background/filter_residency.h"

#include <algorithm>
#include <cstddef>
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
  size_t run_rank;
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
    for (size_t run = 0; run < runs.size(); ++run) {
      const size_t rank = run + 1 < runs.size() ? run : std::numeric_limits<size_t>::max();
      for (const LiveTable* table : runs[run]->tables()) {
        const auto bytes = static_cast<int64_t>(table->table().filters_bytes());
        if (bytes == 0) continue;
        claims.push_back({family.get(), table->handle(), bytes, rank,
                          ReadsSavedBy(*table->handle()) / static_cast<double>(bytes)});
      }
    }
  }
  std::ranges::stable_sort(claims, {}, [](const FilterClaim& claim) {
    return std::pair(claim.run_rank, -claim.reads_per_byte);
  });
  return claims;
}

}  // namespace

void FitFilters(const ColumnFamilies& families, const MemoryLedger& ledger, Catalog& catalog,
                const EventListener& events) {
  const std::vector<FilterClaim> claims = ClaimsOf(families);
  int64_t room = ledger.filter_room_bytes();
  for (const FilterClaim& claim : claims)
    room += claim.table->filters() != nullptr ? claim.size_bytes : 0;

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
    const bool fits = claim.size_bytes <= room;
    room -= fits ? claim.size_bytes : 0;
    if (claim.table->filters() == nullptr) {
      if (fits) granted.push_back(&claim);
    } else if (!fits) {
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
