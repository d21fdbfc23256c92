#include "db/compaction/compaction_iterator.h"

#include "db/read/get_context.h"
#include "db/read/visibility.h"
#include "siftdb/limits.h"
#include "util/base/clock.h"

namespace siftdb::internal {

bool CompactionIterator::TakeUnusual(const Entry& entry) {
  const ReadPoint reader = readers_[stripe_];
  const bool may_be_covered = entry.sequence < covered_below_;
  switch (Classify(entry, reader,
                   may_be_covered ? tombstones_.Newest(key_, reader.sequence) : Sequence{})) {
    case Visibility::kTooNew:
    case Visibility::kOperand:
      operands_.push_back(entry);
      return false;
    case Visibility::kValue:
      SettleOperands({true, entry});
      break;
    case Visibility::kRangeDeleted:
      // The range tombstone stays as long as an older table may have something under it.
      SettleOperands(Base::Absent());
      break;
    case Visibility::kDeleted:
    case Visibility::kExpired:
      // A tombstone can go if every reader sees it and the filters show that it hides nothing.
      SettleOperands(stripe_ == 0 && !older_.MayContain(key_)
                         ? Base::Absent()
                         : Base{true, Entry{entry.sequence, EntryKind::kDeletion, {}}});
  }
  return true;
}

void CompactionIterator::SettleOperands(const Base& base) {
  if (kept_.empty() && !folded_values_.empty()) folded_values_.clear();
  std::vector<Entry> folded;
  if (!operands_.empty() && merge_operator_ != nullptr && TryToFold(base, folded)) {
    kept_.insert(kept_.end(), folded.rbegin(), folded.rend());
  } else {
    kept_.insert(kept_.end(), operands_.begin(), operands_.end());
    if (base.entry.has_value()) kept_.push_back(Whole(*base.entry));
  }
  operands_.clear();
}

// An operand is folded into the entry under it only if the operand expires no later. From the
// operand's deadline on it hides that entry anyway, whereas an operand that outlives the entry must
// then apply to nothing. If the operator fails, readers must meet that error, so nothing is folded.
bool CompactionIterator::TryToFold(const Base& base, std::vector<Entry>& oldest_first) {
  auto next = operands_.rbegin();
  std::string value;
  const bool exists = base.entry.has_value() && base.entry->is_value();
  if (exists && !ReadBase(*base.entry, value)) {
    oldest_first.push_back(Whole(*base.entry));
  } else if (base.known) {
    Entry last = exists ? *base.entry : Entry{};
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

// False if the operands stay above it.
bool CompactionIterator::ReadBase(const Entry& base, std::string& value) const {
  if (!base.is_ref()) {
    value = base.payload();
    return true;
  }
  uint64_t operand_bytes = 0;
  for (const Entry& operand : operands_) operand_bytes += sizeof(Sequence) + operand.value.size();
  return read_base_ != nullptr && operands_.back().deadline() <= base.deadline() &&
         read_base_(key_, base.ref(), operand_bytes, value);
}

// Away from its ingested table, a value needs a deadline of its own.
Entry CompactionIterator::Whole(const Entry& entry) {
  if (entry.global_deadline == kNever) return entry;
  return Folded(entry.is_ref() ? EntryKind::kValueRef : EntryKind::kValue, entry,
                std::string(entry.payload()));
}

// Stands in the place of `last`, the newest entry that went into it.
Entry CompactionIterator::Folded(EntryKind kind, const Entry& last, std::string value) {
  return last.Replaced(kind, folded_values_.emplace_back(std::move(value)));
}

}  // namespace siftdb::internal
