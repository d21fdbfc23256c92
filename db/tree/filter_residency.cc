#include "db/tree/filter_residency.h"

#include <algorithm>
#include <memory>
#include <vector>

namespace siftdb::internal {
namespace {

int64_t FiltersBytes(const TableRef& table) {
  return static_cast<int64_t>(table->table().filters_bytes());
}

// A version keeps the filters that it was made with.
void Republish(Tree& tree) {
  if (const ViewGuard guard(tree);
      guard.get() == nullptr ||
      std::ranges::equal(guard.get()->version->tables(), guard.get()->version->locator().filters(),
                         {}, &LiveTable::filters))
    return;
  tree.Update([](View& view) {
    view.version =
        std::make_shared<Version>(view.version->levels(), view.version->range_deletion_table());
  });
  tree.ReleaseOldViews();
}

}  // namespace

absl::Status FitFiltersToBudget(Tree& tree, const MemoryLedger& ledger) {
  if (!ledger.limit_bytes().has_value()) return absl::OkStatus();
  std::vector<TableRef> tables;
  if (const std::shared_ptr<const View> view = tree.view()) tables = view->version->tables();
  int64_t room = ledger.filter_room_bytes();
  for (const TableRef& table : tables)
    room += table->filters() != nullptr ? FiltersBytes(table) : 0;

  std::vector<TableRef> wanted;

  for (const TableRef& table : tables) {
    const bool fits = FiltersBytes(table) <= room;
    room -= fits ? FiltersBytes(table) : 0;
    if (table->filters() == nullptr) {
      if (fits && FiltersBytes(table) > 0) wanted.push_back(table);
    } else if (!fits) {
      table->UnloadFilters();
    }
  }
  Republish(tree);

  absl::Status outcome;
  for (const TableRef& table : wanted) outcome.Update(table->LoadFilters());
  Republish(tree);
  return outcome;
}

}  // namespace siftdb::internal
