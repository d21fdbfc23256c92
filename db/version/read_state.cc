#include "db/version/read_state.h"

#include <deque>
#include <string>

#include "siftdb/limits.h"
#include "table/read/table_iterator.h"

namespace siftdb::internal {
namespace {

// Adds the table's range, less the gaps in it at which spans begin. A table that feeds several
// queues spans the dead keys between them. `keys` holds the ranges' ends.
void AddRangesAround(const DeadSpans& spans, const LiveTable& table, std::deque<std::string>& keys,
                     std::vector<KeyRange>& ranges) {
  // Writers wait for this, so it reads only a small part of what the ingest has just read.
  size_t blocks_left = 64 + table.table().index().block_count() / 256;
  KeyRange rest = table.range();
  TableIterator rows({CacheUse::kLookOnly});
  for (const std::string& begin : spans.BeginsWithin(rest)) {
    if (begin <= rest.smallest) continue;
    const size_t block = rows.block_number();
    rows.SeekBefore(table.table(), begin);
    if (!rows.valid() || (rows.block_number() != block && blocks_left-- == 0)) break;
    const std::string_view before = keys.emplace_back(rows.key());
    rows.Next();
    if (!rows.valid()) break;
    ranges.push_back({rest.smallest, before});
    rest.smallest = keys.emplace_back(rows.key());
  }
  ranges.push_back(rest);
}

}  // namespace

Sequence ReadState::LastSequence(Memtables some) const {
  // On a full disk, range tombstones reach their table ahead of the memtables.
  Sequence last = std::max(flushed_sequence, version->tombstone_tables().newest());
  for (const auto& memtable : some) last = std::max(last, memtable->last_sequence());
  return last;
}

RangeTombstones ReadState::RangeTombstonesWith(Memtables some) const {
  RangeTombstones all = version->range_tombstones();
  for (const auto& memtable : some) {
    if (const auto tombstones = memtable->range_tombstones().Indexed()) all.Add(*tombstones);
  }
  return all;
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

void ReadState::CarryHintsOver(const Version& next, Sequence next_flushed,
                               size_t flushed_memtables) const {
  hints->merge_memo.Prune(MergeMemoLimitBytes());
  hints->dead_spans.Prune(MostDeadKeys());
  if (next_flushed <= flushed_sequence || hints->dead_spans.empty()) return;
  std::deque<std::string> keys;
  std::vector<KeyRange> ingested;
  for (const auto& run : next.runs()) {
    for (const LiveTable* table : run->tables()) {
      if (table->properties().global_sequence() > flushed_sequence)
        AddRangesAround(hints->dead_spans, *table, keys, ingested);
    }
  }
  hints->dead_spans.CarryOver(flushed_sequence, next_flushed,
                              Memtables(memtables).last(flushed_memtables), ingested);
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
