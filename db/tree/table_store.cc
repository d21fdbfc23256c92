#include "db/tree/table_store.h"

#include <algorithm>

#include "util/process.h"
#include "util/status.h"

namespace siftdb::internal {
namespace {

size_t DescriptorBudget(const Options& options) {
  if (options.max_open_files > 0) return options.max_open_files;
  return std::max<uint64_t>(DescriptorLimit() / 4, 1);
}

}  // namespace

LiveTable::LiveTable(std::shared_ptr<TableStore> store, FileNumber number,
                     std::unique_ptr<Table> table)
    : store_(std::move(store)), number_(number), table_(std::move(table)) {}

LiveTable::~LiveTable() {
  table_.reset();
  store_->Release(number_, obsolete_);
}

TableStore::TableStore(std::shared_ptr<Directory> directory, DatabaseId database,
                       const Options& options)
    : database_(database),
      descriptors_(std::move(directory), DescriptorBudget(options),
                   options.direct_reads ? ReadMode::kDirect : ReadMode::kCached),
      cache_(options.block_cache_size) {}

absl::StatusOr<TableRef> TableStore::Open(const ListedTable& listed) {
  const std::string name = NameOf(listed.number);
  SIFTDB_ASSIGN_OR_RETURN(auto table, Table::Open(std::make_unique<CachedFile>(descriptors_, name),
                                                  directory().path() / name, &cache_));
  const TableFile& file = table->file();
  if (file.footer().id != listed.id || file.size_bytes() != listed.size_bytes) {
    return InFile(absl::DataLossError("this is not the table that the manifest lists"), file.path(),
                  file.footer().properties.end());
  }
  const MutexLock lock(mutex_);
  in_use_.insert(listed.number);
  return std::make_shared<LiveTable>(shared_from_this(), listed.number, std::move(table));
}

bool TableStore::IsInUse(FileNumber number) const {
  const MutexLock lock(mutex_);
  return in_use_.contains(number);
}

void TableStore::StopRemovingFiles() {
  const MutexLock lock(mutex_);
  may_remove_ = false;
}

void TableStore::Release(FileNumber number, bool obsolete) {
  const MutexLock lock(mutex_);
  in_use_.erase(number);
  // A file that stays is only clutter, and the next open removes it.
  if (obsolete && may_remove_) directory().Remove(NameOf(number)).IgnoreError();
}

}  // namespace siftdb::internal
