#include "db/compaction/planner.h"

#include <algorithm>
#include <utility>

#include "db/compaction/garbage.h"

namespace siftdb::internal {
namespace {

using std::chrono::nanoseconds;

constexpr nanoseconds kStepTime{25};
constexpr nanoseconds kSeekTime{1500};
constexpr nanoseconds kRewriteTime{300};
constexpr nanoseconds kJobTime = std::chrono::milliseconds(50);

nanoseconds Priced(uint64_t count, nanoseconds each) { return static_cast<int64_t>(count) * each; }

}  // namespace

nanoseconds TimeLostToDeadEntries(const Tree& tree) {
  const ReadCounters& counters = tree.counts().events;
  return Priced(counters.Total(ReadEvent::kDeadKey) + counters.Total(ReadEvent::kOperand),
                kStepTime);
}

nanoseconds TimeToRewrite(uint64_t keys) { return kJobTime + Priced(keys, kRewriteTime); }

std::optional<TreePlan> Planner::Next() {
  Trees trees = forest_.trees();
  std::erase_if(memory_, [&](const auto& each) {
    return !std::ranges::binary_search(trees, each.first, {}, &Tree::id);
  });
  // In turn, but first those whose writers are being slowed.
  std::rotate(trees.begin(), std::ranges::upper_bound(trees, last_served_, {}, &Tree::id),
              trees.end());
  std::stable_partition(trees.begin(), trees.end(), [](const auto& tree) {
    return tree->level0_count() >= kLevel0SlowdownCount;
  });

  for (const std::shared_ptr<Tree>& tree : trees) {
    const std::shared_ptr<const View> view = tree->view();
    if (view == nullptr) continue;
    // After the view, so that any later snapshot sees all of its tables.
    Moment horizon = timeline_.Readers().front();
    horizon.sequence = std::min(horizon.sequence, view->flushed_sequence);
    if (std::optional<CompactionPlan> plan = PlanFor(*tree, *view, horizon)) {
      last_served_ = tree->id();
      return TreePlan{tree, *std::move(plan)};
    }
  }
  return std::nullopt;
}

std::optional<CompactionPlan> Planner::PlanFor(const Tree& tree, const View& view, Moment horizon) {
  const Version& version = *view.version;
  const TreeSizes sizes(tree.write_buffer_bytes());
  Memory& memory = memory_[tree.id()];

  std::optional<CompactionPlan> garbage;
  if (memory.clean_version.lock() != view.version || memory.clean_horizon != horizon.sequence ||
      memory.clean_until <= horizon.time) {
    garbage = PickGarbage(version, sizes, horizon);
    if (!garbage.has_value())
      memory = {view.version, horizon.sequence, NextStaleTime(version), memory.loss_settled};
  }
  if (garbage.has_value() && garbage->action == CompactionAction::kDrop) return garbage;

  const nanoseconds lost = TimeLostToDeadEntries(tree) +
                           Priced(tree.counts().events.Total(ReadEvent::kLevel0Seek), kSeekTime);
  std::optional<CompactionPlan> plan = PickCompaction(version, sizes);
  if (!plan.has_value()) plan = std::move(garbage);
  if (!plan.has_value() && !version.levels()[0].empty() && version.runs().size() > 1) {
    plan = PlanMergeDown(version, 0, version.levels()[0], sizes);
    if (lost - memory.loss_settled < TimeToRewrite(TotalKeys(plan->tables()))) return std::nullopt;
  }
  const bool empties_level0 = plan.has_value() && plan->output_level > 0 &&
                              !version.levels()[0].empty() &&
                              plan->runs.front().front() == version.levels()[0].front();
  if (version.levels()[0].empty() || empties_level0) memory.loss_settled = lost;
  return plan;
}

}  // namespace siftdb::internal
