#include "db/files/value_file.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "util/base/status.h"
#include "util/cache/block.h"

namespace siftdb::internal {
namespace {

// One record, as a file of its own.
class RecordInMemory final : public ReadableFile {
 public:
  explicit RecordInMemory(std::string_view bytes) : bytes_(bytes) {}

  absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const override {
    return bytes_.copy(buffer.data(), buffer.size(), std::min<uint64_t>(offset, bytes_.size()));
  }
  absl::StatusOr<uint64_t> Size() const override { return bytes_.size(); }

 private:
  const std::string_view bytes_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<ValueFile>> ValueFile::Open(TableCache& cache, FileNumber number,
                                                           const ValueFileMetadata* listed) {
  std::shared_ptr<ValueFile> file = cache.FindValueFile(number);
  if (file != nullptr && listed != nullptr && file->is_finished() && file->Metadata() == *listed)
    return file;
  file = Unfinished(cache, number);
  const ReadableFile& bytes = file->direct_file_ != nullptr ? *file->direct_file_ : *file->file_;
  SIFTDB_ASSIGN_OR_RETURN(ValueFileLayout layout, ValueFileLayout::Read(bytes, file->path()));
  file->SetFinished(std::move(layout));
  if (listed == nullptr || file->Metadata() == *listed) return file;
  return InFile(absl::DataLossError("this is not the value file that the manifest lists"),
                file->path(), file->layout().size_bytes - ValueFileLayout::kFooterBytes);
}

std::shared_ptr<ValueFile> ValueFile::Unfinished(TableCache& cache, FileNumber number) {
  auto file = std::make_shared<ValueFile>(cache.shared_from_this(), number);
  cache.AddValueFile(number, file);
  return file;
}

ValueFile::ValueFile(std::shared_ptr<TableCache> cache, FileNumber number)
    : cache_(std::move(cache)),
      name_{FileKind::kValues, number, cache_->database()},
      path_(cache_->directory().path() / name_.ToString()),
      file_(cache_->ReaderOf(name_, ReadMode::kCached)) {
  if (cache_->read_mode() == ReadMode::kDirect)
    direct_file_ = cache_->ReaderOf(name_, ReadMode::kDirect);
}

ValueFile::~ValueFile() {
  file_.reset();
  direct_file_.reset();
  cache_->Release(name_, listed_);
}

absl::Status ValueFile::Read(std::string_view key, const ValueRef& ref, ValuePart part,
                             const BlockAccess& access, std::string& out,
                             std::string_view fetched) const {
  if (BlockLease lease; const auto cached = FindCached(key, ref, access.cache_use, lease)) {
    out.assign(part.Of(*cached));
    return absl::OkStatus();
  }

  const std::optional<uint64_t> position = PositionOf(ref);
  if (!position.has_value())
    return InFile(absl::DataLossError("the value file lacks the value"), path_, 0);
  const ValueRecord record{bytes(), path_, *position, key, ref};
  if (fetched.empty() ||
      !ValueRecord{RecordInMemory(fetched), path_, 0, key, ref}.Read(part, out).ok())
    SIFTDB_RETURN_IF_ERROR(record.Read(part, out));
  if (access.cache_use != CacheUse::kFill || !UsesCache(ref, access.cache_use))
    return absl::OkStatus();

  if (out.size() == ref.size_bytes) {
    CacheWhole(key, ref, out, access.value_scan);
  } else {
    CacheForParts(record);
  }
  return absl::OkStatus();
}

// The first request is too little reason to keep one that may soon be replaced, or that comes from
// the page cache for little more than a copy costs.
void ValueFile::CacheWhole(std::string_view key, const ValueRef& ref, std::string_view value,
                           ScanHistory* scan) const {
  ValueCache& cache = cache_->ledger().values();
  Admission admission = Admission::kOnSecondRequest;
  if (scan != nullptr) {
    admission = cache.AdmissionIn(*scan, ref);
  } else if (is_finished_ && (IsCompressed(ref) || is_direct())) {
    admission = Admission::kWhileThereIsRoom;
  }
  if (cache.Admits(ref, admission)) cache.Insert(key, ref, value, admission);
}

// One pass through its parts looks like many requests, so it evicts nothing. A value of n chunks
// is read whole only at every nth, which at most doubles the work.
void ValueFile::CacheForParts(const ValueRecord& record) const {
  ValueCache& cache = cache_->ledger().values();
  constexpr Admission kAdmission = Admission::kOnSecondRequestIfRoom;
  if (!cache.Admits(record.ref, kAdmission) ||
      ++repeated_parts_ % (record.ref.size_bytes / kValueChunkBytes + 1) != 0)
    return;
  if (std::string whole; record.Read({}, whole).ok())
    cache.Insert(record.key, record.ref, whole, kAdmission);
}

// That process may have seen a sync fail.
absl::Status ValueFile::RewriteRecovered() {
  if (!rewritten_.has_value()) rewritten_ = cache_->directory().RewriteInPlace(name_.ToString());
  return *rewritten_;
}

absl::Status ValueFile::SyncRecovered() {
  sync_failure_.Update(UnlessOutOfRoom(RewriteRecovered()));
  if (sync_failure_.ok()) sync_failure_ = cache_->directory().SyncFile(name_.ToString());
  if (sync_failure_.ok()) sync_failure_ = cache_->directory().SyncShared();
  return sync_failure_;
}

absl::Status ValueFile::FinishRecovered() {
  SIFTDB_RETURN_IF_ERROR(RewriteRecovered());
  SIFTDB_RETURN_IF_ERROR(ValueFileLayout::Read(*file_, path_).status());
  SIFTDB_RETURN_IF_ERROR(SyncRecovered());
  SIFTDB_ASSIGN_OR_RETURN(ValueFileLayout layout, ValueFileLayout::Verify(*file_, path_));
  SetFinished(std::move(layout));
  return absl::OkStatus();
}

void ValueFile::SetFinished(ValueFileLayout layout) {
  layout_ = std::move(layout);
  layout_.extents.shrink_to_fit();
  extents_charge_ = cache_->ledger().ChargeIndex(layout_.extents.size() * sizeof(ValueExtent));
  is_finished_ = true;
}

}  // namespace siftdb::internal
