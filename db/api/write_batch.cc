#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "db/format/batch_format.h"
#include "db/format/key_errors.h"
#include "siftdb/key_space.h"
#include "siftdb/limits.h"
#include "siftdb/write_batch.h"
#include "util/base/coding.h"
#include "util/kv/entry.h"

namespace siftdb {

using internal::EntryKind;

void WriteBatch::Part::Put(std::string_view key, std::string_view value) {
  AddChange({EntryKind::kValue, key, value});
}

void WriteBatch::Part::Delete(std::string_view key) { AddChange({EntryKind::kDeletion, key}); }

void WriteBatch::Part::DeleteRange(std::string_view lower_bound, std::string_view upper_bound) {
  AddChange({EntryKind::kRangeDeletion, lower_bound, upper_bound});
}

void WriteBatch::Part::Merge(std::string_view key, std::string_view operand) {
  AddChange({EntryKind::kOperand, key, operand});
}

void WriteBatch::Part::Add(const Mutation& mutation) { AddChange(internal::Change::Of(mutation)); }

void WriteBatch::Part::AddChange(internal::Change change) {
  WriteBatch* const batch = *batch_;
  if (batch == nullptr) return;
  batch->AddFamily(family_);  // each time, as the batch may have been cleared or assigned to since
  change.family = internal::FamilyId{internal::Raw(family_->id()) + 1};
  batch->AddChange(change, &family_->name());
}

WriteBatch::WriteBatch(const WriteBatch& other) { *this = other; }

WriteBatch::WriteBatch(WriteBatch&& other) noexcept { *this = std::move(other); }

WriteBatch& WriteBatch::operator=(const WriteBatch& other) {
  if (this == &other) return *this;
  // Through a copy, so that running out of memory leaves no change without its family.
  WriteBatch copy;
  copy.encoded_ = other.encoded_;
  copy.families_ = other.families_;
  copy.count_ = other.count_;
  copy.largest_value_bytes_ = other.largest_value_bytes_;
  copy.is_unusual_ = other.is_unusual_;
  copy.refusal_ = other.refusal_;
  return *this = std::move(copy);
}

WriteBatch& WriteBatch::operator=(WriteBatch&& other) noexcept {
  encoded_ = std::exchange(other.encoded_, {});
  families_ = std::exchange(other.families_, {});
  count_ = std::exchange(other.count_, 0);
  largest_value_bytes_ = std::exchange(other.largest_value_bytes_, 0);
  is_unusual_ = std::exchange(other.is_unusual_, false);
  refusal_ = std::exchange(other.refusal_, {});
  return *this;
}

WriteBatch::~WriteBatch() {
  if (self_ != nullptr) *self_ = nullptr;
}

void WriteBatch::Put(std::string_view key, std::string_view value) {
  AddChange({EntryKind::kValue, key, value}, nullptr);
}

void WriteBatch::Delete(std::string_view key) { AddChange({EntryKind::kDeletion, key}, nullptr); }

void WriteBatch::DeleteRange(std::string_view lower_bound, std::string_view upper_bound) {
  AddChange({EntryKind::kRangeDeletion, lower_bound, upper_bound}, nullptr);
}

void WriteBatch::Merge(std::string_view key, std::string_view operand) {
  AddChange({EntryKind::kOperand, key, operand}, nullptr);
}

void WriteBatch::Add(const Mutation& mutation) {
  AddChange(internal::Change::Of(mutation), nullptr);
}

void WriteBatch::Append(const WriteBatch& other) {
  if (!refusal_.has_value()) refusal_ = other.refusal_;
  const size_t end = encoded_.size() + other.encoded_.size();
  if (!refusal_.has_value() && end > kMaxBatchBytes) {
    internal::BatchRefusal& refusal = refusal_.emplace();
    refusal.cause = internal::OverLimit("batch", end, kMaxBatchBytes);
  }
  if (refusal_.has_value()) return;
  for (const auto& family : other.families_) AddFamily(family);
  encoded_.append(other.encoded_);
  count_ += other.count_;
  largest_value_bytes_ = std::max(largest_value_bytes_, other.largest_value_bytes_);
  is_unusual_ |= other.is_unusual_;
}

void WriteBatch::ForEach(absl::FunctionRef<void(const Mutation&)> visit) const {
  internal::ForEachChange(encoded_, [&](const internal::Change& change) {
    if (change.family == internal::FamilyId{}) return visit(change.ToMutation(""));
    const auto family =
        std::ranges::lower_bound(families_, internal::FamilyId{internal::Raw(change.family) - 1},
                                 {}, &internal::ColumnFamily::id);
    visit(change.ToMutation((*family)->name()));
  });
}

void WriteBatch::AddFamily(const std::shared_ptr<internal::ColumnFamily>& family) {
  const auto order = [](const auto& each) { return std::pair(each->id(), each.get()); };
  const auto place = std::ranges::lower_bound(families_, order(family), {}, order);
  if (place == families_.end() || *place != family) families_.insert(place, family);
}

WriteBatch::Part WriteBatch::In(const KeySpace& family) {
  if (self_ == nullptr) self_ = std::make_shared<WriteBatch*>(this);
  return {self_, family.family_};
}

void WriteBatch::Clear() {
  encoded_.clear();
  families_.clear();
  count_ = 0;
  largest_value_bytes_ = 0;
  is_unusual_ = false;
  refusal_.reset();
}

void WriteBatch::AddChange(const internal::Change& change, const std::string* family) {
  if (refusal_.has_value()) return;
  const size_t end = encoded_.size() + change.EncodedSize();
  absl::Status fault = internal::FaultIn(change);
  if (fault.ok() && end > kMaxBatchBytes) fault = internal::OverLimit("batch", end, kMaxBatchBytes);
  if (!fault.ok()) {
    refusal_ = {std::move(fault), std::string(change.key.substr(0, internal::kQuotedBytes + 1)),
                family != nullptr ? std::optional(*family) : std::nullopt};
    return;
  }
  if (!change.IsEmptyRange()) change.AppendTo(encoded_);  // first, as it can throw
  ++count_;
  largest_value_bytes_ = std::max(largest_value_bytes_, change.value.size());
  is_unusual_ |= change.kind == EntryKind::kOperand || change.GainsDeadline();
}

}  // namespace siftdb
