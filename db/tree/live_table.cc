#include "db/tree/live_table.h"

#include <utility>

#include "db/tree/table_store.h"
#include "util/base/status.h"

namespace siftdb::internal {

LiveTable::LiveTable(std::shared_ptr<TableStore> store, const ListedTable& listed,
                     std::unique_ptr<Table> table)
    : store_(std::move(store)),
      number_(listed.number),
      table_(std::move(table)),
      index_charge_(store_->ledger().ChargeIndex(table_->index().memory_bytes())) {}

LiveTable::~LiveTable() {
  table_.reset();
  store_->Release(number_, listed_);
}

std::shared_ptr<const TableFilters> LiveTable::filters() const {
  const MutexLock lock(mutex_);
  return filters_;
}

absl::Status LiveTable::LoadFilters() const {
  if (table_->filters_bytes() == 0 || filters() != nullptr) return absl::OkStatus();
  MemoryLedger::Charge charge = store_->ledger().ChargeFilter(table_->filters_bytes());
  if (charge == nullptr) return absl::OkStatus();
  SIFTDB_ASSIGN_OR_RETURN(TableFilters read, table_->ReadFilters());

  const auto charged = std::make_shared<std::pair<MemoryLedger::Charge, TableFilters>>(
      std::move(charge), std::move(read));
  const MutexLock lock(mutex_);
  filters_ = {charged, &charged->second};
  return absl::OkStatus();
}

void LiveTable::UnloadFilters() const {
  const MutexLock lock(mutex_);
  filters_.reset();
}

}  // namespace siftdb::internal
