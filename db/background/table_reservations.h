// What the running compactions of one family have taken, so that they can run side by side. For one
// thread at a time.
//
// Two plans conflict if they share a file. Two that take keys down also conflict if both their key
// ranges and their spans of runs meet: they could write overlapping tables into one run, or the
// newer keys could overtake the older. A join counts as one of those, as it fills the gaps between
// its tables.

#ifndef SIFTDB_DB_BACKGROUND_TABLE_RESERVATIONS_H_
#define SIFTDB_DB_BACKGROUND_TABLE_RESERVATIONS_H_

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "db/compaction/plan.h"
#include "db/format/file_names.h"
#include "db/version/run.h"
#include "util/kv/key.h"

namespace siftdb::internal {

class TableReservations {
 public:
  bool Conflicts(const CompactionPlan& plan) const;
  void Reserve(const CompactionPlan& plan);
  void Release(const CompactionPlan& plan);

  uint64_t started_count() const { return started_count_; }
  // Whether the first so many have been released.
  bool HaveEnded(uint64_t count) const {
    return std::ranges::all_of(running_,
                               [&](const auto& each) { return each.second.number >= count; });
  }

 private:
  // Where a plan takes keys down, or joins them.
  struct Passage {
    KeyRange keys;
    RunId newest;
    RunId oldest;
  };

  struct Running {
    uint64_t number;
    std::optional<Passage> passage;
  };

  static std::optional<Passage> PassageOf(const CompactionPlan& plan);

  std::set<FileNumber> files_;
  std::map<const CompactionPlan*, Running> running_;
  uint64_t started_count_ = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_BACKGROUND_TABLE_RESERVATIONS_H_
