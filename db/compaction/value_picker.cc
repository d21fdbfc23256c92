#include "db/compaction/value_picker.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace siftdb::internal {
namespace {

using ValueFileMember = ValueFileSet::Member;

double DeadShareOf(const ValueFileMember& member) {
  return static_cast<double>(member.dead_bytes()) / static_cast<double>(member.record_bytes());
}

CompactionPlan PlanCollection(std::span<const ValueFileMember> members) {
  CompactionPlan plan{.inputs = {}, .output = {}, .action = CompactionAction::kCollect};
  for (const ValueFileMember& member : members) {
    plan.value_files.push_back(member.file.get());
    plan.output_bytes += member.live_bytes();
  }
  return plan;
}

// Those of which more than `dead_share` is dead.
std::vector<const ValueFileMember*> WorthCollecting(const ValueFileSet& files, double dead_share) {
  std::vector<const ValueFileMember*> found;
  for (const ValueFileMember& member : files.members()) {
    if (DeadShareOf(member) > dead_share && !member.file->resists_collection())
      found.push_back(&member);
  }
  return found;
}

// A join at least doubles the file that a value is in, so no value is joined more than a few times.
// Earlier joins' files come first in a row, and are left until the rest are of their own size.
std::optional<CompactionPlan> PickJoin(std::span<const ValueFileMember> members,
                                       const TargetSizes& sizes, PlanAcceptor accept) {
  constexpr size_t kFilesWorthJoining = 32;
  size_t in_a_row = 0;
  for (size_t end = 1; end <= members.size(); ++end) {
    const ValueFileMember& last = members[end - 1];
    const bool is_small =
        last.live_bytes() < sizes.small_bytes() && !last.file->resists_collection();
    in_a_row = is_small ? in_a_row + 1 : 0;
    if (in_a_row < kFilesWorthJoining) continue;
    const auto row = members.subspan(end - kFilesWorthJoining, kFilesWorthJoining);
    CompactionPlan plan = PlanCollection(row);
    const uint64_t largest = std::ranges::max(row, {}, &ValueFileMember::live_bytes).live_bytes();
    const bool is_even = row.front().live_bytes() * (kFilesWorthJoining / 2) <= plan.output_bytes;
    if (is_even && 2 * largest <= plan.output_bytes && accept(plan)) return plan;
  }
  return std::nullopt;
}

}  // namespace

std::optional<CompactionPlan> PickCollection(const ValueFileSet& files, double dead_share,
                                             const TargetSizes& sizes, PlanAcceptor accept) {
  if (IsTooDead(files, dead_share)) {
    std::vector<const ValueFileMember*> victims = WorthCollecting(files, dead_share);
    std::ranges::sort(victims, {}, [](const auto* member) { return -DeadShareOf(*member); });
    for (const ValueFileMember* victim : victims) {
      if (CompactionPlan plan = PlanCollection({victim, 1}); accept(plan)) return plan;
    }
  }
  return PickJoin(files.members(), sizes, accept);
}

uint64_t RoomToFindDeadValues(const ReadState& state) {
  uint64_t tree_bytes = state.version->totals().bytes;
  uint64_t value_bytes = state.version->value_files().record_bytes();
  for (const auto& memtable : state.memtables) {
    tree_bytes += memtable->used_bytes();
    value_bytes += memtable->referenced_bytes();
  }
  // A flush and a step of a merge, of all that there is or of about a write buffer each.
  return std::min(2 * std::min<uint64_t>(tree_bytes, state.options().write_buffer_size),
                  value_bytes / 8);
}

std::optional<CompactionPlan> PickCollectionForSpace(const ValueFileSet& files) {
  const std::vector<const ValueFileMember*> victims = WorthCollecting(files, kDeadValueShareAtRest);
  if (victims.empty()) return std::nullopt;
  return PlanCollection({std::ranges::min(victims, {}, &ValueFileMember::live_bytes), 1});
}

std::optional<CompactionPlan> PickAnyCollection(const ValueFileSet& files, double dead_share,
                                                FileNumber first_new) {
  for (const ValueFileMember& member : files.members()) {
    if (member.file->number() < first_new && DeadShareOf(member) > dead_share)
      return PlanCollection({&member, 1});
  }
  return std::nullopt;
}

}  // namespace siftdb::internal
