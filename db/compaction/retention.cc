#include "db/compaction/retention.h"

#include <utility>

#include "db/read/resolution.h"
#include "siftdb/limits.h"

namespace siftdb::internal {

bool Retention::TakeUnusual(const Entry& entry) {
  const Moment reader = readers_[span_];
  // The range deletion stays as long as an older table may have something under it.
  if (entry.sequence < covered_below_ &&
      entry.sequence < range_deletions_.Newest(key_, reader.sequence)) {
    SettleOperands(Base::Absent());
  } else if (entry.IsDeadAt(reader.time)) {
    // The filters often prove that there is nothing to hide.
    const bool hides_nothing = span_ == 0 && !older_.MayContain(key_);
    SettleOperands(hides_nothing ? Base::Absent()
                                 : Base{true, Entry{entry.sequence, EntryKind::kDeletion, {}}});
  } else if (entry.is_value()) {
    SettleOperands({true, entry});
  } else {
    operands_.push_back(entry);
    return false;
  }
  return true;
}

void Retention::SettleOperands(const Base& base) {
  if (kept_.empty() && !folded_values_.empty()) folded_values_.clear();
  std::vector<Entry> folded;
  if (!operands_.empty() && merge_operator_ != nullptr && TryToFold(base, folded)) {
    kept_.insert(kept_.end(), folded.rbegin(), folded.rend());
  } else {
    kept_.insert(kept_.end(), operands_.begin(), operands_.end());
    if (base.entry.has_value()) kept_.push_back(*base.entry);
  }
  operands_.clear();
}

// An operand joins what is under it only if it expires no later: its own expiry hides that too,
// whereas it has to outlive the other's. If the operator fails, readers must meet that error.
bool Retention::TryToFold(const Base& base, std::vector<Entry>& oldest_first) {
  auto next = operands_.rbegin();
  if (base.known) {
    const bool exists = base.entry.has_value() && base.entry->is_value();
    Entry last = exists ? *base.entry : Entry{};
    std::string value(last.payload());
    for (; next != operands_.rend() && next->deadline() <= last.deadline(); last = *next++) {
      if (!ApplyOperand(*merge_operator_, key_, next->payload(),
                        exists || next != operands_.rbegin(), value)
               .ok())
        return false;
    }
    oldest_first.push_back(Folded(EntryKind::kValue, last, std::move(value)));
  }
  while (next != operands_.rend()) {
    Entry last = *next++;
    std::string operand(last.payload());
    while (next != operands_.rend() && next->deadline() <= last.deadline() &&
           operand.size() + next->payload().size() <= kMaxValueBytes &&
           merge_operator_->Combine(operand, next->payload())) {
      last = *next++;
    }
    oldest_first.push_back(Folded(EntryKind::kOperand, last, std::move(operand)));
  }
  return true;
}

// Stands in the place of `last`, the newest entry that went into it.
Entry Retention::Folded(EntryKind kind, const Entry& last, std::string value) {
  if (last.expires()) value.insert(0, last.value.substr(0, kDeadlineBytes));
  return {last.sequence, last.expires() ? Expiring(kind) : kind,
          folded_values_.emplace_back(std::move(value))};
}

}  // namespace siftdb::internal
