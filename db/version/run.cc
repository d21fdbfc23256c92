#include "db/version/run.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>

#include "table/format/index_block.h"
#include "table/format/properties.h"

namespace siftdb::internal {

void RunTotals::Add(const RunTotals& other) {
  tables += other.tables;
  bytes += other.bytes;
  keys += other.keys;
  filter_bytes += other.filter_bytes;
  trimmed_tables += other.trimmed_tables;
  unsampled_tables += other.unsampled_tables;
  spare_entries += other.spare_entries;
  stale_at = std::min(stale_at, other.stale_at);
}

RunTotals TotalsOf(Run tables) {
  RunTotals totals;
  for (const LiveTable* table : tables) {
    const TableProperties& whole = table->properties();
    totals.Add({1, table->size_bytes(), table->key_count(), table->filter_bytes(),
                table->is_trimmed() ? 1U : 0U, whole.statistics.has_value() ? 0U : 1U,
                whole.deletion_count + whole.entry_count - whole.key_count, whole.stale_at});
  }
  return totals;
}

Run Overlapping(Run run, const KeyRange& range) {
  return Within(run, {range.smallest, KeyAfter(range.largest)});
}

[[gnu::flatten]] Run Within(Run run, const KeySpan& keys) {
  const auto first = std::partition_point(run.begin(), run.end(), [&](const LiveTable* table) {
    return CompareKeys(table->range().largest, keys.begin) < 0;
  });
  if (!keys.end.has_value()) return {first, run.end()};
  return {first, std::partition_point(first, run.end(), [&](const LiveTable* table) {
            return CompareKeys(table->range().smallest, *keys.end) < 0;
          })};
}

uint64_t BytesWithin(Run run, const KeySpan& keys) {
  double bytes = 0;
  for (const LiveTable* table : Within(run, keys))
    bytes += table->ShareWithin(keys) * static_cast<double>(table->file_bytes());
  return std::llround(bytes);
}

double KeysWithin(Run run, const KeySpan& keys) {
  double count = 0;
  for (const LiveTable* table : Within(run, keys))
    count += table->ShareWithin(keys) * static_cast<double>(table->properties().key_count);
  return count;
}

std::optional<std::string> KeyBytesAfter(Run run, std::string_view key, uint64_t bytes) {
  for (const LiveTable* table : Within(run, {key})) {
    const BlockIndex& index = table->table().index();
    const size_t first = index.Find(std::max(key, table->range().smallest));
    const uint64_t start = index.handle(first).offset;
    if (index.data_bytes() - start <= bytes) {
      bytes -= index.data_bytes() - start;
      continue;
    }
    size_t block = first;
    for (size_t step = std::bit_floor(index.block_count()); step > 0; step /= 2) {
      if (block + step < index.block_count() && index.handle(block + step).offset - start < bytes)
        block += step;
    }
    return KeyAfter(index.separator(block));
  }
  return std::nullopt;
}

bool IsRun(Run tables) {
  return std::ranges::adjacent_find(tables, [](const LiveTable* a, const LiveTable* b) {
           return a->range().largest >= b->range().smallest;
         }) == tables.end();
}

}  // namespace siftdb::internal
