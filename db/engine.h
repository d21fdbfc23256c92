// The parts of an open database, wired together, and the three moments that involve them all:
// starting, resuming and closing. Each part owns its state; `DB` forwards to them.

#ifndef SIFTDB_DB_ENGINE_H_
#define SIFTDB_DB_ENGINE_H_

#include <memory>

#include "db/compaction/scheduler.h"
#include "db/open.h"
#include "db/read/reader.h"
#include "db/recovery/recovery.h"
#include "db/write/write_pipeline.h"

namespace siftdb::internal {

class Engine {
 public:
  // Refuses writes until `Start` or `Resume` succeeds, which without `lock` it never does.
  Engine(Recovered recovered, std::unique_ptr<FileLock> lock, const Options& options,
         Environment environment);

  // If writes are refused: puts what is in memory into new tables, starts new logs and accepts
  // writes. Old logs are never trusted again, as a sync that failed, in this process or an earlier
  // one, leaves pages that can be read but will never reach the disk.
  absl::Status Resume();
  // The same for `Open`, which also catches up on compactions.
  absl::Status Start();

  absl::Status Close();

  bool read_only() const { return read_only_; }
  const Reader& reader() const { return reader_; }
  const WriteGate& gate() const { return gate_; }
  const Tree& tree() const { return tree_; }
  const std::shared_ptr<Timeline>& timeline() const { return timeline_; }
  TableStore& store() const { return *store_; }
  WritePipeline& pipeline() { return pipeline_; }
  Scheduler& scheduler() { return scheduler_; }
  const WorkCounters& work_counters() const { return work_counters_; }
  const TreeSizes& sizes() const { return jobs_.sizes(); }

 private:
  absl::Status AcceptWrites();
  absl::Status MoveToNewFiles();
  void Tidy();

  const bool read_only_;
  const std::shared_ptr<TableStore> store_;
  const std::shared_ptr<Timeline> timeline_;
  WriteGate gate_;
  WorkCounters work_counters_;
  Tree tree_;
  const Reader reader_{tree_, *timeline_, store_->counters()};
  Manifest manifest_;
  LogSet logs_;
  Jobs jobs_;
  Scheduler scheduler_;
  WritePipeline pipeline_;

  Mutex lifecycle_mutex_;
  std::unique_ptr<FileLock> lock_ ABSL_GUARDED_BY(lifecycle_mutex_);
  bool closed_ ABSL_GUARDED_BY(lifecycle_mutex_) = false;

  // Last, so that its threads have ended before anything that they use goes.
  const std::shared_ptr<Executor> executor_;
};

Stats CollectStats(const Engine& engine);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ENGINE_H_
