#include "db/compaction/insertions.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "db/files/live_table.h"
#include "db/read/merging_iterator.h"
#include "table/format/index_block.h"
#include "util/base/status.h"
#include "util/kv/key.h"

namespace siftdb::internal {
namespace {

// The older tables are read only to spare later work, so damage there must not stop the job.
absl::Status UnlessDamage(absl::Status status) {
  return absl::IsDataLoss(status) ? absl::OkStatus() : std::move(status);
}

bool HasBlocksBetween(Run run, std::string_view first, std::string_view last) {
  const Run near = Within(run, {first, last});
  return std::ranges::any_of(near, [&](const LiveTable* table) {
    // A gap may straddle the end of one block, but not of two.
    const BlockIndex& index = table->table().index();
    return near.size() > 2 || index.Find(last) > index.Find(first) + 1;
  });
}

}  // namespace

absl::StatusOr<std::vector<std::string>> FindInsertions(std::span<const std::string> marks,
                                                        std::span<const Run> older) {
  std::vector<std::string> cuts;
  MergingIterator old_keys({}, older, {}, {});
  for (; marks.size() > 1; marks = marks.subspan(1)) {
    const std::string& first = marks[0];
    const std::string& last = marks[1];
    if ((!cuts.empty() && first < cuts.back()) ||
        std::ranges::any_of(older, [&](Run run) { return HasBlocksBetween(run, first, last); }))
      continue;
    old_keys.Seek(first);
    SIFTDB_RETURN_IF_ERROR(UnlessDamage(old_keys.status()));
    const std::optional<std::string> next =
        old_keys.valid() ? std::optional<std::string>(old_keys.key()) : std::nullopt;
    if (next.has_value() && *next <= last) continue;
    old_keys.SeekBefore(first);
    SIFTDB_RETURN_IF_ERROR(UnlessDamage(old_keys.status()));
    if (old_keys.valid()) cuts.push_back(KeyAfter(old_keys.key()));
    if (!next.has_value()) break;
    cuts.push_back(*next);
  }
  return cuts;
}

}  // namespace siftdb::internal
