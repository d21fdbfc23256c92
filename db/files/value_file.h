// One open value file, and the file's lifetime. It can be read from its first record on, and is
// listed in the manifest only once it is finished. Safe to share between threads.

#ifndef SIFTDB_DB_FILES_VALUE_FILE_H_
#define SIFTDB_DB_FILES_VALUE_FILE_H_

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/files/table_cache.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "table/blob/value_file_format.h"
#include "table/blob/value_record.h"
#include "table/read/block_access.h"
#include "util/base/coding.h"
#include "util/cache/memory_ledger.h"
#include "util/fs/file_system.h"
#include "util/fs/read_queue.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

class ValueFile {
 public:
  // A finished file. Given `listed`, it is `DataLoss` unless it is that very one.
  static absl::StatusOr<std::shared_ptr<ValueFile>> Open(TableCache& cache, FileNumber number,
                                                         const ValueFileMetadata* listed);
  // One that may end anywhere, or not be there at all.
  static std::shared_ptr<ValueFile> Unfinished(TableCache& cache, FileNumber number);

  ValueFile(std::shared_ptr<TableCache> cache, FileNumber number);
  ValueFile(const ValueFile&) = delete;
  ValueFile& operator=(const ValueFile&) = delete;
  ~ValueFile();

  FileNumber number() const { return name_.number; }
  // Of the records that were first written here.
  ValueOrigin origin() const { return ValueOrigin{Raw(number())}; }
  const std::filesystem::path& path() const { return path_; }
  const ReadableFile& bytes() const { return is_direct() ? *direct_file_ : *file_; }
  ReadRings& rings() const { return cache_->rings(); }
  bool IsOf(const TableCache& cache) const { return cache_.get() == &cache; }
  // Not while it may be appended to: each direct read would first have its end written out.
  bool is_direct() const { return direct_file_ != nullptr && is_finished_; }

  // As for `ValueRecord::Read`. With the cache, the thread may hold no borrowed block. `fetched` is
  // the record, if that was read ahead; unless it is sound, the file is read all the same.
  absl::Status Read(std::string_view key, const ValueRef& ref, ValuePart part,
                    const BlockAccess& access, std::string& out,
                    std::string_view fetched = {}) const;
  // As for `ValueCache::Find`.
  std::optional<std::string_view> FindCached(std::string_view key, const ValueRef& ref,
                                             CacheUse cache_use, BlockLease& lease) const {
    return UsesCache(ref, cache_use) ? cache_->ledger().values().Find(key, ref, lease)
                                     : std::nullopt;
  }
  // Nothing if the file lacks that record.
  std::optional<uint64_t> PositionOf(const ValueRef& ref) const {
    return ref.address.origin == origin() ? ref.address.offset : layout().PositionOf(ref);
  }

  bool is_finished() const { return is_finished_; }
  // For one that an earlier process left unfinished. A failure is final. For one thread at a time.
  absl::Status SyncRecovered();
  // The same, and then it is finished. It must have its end, and no damage.
  absl::Status FinishRecovered();
  // Once all of it is durable.
  void SetFinished(ValueFileLayout layout);
  // These need it to be finished.
  const ValueFileLayout& layout() const { return layout_; }
  ValueFileMetadata Metadata() const { return {number(), layout_.size_bytes, layout_.id}; }

  // While neither a manifest nor a log that could survive a crash needs the file, it goes with its
  // last user.
  void SetListed(bool listed) { listed_ = listed; }

  // Collecting its garbage has met damage, and is not tried again in the background until `Resume`.
  bool resists_collection() const { return resists_collection_; }
  void SetResistsCollection(bool resists) const { resists_collection_ = resists; }

 private:
  static bool UsesCache(const ValueRef& ref, CacheUse cache_use) {
    constexpr size_t kMaxCachedBytes = size_t{4} << 20;
    return cache_use != CacheUse::kNone && ref.size_bytes <= kMaxCachedBytes;
  }
  void CacheWhole(std::string_view key, const ValueRef& ref, std::string_view value,
                  ScanHistory* scan) const;
  void CacheForParts(const ValueRecord& record) const;
  absl::Status RewriteRecovered();

  const std::shared_ptr<TableCache> cache_;
  const FileName name_;
  const std::filesystem::path path_;
  std::unique_ptr<ReadableFile> file_;
  std::unique_ptr<ReadableFile> direct_file_;  // null without direct reads

  std::optional<absl::Status> rewritten_;
  absl::Status sync_failure_;
  ValueFileLayout layout_;
  MemoryLedger::Charge extents_charge_;
  std::atomic<bool> is_finished_ = false;
  std::atomic<bool> listed_ = true;
  mutable std::atomic<bool> resists_collection_ = false;
  mutable std::atomic<uint32_t> repeated_parts_ = 0;
};

using ValueFiles = std::vector<std::shared_ptr<ValueFile>>;

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FILES_VALUE_FILE_H_
