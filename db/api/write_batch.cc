#include "siftdb/write_batch.h"

#include <algorithm>
#include <utility>

#include "db/write/batch_format.h"
#include "siftdb/key_space.h"

namespace siftdb {

using internal::EntryKind;

void WriteBatch::Part::Put(std::string_view key, std::string_view value) {
  batch_->Add({EntryKind::kValue, key, value, place_});
}

void WriteBatch::Part::Delete(std::string_view key) {
  batch_->Add({EntryKind::kDeletion, key, {}, place_});
}

void WriteBatch::Part::DeleteRange(std::string_view lower_bound, std::string_view upper_bound) {
  batch_->Add({EntryKind::kRangeDeletion, lower_bound, upper_bound, place_});
}

void WriteBatch::Part::Merge(std::string_view key, std::string_view operand) {
  batch_->Add({EntryKind::kOperand, key, operand, place_});
}

WriteBatch::WriteBatch(WriteBatch&& other) noexcept { *this = std::move(other); }

WriteBatch& WriteBatch::operator=(WriteBatch&& other) noexcept {
  encoded_ = std::exchange(other.encoded_, {});
  families_ = std::exchange(other.families_, {});
  count_ = std::exchange(other.count_, 0);
  has_merges_ = std::exchange(other.has_merges_, false);
  refusal_ = std::exchange(other.refusal_, {});
  return *this;
}

WriteBatch::Part WriteBatch::In(const KeySpace& family) {
  auto found = std::ranges::find(families_, family.tree_);
  if (found == families_.end()) found = families_.insert(found, family.tree_);
  return {*this, static_cast<internal::FamilyId>(found - families_.begin() + 1)};
}

void WriteBatch::Clear() {
  encoded_.clear();
  families_.clear();
  count_ = 0;
  has_merges_ = false;
  refusal_ = absl::OkStatus();
}

void WriteBatch::Add(const internal::Change& change) {
  const size_t end = encoded_.size() + change.EncodedSize();
  refusal_.Update(internal::CheckChange(change));
  if (end > kMaxBatchBytes) refusal_.Update(internal::OverLimit("batch", end, kMaxBatchBytes));
  if (!refusal_.ok()) return;
  if (!change.IsEmptyRange()) change.AppendTo(encoded_);  // first, as it can throw
  ++count_;
  has_merges_ |= change.kind == EntryKind::kOperand;
}

}  // namespace siftdb
