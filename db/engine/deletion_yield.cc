#include "db/engine/deletion_yield.h"

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "db/version/column_family.h"
#include "db/version/read_state.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {
namespace {

// The tables and memtables that range tombstones cover all of.
struct WhollyDead {
  size_t count = 0;
  uint64_t table_bytes = 0;

  void Add(const ReadState& state, const RangeTombstones& tombstones) {
    for (const auto& memtable : state.memtables) {
      if (memtable->key_count() > 0 &&
          tombstones.CoverAll(memtable->range(), memtable->last_sequence()))
        ++count;
    }
    for (const auto& run : state.version->runs()) {
      for (const LiveTable* table : run->tables()) {
        if (!tombstones.CoverAll(table->range(), table->properties().largest_sequence)) continue;
        ++count;
        table_bytes += table->file_bytes();
      }
    }
  }
};

}  // namespace

DeletionYield YieldOf(const OrderedEdit& deletion, const SnapshotList& snapshots) {
  const auto* const ranges = std::get_if<RangeTombstoneEdit>(&deletion);
  if (ranges == nullptr) return DeletionYield::kCertain;
  std::map<FamilyId, std::vector<RangeTombstone>> added;
  uint64_t added_bytes = 0;
  for (const Change& range : ranges->range_deletions) {
    added[range.family].push_back({range.key, range.value, kMaxSequence});
    added_bytes += range.key.size() + range.value.size();
  }
  WhollyDead before;
  WhollyDead after;
  for (const ColumnFamily* family : ranges->families) {
    const std::shared_ptr<const ReadState> state = family->state();
    if (state == nullptr) continue;
    RangeTombstones tombstones = state->RangeTombstonesWith(state->memtables);
    before.Add(*state, tombstones);
    tombstones.Add(std::move(added[family->id()]));
    after.Add(*state, tombstones);
  }
  if (after.table_bytes > before.table_bytes + added_bytes && snapshots.empty())
    return DeletionYield::kCertain;
  return after.count > before.count ? DeletionYield::kLikely : DeletionYield::kDoubtful;
}

}  // namespace siftdb::internal
