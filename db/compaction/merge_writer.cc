#include "db/compaction/merge_writer.h"

#include <algorithm>

#include "db/compaction/compaction_iterator.h"
#include "db/files/value_mover.h"
#include "db/format/settings.h"
#include "db/read/large_value.h"
#include "db/read/merging_iterator.h"
#include "db/version/read_state.h"
#include "util/base/status.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"
#include "util/kv/range_tombstones.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

absl::StatusOr<MergeOutput> WriteMerged(const JobContext& job, const MergeSpec& merge) {
  const ReadState& state = job.state;
  const RangeTombstones tombstones = state.RangeTombstonesWith(merge.memtables);
  const Sequence horizon =
      std::min(job.readers.front().sequence, state.LastSequence(merge.memtables));
  // Folding a few operands into a large value would write all of it again, as often as its small
  // table is compacted. So they wait until they are a fair part of it.
  absl::Status read_failure;
  const auto read_base = [&](std::string_view key, const ValueRef& ref, uint64_t operand_bytes,
                             std::string& value) {
    if (!merge.is_manual && operand_bytes < ref.size_bytes / 8) return false;
    const absl::Status read = ReadLargeValue(state, key, ref, {}, {}, value);
    // Damage is left for the key's readers to meet.
    if (!absl::IsDataLoss(read)) read_failure.Update(read);
    return read.ok();
  };
  CompactionIterator survivors(job.readers, merge.older, tombstones,
                               state.options().merge_operator.get(), read_base);
  ValueMover mover(job.tables, state.options(), merge.abandoned);
  NewRun output(job.tables,
                {.family = job.family,
                 .filter = merge.filter,
                 .codec = CodecFor(state.options(), merge.level),
                 .swept_sequence = horizon},
                merge.table_bytes, merge.cuts, merge.table_keys);

  constexpr uint64_t kKeysBetweenChecks = 64;
  MergingIterator input(merge.memtables, merge.runs, {}, {&tombstones, horizon});
  uint64_t keys = 0;
  for (input.Seek(merge.keys.begin); input.valid(); input.Advance()) {
    if (merge.keys.end.has_value() && CompareKeys(input.key(), *merge.keys.end) >= 0) break;
    if (keys++ % kKeysBetweenChecks == 0) SIFTDB_RETURN_IF_ERROR(job.interruption());
    std::span<const Entry> entries = survivors.Select(input);

    SIFTDB_RETURN_IF_ERROR(mover.Move(input.key(), entries));
    SIFTDB_RETURN_IF_ERROR(output.Add(input.key(), entries));
  }
  SIFTDB_RETURN_IF_ERROR(input.status());
  SIFTDB_RETURN_IF_ERROR(read_failure);
  MergeOutput written;
  SIFTDB_ASSIGN_OR_RETURN(written.value_files, mover.Finish());
  SIFTDB_ASSIGN_OR_RETURN(written.tables, output.Finish());
  return written;
}

}  // namespace siftdb::internal
