#include "siftdb/write_batch.h"

#include <utility>

#include "db/write/batch_format.h"

namespace siftdb {

WriteBatch::WriteBatch(WriteBatch&& other) noexcept { *this = std::move(other); }

WriteBatch& WriteBatch::operator=(WriteBatch&& other) noexcept {
  encoded_ = std::exchange(other.encoded_, {});
  count_ = std::exchange(other.count_, 0);
  refusal_ = std::exchange(other.refusal_, {});
  return *this;
}

void WriteBatch::Put(std::string_view key, std::string_view value) {
  Add({internal::EntryKind::kValue, key, value});
}

void WriteBatch::Delete(std::string_view key) { Add({internal::EntryKind::kDeletion, key}); }

void WriteBatch::Clear() {
  encoded_.clear();
  count_ = 0;
  refusal_ = absl::OkStatus();
}

void WriteBatch::Add(const internal::Change& change) {
  const size_t start = encoded_.size();
  const size_t end = start + change.EncodedSize();
  refusal_.Update(internal::CheckLimits(change.key, change.value));
  if (end > kMaxBatchBytes) refusal_.Update(internal::OverLimit("batch", end, kMaxBatchBytes));
  if (!refusal_.ok()) return;
  encoded_.resize(end);
  change.EncodeTo(&encoded_[start]);
  ++count_;
}

}  // namespace siftdb
