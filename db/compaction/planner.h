// Chooses the next compaction among all families. It remembers only what keeps that cheap and fair.
// For one thread at a time.

#ifndef SIFTDB_DB_COMPACTION_PLANNER_H_
#define SIFTDB_DB_COMPACTION_PLANNER_H_

#include <chrono>
#include <map>
#include <memory>
#include <optional>

#include "db/compaction/picker.h"
#include "db/tree/forest.h"
#include "db/tree/timeline.h"

namespace siftdb::internal {

struct TreePlan {
  std::shared_ptr<Tree> tree;
  CompactionPlan plan;
};

// Reads that are slower than they need be pay for the work that would speed them up. These are the
// rough prices.
std::chrono::nanoseconds TimeLostToDeadEntries(const Tree& tree);
std::chrono::nanoseconds TimeToRewrite(uint64_t keys);

class Planner {
 public:
  Planner(const Forest& forest, const Timeline& timeline) : forest_(forest), timeline_(timeline) {}

  std::optional<TreePlan> Next();

 private:
  struct Memory {
    // There was no garbage in this version at this horizon, and none will expire before `until`.
    std::weak_ptr<const Version> clean_version;
    Sequence clean_horizon{};
    WallTime clean_until{};
    // What reads had lost when level 0 was last empty.
    std::chrono::nanoseconds loss_settled{0};
  };

  std::optional<CompactionPlan> PlanFor(const Tree& tree, const View& view, Moment horizon);

  const Forest& forest_;
  const Timeline& timeline_;
  std::map<FamilyId, Memory> memory_;
  FamilyId last_served_{};
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_PLANNER_H_
