#include "db/files/table_cache.h"

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "table/read/table.h"
#include "table/read/table_file.h"
#include "util/base/status.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"

namespace siftdb::internal {

class TableCache::File final : public ReadableFile {
 public:
  File(const TableCache& cache, const FileName& name, ReadMode mode)
      : cache_(cache),
        name_(name),
        mode_(mode),
        file_(cache.descriptors_, *cache.directory_, name.ToString(), mode) {}

  absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const override {
    absl::StatusOr<size_t> count = file_.ReadAt(offset, buffer);
    if (count.status().code() == absl::StatusCode::kDataLoss)
      return cache_.ExplainMissing(name_, count.status());
    return count;
  }

  absl::StatusOr<uint64_t> Size() const override { return file_.Size(); }
  bool is_read_ahead() const override { return mode_ == ReadMode::kCached; }

  void StartReads(std::span<BatchedRead> reads, ReadQueue& queue) const override {
    file_.StartReads(reads, queue);
  }

 private:
  const TableCache& cache_;
  const FileName name_;
  const ReadMode mode_;
  const CachedFile file_;
};

TableCache::TableCache(std::shared_ptr<Directory> directory, DatabaseId database,
                       const Options& options, ListingCheck is_listed)
    : database_(database),
      directory_(std::move(directory)),
      is_listed_(is_listed),
      read_mode_(options.direct_reads ? ReadMode::kDirect : ReadMode::kCached),
      own_descriptors_(options.max_open_files > 0 ? options.max_open_files
                                                  : std::numeric_limits<size_t>::max()),
      descriptors_(options.max_open_files != 0 ? own_descriptors_ : DescriptorCache::Shared()),
      ledger_(options.memory_budget != nullptr
                  ? MemoryLedger::Of(*options.memory_budget)
                  : std::make_shared<MemoryLedger>(std::nullopt, options.block_cache_size)),
      locked_(!options.read_only) {}

absl::StatusOr<TableRef> TableCache::Open(const FileMetadata& listed) {
  SIFTDB_ASSIGN_OR_RETURN(std::shared_ptr<TableHandle> handle, OpenHandle(listed));
  const TableFile& file = handle->table().file();
  const KeyRange range = handle->table().properties().range();
  const auto& bounds = listed.bounds;
  if (file.footer().id != listed.id || file.size_bytes() != listed.size_bytes ||
      (bounds.has_value() && (bounds->first < range.smallest || bounds->second != range.largest))) {
    return InFile(absl::DataLossError("this is not the table that the manifest lists"), file.path(),
                  file.footer().properties.end());
  }
  return std::make_shared<LiveTable>(std::move(handle),
                                     bounds.has_value() ? bounds->first : range.smallest);
}

absl::StatusOr<std::shared_ptr<TableHandle>> TableCache::OpenHandle(const FileMetadata& listed) {
  std::shared_ptr<TableHandle> handle;
  if (const MutexLock lock(mutex_); in_use_.contains(listed.number))
    handle = in_use_[listed.number].lock();
  // A reader may know the number from a writer whose work a power loss has since taken back.
  if (handle != nullptr && handle->table().file().footer().id == listed.id) return handle;

  const FileName name = NameOf(listed.number);
  SIFTDB_ASSIGN_OR_RETURN(
      auto table, Table::Open(ReaderOf(name, read_mode_), directory().path() / name.ToString(),
                              &ledger_->cache()));
  if (listed.global_sequence != Sequence{})
    table->SetGlobals(listed.global_sequence, listed.global_deadline);
  handle = std::make_shared<TableHandle>(shared_from_this(), listed.number, std::move(table));
  const MutexLock lock(mutex_);
  in_use_[listed.number] = handle;
  return handle;
}

bool TableCache::IsInUse(FileNumber number) const {
  const MutexLock lock(mutex_);
  return in_use_.contains(number) || value_files_.contains(number);
}

std::shared_ptr<ValueFile> TableCache::FindValueFile(FileNumber number) const {
  const MutexLock lock(mutex_);
  const auto found = value_files_.find(number);
  return found != value_files_.end() ? found->second.lock() : nullptr;
}

void TableCache::AddValueFile(FileNumber number, const std::shared_ptr<ValueFile>& file) {
  const MutexLock lock(mutex_);
  value_files_[number] = file;
}

std::unique_ptr<ReadableFile> TableCache::ReaderOf(const FileName& name, ReadMode mode) const {
  return std::make_unique<File>(*this, name, mode);
}

void TableCache::NoteUnlocked() {
  const MutexLock lock(mutex_);
  locked_ = false;
}

// Without the directory's lock, a missing table is lost only if the manifest still lists it.
absl::Status TableCache::ExplainMissing(const FileName& name, const absl::Status& missing) const {
  if (const MutexLock lock(mutex_); locked_) return missing;
  if (is_listed_ == nullptr || is_listed_(*directory_, name.number)) return missing;
  return absl::AbortedError(absl::StrCat("a writer has compacted ",
                                         (directory_->path() / name.ToString()).native(),
                                         " away: call Refresh, or open the database again"));
}

void TableCache::Release(const FileName& name, bool listed) {
  if (fork_.in_child()) return;  // the parent may still be reading it
  const MutexLock lock(mutex_);
  name.kind == FileKind::kTable ? in_use_.erase(name.number) : value_files_.erase(name.number);
  // A file that stays is only clutter, and the next open removes it.
  if (!listed && locked_) directory().Remove(name.ToString()).IgnoreError();
}

}  // namespace siftdb::internal
