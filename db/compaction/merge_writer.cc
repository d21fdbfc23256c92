#include "db/compaction/merge_writer.h"

#include <algorithm>

#include "db/compaction/compaction_iterator.h"
#include "db/format/settings.h"
#include "db/read/merging_iterator.h"
#include "util/kv/key.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {

absl::StatusOr<std::vector<TableRef>> WriteMerged(const JobContext& job, const MergeSpec& merge) {
  const ReadState& state = job.state;
  const RangeTombstones tombstones = state.RangeTombstonesWith(merge.memtables);
  const Sequence horizon =
      std::min(job.readers.front().sequence, state.LastSequence(merge.memtables));
  CompactionIterator survivors(job.readers, merge.older, tombstones,
                               state.options().merge_operator.get());
  NewRun output(job.tables,
                {.family = job.family,
                 .filter = merge.filter,
                 .codec = CodecFor(state.options(), merge.level),
                 .swept_sequence = horizon},
                merge.table_bytes, merge.cuts);

  constexpr uint64_t kKeysBetweenChecks = 64;
  MergingIterator input(merge.memtables, merge.runs, {}, {&tombstones, horizon});
  uint64_t keys = 0;
  for (input.Seek(""); input.valid(); input.Advance()) {
    if (merge.end.has_value() && CompareKeys(input.key(), *merge.end) >= 0) break;
    if (keys++ % kKeysBetweenChecks == 0) SIFTDB_RETURN_IF_ERROR(job.interruption());
    SIFTDB_RETURN_IF_ERROR(output.Add(input.key(), survivors.Select(input)));
  }
  SIFTDB_RETURN_IF_ERROR(input.status());
  return output.Finish();
}

}  // namespace siftdb::internal
