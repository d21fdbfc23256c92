// Turns a key's entries, newest first, into its value. Point reads and iterators share it. Operands
// are collected until a value or a deletion ends them, and are then applied, oldest first.

#ifndef SIFTDB_DB_READ_GET_CONTEXT_H_
#define SIFTDB_DB_READ_GET_CONTEXT_H_

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "db/format/key_errors.h"
#include "db/read/visibility.h"
#include "db/version/merge_memo.h"
#include "db/version/read_state.h"
#include "siftdb/merge_operator.h"
#include "table/read/block_access.h"
#include "util/base/clock.h"
#include "util/kv/entry.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

class GetContext {
 public:
  // `state` must outlive it.
  GetContext(const ReadState& state, ReadPoint point) : state_(state), point_(point) {}

  // `key` must stay as it is until `Finish`.
  void Start(std::string_view key, Sequence tombstone) {
    key_ = key;
    tombstone_ = tombstone;
    found_ = false;
    merging_ = false;
    unread_.reset();
  }

  // True while older entries matter. Only the last entry taken must stay where it is.
  bool Take(const Entry& entry) {
    const Visibility visibility = Classify(entry, point_, tombstone_);
    if (visibility == Visibility::kTooNew) return true;
    if (visibility > Visibility::kValue) {
      if (visibility == Visibility::kExpired) RelyOnExpiry(entry.deadline());
      return false;
    }
    if (visibility == Visibility::kOperand || merging_) [[unlikely]]
      return TakeForMerge(entry);
    TakeValue(entry);
    newest_deadline_ = entry.deadline();
    return false;
  }

  // Whether there are operands, which `Finish` has to apply.
  bool merging() const { return merging_; }
  // Operands on a large value wait with it, until `Load`.
  absl::Status Finish() {
    return merging_ && is_loaded() ? AboutKey(ApplyOperands(), key_, *state_.family_name)
                                   : absl::OkStatus();
  }

  std::string_view key() const { return key_; }
  bool found() const { return found_; }
  // A large value is not read until someone asks for it.
  bool is_loaded() const { return !unread_.has_value(); }
  // As for `ValueFile::Read`. The key must be as it was.
  absl::Status Load(const BlockAccess& access, std::string_view fetched = {});
  // The value that `Load` would read, if it is in the cache. `lease` then holds it.
  std::optional<std::string_view> FindCached(const BlockAccess& access, BlockLease& lease) const;
  // `Load` with a value that is in memory already, and must stay where it is.
  absl::Status LoadFrom(std::string_view value) {
    unread_.reset();
    value_ = value;
    return Finish();
  }
  const std::optional<ValueRef>& unread() const { return unread_; }
  // The same, unless operands apply to it.
  std::optional<ValueRef> plain_ref() const { return merging_ ? std::nullopt : unread_; }
  // Needs it to be loaded. Good until the next `Start`.
  std::string_view value() const { return value_; }
  // The same, and then it is no longer here. That saves copying a large one.
  void MoveValueTo(std::string& out) {
    if (value_.data() == large_value_.data()) [[unlikely]]
      return out.swap(large_value_);
    if (merging_ && value_.size() >= kLeastMovedBytes) [[unlikely]]
      return out.swap(merge_->result);
    out.assign(value_);
  }

  // Of the entry that expires first. The key itself lasts as long as its newest entry.
  WallTime deadline() const { return merging_ ? merge_->first_deadline : newest_deadline_; }
  bool expires_in_parts() const { return deadline() < newest_deadline_; }

  // The latest deadline that any answer so far, for any key, relies on having passed.
  WallTime last_expiry() const { return last_expiry_; }
  void RelyOnExpiry(WallTime deadline) { last_expiry_ = std::max(last_expiry_, deadline); }

 private:
  static constexpr size_t kLeastMovedBytes = 1024;

  struct Merge {
    std::string operand_bytes;
    // Their payloads move as `operand_bytes` grows, so only `Operands` fills those in.
    absl::InlinedVector<Operand, MergeMemo::kMinOperands> operands;
    absl::InlinedVector<size_t, MergeMemo::kMinOperands> operand_sizes;
    Sequence newest{};
    WallTime first_deadline;
    WallTime base_deadline = kNever;
    MergeMemo::Notes notes;
    // What ended the walk through the key's entries.
    enum class End { kHistory, kResult, kWindow } end = End::kHistory;
    absl::Status window_outcome;
    std::string result;

    Merge() {}  // NOLINT(modernize-use-equals-default): that would have the arrays zeroed
  };

  void TakeValue(const Entry& entry) {
    found_ = true;
    value_ = entry.payload();
    if (entry.is_ref()) [[unlikely]]
      unread_ = entry.ref();
  }
  bool TakeForMerge(const Entry& entry);
  void StartMerge(const Entry& newest);
  bool ReadWindow(Sequence reached);
  // Those taken so far, newest first. Good until the next is.
  std::span<const Operand> Operands();
  Vantage VantageAt(WallTime time) const { return {merge_->newest, time, state_.version_number}; }
  absl::Status ApplyOperands();
  void Remember(const MergeOperator& merge_operator, const std::optional<Operand>& base);

  const ReadState& state_;
  const ReadPoint point_;
  std::string_view key_;
  Sequence tombstone_{};
  std::string_view value_;
  WallTime newest_deadline_ = kNever;
  WallTime last_expiry_{};
  std::optional<ValueRef> unread_;
  std::string large_value_;
  bool found_ = false;
  bool merging_ = false;
  std::unique_ptr<Merge> merge_;  // made by the first operand
};

// `MergeOperator::Apply`, held to the limit on a value's size.
absl::Status ApplyOperand(const MergeOperator& merge_operator, std::string_view key,
                          std::string_view operand, bool exists, std::string& value);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_GET_CONTEXT_H_
