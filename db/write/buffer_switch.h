// Gives the writer empty memtables and a new log, and holds it back while flushes or compactions
// lag. For the one thread that is writing.

#ifndef SIFTDB_DB_WRITE_BUFFER_SWITCH_H_
#define SIFTDB_DB_WRITE_BUFFER_SWITCH_H_

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "db/compaction/scheduler.h"
#include "db/log/log_set.h"
#include "db/tree/forest.h"
#include "db/tree/timeline.h"
#include "db/work_counters.h"
#include "db/write/throttle.h"
#include "db/write_gate.h"
#include "util/base/clock.h"

namespace siftdb::internal {

class BufferSwitch {
 public:
  BufferSwitch(const Forest& forest, const Timeline& timeline, LogSet& logs, Scheduler& scheduler,
               WriteGate& gate, Clock& clock, const EventSink& events)
      : forest_(forest),
        timeline_(timeline),
        logs_(logs),
        scheduler_(scheduler),
        gate_(gate),
        clock_(clock),
        events_(events) {}

  // Before each write, to these open trees.
  absl::Status MakeRoom(std::span<Tree* const> trees, size_t write_bytes) {
    for (const Tree* tree : trees) {
      if (tree->level0_count() >= kLevel0SlowdownCount || tree->IsFull(tree->active_memtable()))
          [[unlikely]] {
        return MakeRoomSlowly(trees, write_bytes);
      }
    }
    return absl::OkStatus();
  }

  // Passes over trees that are closed, or have nothing to seal.
  absl::Status Seal(std::vector<Tree*> trees);

  // Returns once all of the tree is in tables, and level 0 has room for more.
  absl::Status Empty(Tree& tree);

 private:
  absl::Status MakeRoomSlowly(std::span<Tree* const> trees, size_t write_bytes);
  void SealThoseHoldingLogs();
  absl::Status Stall(Tree& tree, absl::FunctionRef<absl::Status()> wait);

  const Forest& forest_;
  const Timeline& timeline_;
  LogSet& logs_;
  Scheduler& scheduler_;
  WriteGate& gate_;
  Clock& clock_;
  const EventSink& events_;
  Throttle throttle_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_BUFFER_SWITCH_H_
