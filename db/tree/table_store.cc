#include "db/tree/table_store.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "util/base/status.h"

namespace siftdb::internal {

class TableStore::File final : public ReadableFile {
 public:
  File(const TableStore& store, FileNumber number)
      : store_(store),
        number_(number),
        file_(store.descriptors_, *store.directory_, store.NameOf(number), store.read_mode_) {}

  absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const override {
    absl::StatusOr<size_t> count = file_.ReadAt(offset, buffer);
    if (count.status().code() == absl::StatusCode::kDataLoss)
      return store_.ExplainMissing(number_, count.status());
    return count;
  }
  absl::StatusOr<uint64_t> Size() const override { return file_.Size(); }

 private:
  const TableStore& store_;
  const FileNumber number_;
  const CachedFile file_;
};

TableStore::TableStore(std::shared_ptr<Directory> directory, DatabaseId database,
                       const Options& options)
    : database_(database),
      directory_(std::move(directory)),
      read_mode_(options.direct_reads ? ReadMode::kDirect : ReadMode::kCached),
      own_descriptors_(options.max_open_files),
      descriptors_(options.max_open_files > 0 ? own_descriptors_ : DescriptorCache::Shared()),
      ledger_(options.memory_budget != nullptr
                  ? MemoryLedger::Of(*options.memory_budget)
                  : std::make_shared<MemoryLedger>(std::nullopt, options.block_cache_size)),
      locked_(!options.read_only) {}

absl::StatusOr<TableRef> TableStore::Open(const ListedTable& listed) {
  if (TableRef open = FindOpen(listed.number);
      open != nullptr && open->Listing(listed.level) == listed)
    return open;
  const std::string name = NameOf(listed.number);
  SIFTDB_ASSIGN_OR_RETURN(
      auto table, Table::Open(std::make_unique<File>(*this, listed.number),
                              directory().path() / name, &ledger_->cache(), listed.ingested_as));
  const TableFile& file = table->file();
  if (file.footer().id != listed.id || file.size_bytes() != listed.size_bytes) {
    return InFile(absl::DataLossError("this is not the table that the manifest lists"), file.path(),
                  file.footer().properties.end());
  }
  TableRef live = std::make_shared<LiveTable>(shared_from_this(), listed, std::move(table));
  const MutexLock lock(mutex_);
  in_use_[listed.number] = live;
  return live;
}

TableRef TableStore::FindOpen(FileNumber number) const {
  const MutexLock lock(mutex_);
  const auto found = in_use_.find(number);
  return found != in_use_.end() ? found->second.lock() : nullptr;
}

bool TableStore::IsInUse(FileNumber number) const {
  const MutexLock lock(mutex_);
  return in_use_.contains(number);
}

void TableStore::NoteUnlocked() {
  const MutexLock lock(mutex_);
  locked_ = false;
}

// Without the lock, a missing table is lost only if the manifest still lists it.
absl::Status TableStore::ExplainMissing(FileNumber number, const absl::Status& missing) const {
  if (const MutexLock lock(mutex_); locked_) return missing;
  SIFTDB_ASSIGN_OR_RETURN(const std::string bytes, ReadWholeFile(*directory_, kManifestName));
  const absl::StatusOr<ManifestState> now = ManifestState::Decode(bytes);
  if (!now.ok() || now->ListedFiles().contains(number)) return missing;
  return absl::AbortedError(absl::StrCat("a writer has compacted ",
                                         (directory_->path() / NameOf(number)).native(),
                                         " away: call Refresh, or open the database again"));
}

void TableStore::Release(FileNumber number, bool listed) {
  if (fork_.in_child()) return;  // the parent may still be reading it
  const MutexLock lock(mutex_);
  in_use_.erase(number);
  // A file that stays is only clutter, and the next open removes it.
  if (!listed && locked_) directory().Remove(NameOf(number)).IgnoreError();
}

}  // namespace siftdb::internal
