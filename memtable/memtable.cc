#include "memtable/memtable.h"

#include <cassert>
#include <utility>

namespace siftdb::internal {

Memtable::Memtable(size_t expected_bytes, std::shared_ptr<SparePages> spare)
    : filter_(expected_bytes), arena_(expected_bytes, std::move(spare)) {}

Memtable::Place Memtable::Approach(std::string_view key, Sequence sequence) {
  const KeyHash hash = HashKey(key);
  filter_.Prefetch(hash);
  return {hash, &tree_.Approach(key, sequence)};
}

void Memtable::Add(std::string_view key, const Entry& entry, Place place) {
  assert(entry.sequence > last_sequence());
  if (entry.kind == EntryKind::kRangeDeletion) [[unlikely]] {
    const Record* const record = Record::Make(arena_, key, entry, nullptr);
    range_tombstones_.Add({record->key(), record->entry().value, entry.sequence});
  } else {
    AddToTree(key, entry, place.leaf != nullptr ? place : Approach(key, entry.sequence));
  }
  if (entry.kind != EntryKind::kValue) {
    if (entry.kind != EntryKind::kValueRef) needs_sweeping_.set(true);
    referenced_bytes_.set(referenced_bytes() + entry.referenced_bytes());
  }
  if (empty()) first_sequence_.set(entry.sequence);
  last_sequence_.set(entry.sequence);
}

inline void Memtable::AddToTree(std::string_view key, const Entry& entry, Place place) {
  const size_t used_before = arena_.used_bytes();
  filter_.MakeRoom(used_before, tree_);
  const Record* const record = tree_.Add(key, entry, *place.leaf);
  filter_.Add(place.hash);

  if (entry.is_operand()) [[unlikely]] {
    operand_count_.set(operand_count() + 1);
  } else if (Entry same; const Record* const older = record->Read(same).older) {
    replaced_bytes_.set(replaced_bytes() + key.size() + older->entry().weight_bytes());
  }
  if (entry.kind == EntryKind::kDeletion) deletion_count_.set(deletion_count() + 1);
  if (entry.expires()) [[unlikely]] {
    const MutexLock lock(expiry_mutex_);
    expiry_.Add(entry.deadline(), arena_.used_bytes() - used_before + entry.referenced_bytes());
  }
}

WallTime Memtable::StaleAt() const {
  const MutexLock lock(expiry_mutex_);
  return expiry_.StaleAt(used_bytes() + referenced_bytes());
}

KeyRange Memtable::range() const {
  MemtableIterator first(*this);
  MemtableIterator last(*this);
  first.Seek("");
  last.SeekBefore(std::nullopt);
  return {first.key(), last.key()};
}

size_t Memtable::memory_bytes() const {
  return arena_.reserved_bytes() + range_index_bytes() + filter_.memory_bytes();
}

void MemtableIterator::Seek(std::string_view key) {
  slot_ = tree_->CopyLeaf(RecordTree::Goal::kHolding, key, leaf_);
  if (!valid()) return EnterNextLeaf();
  PrefetchRecord(slot_);
  if (slot_ + 1 < leaf_.count) PrefetchRecord(slot_ + 1);
}

void MemtableIterator::SeekBefore(std::optional<std::string_view> key) {
  const auto goal = key.has_value() ? RecordTree::Goal::kJustBefore : RecordTree::Goal::kLast;
  // Every leaf but the first holds its low fence, so only the first can lack a key before `key`.
  const uint32_t before = tree_->CopyLeaf(goal, key.value_or(""), leaf_);
  slot_ = before > 0 ? before - 1 : leaf_.count;
}

void MemtableIterator::Prev() {
  if (slot_ > 0) {
    --slot_;
  } else if (leaf_.low_fence != nullptr) {
    SeekBefore(leaf_.low_fence->key());
  } else {
    slot_ = leaf_.count;
  }
}

void MemtableIterator::EnterNextLeaf() {
  if (leaf_.next == nullptr) return;
  leaf_.CopyFrom(*leaf_.next);
  slot_ = 0;
  for (uint32_t slot = 0; slot <= kPrefetchDistance && slot < leaf_.count; ++slot) {
    PrefetchRecord(slot);
  }
  if (leaf_.next != nullptr) PrefetchBytes(reinterpret_cast<const char*>(leaf_.next), sizeof(Leaf));
}

RangeTombstones RangeTombstonesOf(Memtables memtables, RangeTombstones others) {
  for (const auto& memtable : memtables) {
    if (const auto tombstones = memtable->range_tombstones().Indexed()) others.Add(*tombstones);
  }
  return others;
}

}  // namespace siftdb::internal
