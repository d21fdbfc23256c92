#include "db/chores.h"

#include <utility>

#include "db/compaction/garbage.h"
#include "db/compaction/planner.h"
#include "db/tree/filter_residency.h"
#include "util/base/status.h"

namespace siftdb::internal {

void Chores::Run() {
  // A failure has shut the gate, or comes from its being shut.
  SealMemtables(Haste::kNone).IgnoreError();
  FitFilters().IgnoreError();
  scheduler_.StartDueJobs();
}

absl::Status Chores::RunUntilIdle() {
  // Twice, because what a memtable deletes is weighed against tables that the first round changes.
  for (int round = 0; round < 2; ++round) {
    SIFTDB_RETURN_IF_ERROR(SealMemtables(Haste::kSomeoneWaits));
    scheduler_.StartDueJobs();
    SIFTDB_RETURN_IF_ERROR(scheduler_.WaitUntilIdle());
  }
  return FitFilters();
}

absl::Status Chores::SealMemtables(Haste haste) {
  Trees due;
  {
    const MutexLock lock(mutex_);
    std::map<FamilyId, Watch> watches;
    for (const std::shared_ptr<Tree>& tree : forest_.trees()) {
      Watch& watch = watches[tree->id()] = watches_[tree->id()];
      const std::shared_ptr<const View> view = tree->view();
      if (view != nullptr && IsWorthFlushing(*tree, *view, watch, haste)) due.push_back(tree);
    }
    watches_ = std::move(watches);
  }
  return due.empty() ? absl::OkStatus() : pipeline_.SealMemtables(due);
}

bool Chores::IsWorthFlushing(const Tree& tree, const View& view, Watch& watch, Haste haste) const {
  const Memtable& memtable = *view.memtables.front();
  const std::chrono::nanoseconds lost = TimeLostToDeadEntries(tree);
  if (watch.first_sequence != memtable.first_sequence() || memtable.empty()) {
    watch = {.first_sequence = memtable.first_sequence(), .loss_before = lost};
  }
  const bool is_idle =
      std::exchange(watch.last_sequence, memtable.last_sequence()) == memtable.last_sequence();
  // Its share of a memory budget shrinks as others come to need one.
  if (is_idle && !memtable.empty() && memtable.used_bytes() > ledger_.buffer_bytes()) return true;
  if (!memtable.needs_sweeping()) return false;

  const uint64_t table_keys = TotalKeys(view.version->tables());
  if (table_keys > 0 && memtable.deletion_count() * kKeysPerDeletion >= table_keys) return true;
  if (lost - watch.loss_before >= TimeToRewrite(memtable.key_count())) return true;
  if ((is_idle || haste == Haste::kSomeoneWaits) && memtable.StaleAt() <= timeline_.Present().time)
    return true;

  const size_t range_deletions = memtable.range_deletions().count();
  const bool has_more =
      std::exchange(watch.range_deletions_weighed, range_deletions) != range_deletions;
  const bool has_other_tables =
      std::exchange(watch.weighed_against, view.version).lock() != view.version;
  return range_deletions > 0 && (has_more || has_other_tables) &&
         CoversMuch(view.RangeDeletionsWith(view.memtables), *view.version);
}

absl::Status Chores::FitFilters() {
  return scheduler_.RunErrand([this] {
    absl::Status outcome;
    forest_.ReleaseOldViews();
    for (const std::shared_ptr<Tree>& tree : forest_.trees())
      outcome.Update(FitFiltersToBudget(*tree, ledger_));
    scheduler_.NoteOutcome(outcome);
    return outcome;
  });
}

}  // namespace siftdb::internal
