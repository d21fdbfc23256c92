// All that decides what is due in one column family: the next compaction, and whether to flush a
// memtable that is not full. It remembers only what keeps that cheap. For one thread at a time.

#ifndef SIFTDB_DB_COMPACTION_POLICY_H_
#define SIFTDB_DB_COMPACTION_POLICY_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "db/compaction/garbage_picker.h"
#include "db/compaction/plan.h"
#include "db/compaction/read_loss.h"
#include "db/compaction/tier_picker.h"
#include "db/compaction/value_picker.h"
#include "db/format/manifest_edit.h"
#include "db/version/column_family.h"
#include "db/version/read_state.h"
#include "db/version/sorted_run.h"
#include "db/version/version.h"
#include "util/base/clock.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

// How hard to look for garbage, which takes time by the number of tables and range tombstones.
enum class Scrutiny {
  kAfterChange,  // now and then, so that the cost of a step does not grow with the family
  kPeriodic,     // now
  kAtRest,       // now, and for less of it: nobody is writing, or somebody waits for the result
};

class CompactionPolicy {
 public:
  // False for a plan that cannot run now.
  using Acceptor = PlanAcceptor;

  void Scrutinize(Scrutiny scrutiny) {
    scrutiny_ = std::max(scrutiny_, scrutiny);
    if (scrutiny != Scrutiny::kAfterChange) is_at_rest_ = scrutiny == Scrutiny::kAtRest;
  }
  // For when a pick does not fit on the disk. The next ones look past it, for garbage of any kind.
  void NoteShortage() {
    garbage_.clear();
    is_short_of_room_ = true;
  }

  // The most urgent compaction that `accept` takes. `horizon` is the earliest point that anyone can
  // still read at. A step of a sweep may use so many `threads`.
  std::optional<CompactionPlan> Pick(const ColumnFamily& family, const Version& version,
                                     ReadPoint horizon, Acceptor accept, size_t threads = 1);

  // The same, of those that keep the levels in shape.
  std::optional<CompactionPlan> PickForShape(const Version& version, const TargetSizes& sizes,
                                             Acceptor accept);

  // The same, of those that only give space back. `accept` is asked about the merges that show
  // large values to be dead. The others need no room to spare.
  std::optional<CompactionPlan> PickForSpace(const Version& version, ReadPoint horizon,
                                             const TargetSizes& sizes, Acceptor accept);

 private:
  void LookForGarbage(const Version& version, ReadPoint horizon);
  std::optional<CompactionPlan> PlanDrops(const Version& version);
  std::optional<CompactionPlan> PlanSmallestRewrite(const Version& version) const;
  std::optional<CompactionPlan> PickGarbage(const Version& version, Garbage::Remedy first_remedy,
                                            const TargetSizes& sizes, Acceptor accept);
  std::optional<CompactionPlan> PickValueFiles(const ValueFileSet& files, const TargetSizes& sizes,
                                               Acceptor accept);
  std::optional<CompactionPlan> PickForReads(const ColumnFamily& family, const Version& version,
                                             const TargetSizes& sizes, Acceptor accept);
  std::optional<CompactionPlan> ContinueSweeps(const Version& version, const TargetSizes& sizes,
                                               Acceptor accept) const;
  void NoteSweeps(const Version& version);
  std::optional<Epoch> busy_epoch() const;
  bool is_sweeping_down() const { return !sweeps_.empty() && !sweeps_.front().into.has_value(); }
  std::optional<CompactionPlan> Begin(const Sweep& sweep, const Version& version,
                                      const TargetSizes& sizes, Acceptor accept);

  std::vector<Sweep> sweeps_;  // those under way, each of newer runs than the one before
  BaseRewrite base_rewrite_;
  size_t turn_ = 0;

  std::deque<Garbage> garbage_;
  Scrutiny scrutiny_ = Scrutiny::kPeriodic;
  bool is_short_of_room_ = false;
  bool collects_as_at_rest_ = false;
  size_t picks_since_search_ = 0;
  // The last search found nothing at this horizon and scrutiny, in the version with these sums.
  struct Search {
    std::weak_ptr<const SortedRun> newest_run;
    uint64_t bytes = 0;
    Sequence horizon{};
    Scrutiny scrutiny = Scrutiny::kAfterChange;
    WallTime good_until = kNever;  // more will have expired by then
  };
  std::optional<Search> fruitless_;

  bool is_at_rest_ = false;
  ReadLoss loss_settled_;  // what no further sweep is owed for
  ReadLoss loss_at_last_sweep_;
  Epoch newest_epoch_{};
};

// With less free space than this, garbage cannot wait for the writers to rest.
uint64_t RoomToDeferGarbage(const ReadState& state);

// The table bytes that are due to move down a level. Any thread may ask.
uint64_t CompactionDebtOf(const ColumnFamily& family);

class FlushPolicy {
 public:
  // To be asked once a period. `time` is the one that expiry may be judged by.
  bool IsDue(const ColumnFamily& family, const ReadState& state, WallTime time, bool someone_waits);

  // Whether nothing was written between the last two calls.
  bool is_at_rest() const { return is_at_rest_; }

 private:
  Sequence first_sequence_{};  // tells the active memtable from the one before
  Sequence last_sequence_{};
  bool is_at_rest_ = false;
  int idle_periods_ = 0;
  uint64_t blocks_read_ = 0;
  Sequence weighed_through_{};
  std::weak_ptr<const Version> weighed_against_;
  size_t tombstones_weighed_ = 0;
  ReadLoss loss_before_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_POLICY_H_
