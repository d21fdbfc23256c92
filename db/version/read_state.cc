#include "db/version/read_state.h"

#include "siftdb/limits.h"

namespace siftdb::internal {

Sequence ReadState::LastSequence(Memtables some) const {
  // On a full disk, range tombstones reach their table ahead of the memtables.
  Sequence last = std::max(flushed_sequence, version->tombstone_tables().newest());
  for (const auto& memtable : some) last = std::max(last, memtable->last_sequence());
  return last;
}

RangeTombstones ReadState::RangeTombstonesWith(Memtables some) const {
  return RangeTombstonesOf(some, version->range_tombstones());
}

size_t ReadState::MostDeadKeys() const {
  // The totals do not show a table's keys that are dead unless many are about to be.
  constexpr size_t kKeysPerUnnoticedDeadKey = 64;
  const RunTotals& tables = version->totals();
  bool any_may_be_dead = tables.stale_at != kNever || !version->range_tombstones().empty();
  size_t count = tables.spare_entries;
  for (const auto& memtable : memtables) {
    count += memtable->key_count();
    any_may_be_dead |= memtable->range_tombstones().count() > 0;
  }
  return count + tables.keys / (any_may_be_dead ? 1 : kKeysPerUnnoticedDeadKey);
}

size_t ReadState::MergeMemoLimitBytes() const {
  // A window may hold twice its live operands, in arrays that are half empty, on a few levels.
  constexpr uint64_t kHintBytesPerByte = 16;
  constexpr uint64_t kEntryBytes = 32;
  constexpr uint64_t kLeastBytes = 16 << 10;
  const RunTotals& tables = version->totals();
  const uint64_t mean_entry_bytes = tables.bytes / (tables.keys + tables.spare_entries + 1);
  uint64_t data_bytes = tables.spare_entries * (kEntryBytes + mean_entry_bytes);
  for (const auto& memtable : memtables) data_bytes += memtable->used_bytes();
  return std::min<uint64_t>(kMaxHintBytes, kLeastBytes + kHintBytesPerByte * data_bytes);
}

void ReadState::CarryHintsOver(Sequence next_flushed, size_t flushed_memtables,
                               std::span<const KeyRange> ingested) const {
  hints->merge_memo.Prune(MergeMemoLimitBytes());
  const size_t most_dead_keys = MostDeadKeys();
  hints->dead_spans.Prune(most_dead_keys);
  if (next_flushed <= flushed_sequence || hints->dead_spans.empty()) return;
  hints->dead_spans.CarryOver(flushed_sequence, next_flushed,
                              Memtables(memtables).last(flushed_memtables), ingested,
                              most_dead_keys);
}

std::shared_ptr<const ReadState> ReadState::Emptied() const {
  auto empty = std::make_shared<ReadState>(*this);
  empty->memtables = {std::make_shared<Memtable>(kMinWriteBufferBytes)};
  empty->version = std::make_shared<Version>();
  empty->unflushed_value_files.clear();
  empty->flushed_sequence = {};
  empty->hints = std::make_shared<ReadHints>();
  return empty;
}

}  // namespace siftdb::internal
