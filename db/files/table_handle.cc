#include "db/files/table_handle.h"

#include <utility>

#include "absl/status/statusor.h"
#include "db/files/table_cache.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// Up to a few kilobytes, which add up where a small budget makes small tables.
size_t BookkeepingBytes(const Table& table) {
  return sizeof(TableHandle) + sizeof(Table) + table.properties().samples().size_bytes();
}

}  // namespace

TableHandle::TableHandle(std::shared_ptr<TableCache> cache, FileNumber number,
                         std::unique_ptr<Table> table)
    : cache_(std::move(cache)),
      number_(number),
      table_(std::move(table)),
      index_charge_(cache_->ledger().ChargeIndex(index_bytes() + BookkeepingBytes(*table_))) {}

// The table, the catalog and the locators of two versions each have a copy of its end keys.
size_t TableHandle::index_bytes() const {
  constexpr size_t kCopies = 4;
  const TableProperties& properties = table_->properties();
  return table_->index().memory_bytes() +
         kCopies * (properties.smallest_key.size() + properties.largest_key.size());
}

void TableHandle::ChargeContents(size_t size_bytes) {
  contents_charge_ = cache_->ledger().ChargeIndex(size_bytes);
}

TableHandle::~TableHandle() {
  table_.reset();
  cache_->Release(cache_->NameOf(number_), listed_);
}

std::shared_ptr<const TableFilters> TableHandle::filters() const {
  const MutexLock lock(mutex_);
  return filters_;
}

bool TableHandle::are_filters_charged() const {
  const MutexLock lock(mutex_);
  return !last_read_filters_.expired();
}

absl::Status TableHandle::LoadFilters() {
  if (filters_are_damaged_) return absl::OkStatus();
  absl::Status loaded = TryFilters();
  if (absl::IsDataLoss(loaded)) filters_are_damaged_ = true;
  return loaded;
}

absl::Status TableHandle::TryFilters() {
  if (table_->filters_bytes() == 0) return absl::OkStatus();
  {
    const MutexLock lock(mutex_);
    filters_ = last_read_filters_.lock();
    if (filters_ != nullptr) return absl::OkStatus();
  }
  MemoryLedger::Charge charge = cache_->ledger().ChargeFilter(table_->filters_bytes());
  if (charge == nullptr) return absl::OkStatus();
  SIFTDB_ASSIGN_OR_RETURN(TableFilters read, table_->ReadFilters());
  const auto charged = std::make_shared<std::pair<MemoryLedger::Charge, TableFilters>>(
      std::move(charge), std::move(read));
  std::shared_ptr<const TableFilters> loaded(charged, &charged->second);
  const MutexLock lock(mutex_);
  last_read_filters_ = loaded;
  filters_.swap(loaded);
  return absl::OkStatus();
}

void TableHandle::UnloadFilters() {
  std::shared_ptr<const TableFilters> unloaded;  // outlives the lock, as its refund takes another
  const MutexLock lock(mutex_);
  filters_.swap(unloaded);
}

}  // namespace siftdb::internal
