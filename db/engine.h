// The parts of an open database, wired together, and the moments that involve them all: starting,
// resuming, refreshing and closing. Each part owns its state; the public classes forward to them.
//
// Whatever changes that state is `noexcept`, so running out of memory half way ends the process.
// Recovery copes with that, whereas a caller who caught the exception would go on with half of a
// batch, or wait for ever for a job that is not running.

#ifndef SIFTDB_DB_ENGINE_H_
#define SIFTDB_DB_ENGINE_H_

#include <memory>

#include "absl/status/status.h"
#include "db/chores.h"
#include "db/compaction/installer.h"
#include "db/compaction/jobs.h"
#include "db/compaction/scheduler.h"
#include "db/log/log_set.h"
#include "db/manifest/manifest.h"
#include "db/open.h"
#include "db/read/reader.h"
#include "db/recovery/recovery.h"
#include "db/tree/forest.h"
#include "db/tree/timeline.h"
#include "db/work_counters.h"
#include "db/write/write_pipeline.h"
#include "db/write/writer.h"
#include "db/write_gate.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class Engine {
 public:
  // Refuses writes until `Start` or `Resume` succeeds, which without `lock` it never does.
  Engine(const Recovered& recovered, std::unique_ptr<FileLock> lock, const Options& options,
         Environment environment);
  ~Engine();

  // If writes are refused: puts what is in memory into new tables, starts new logs and accepts
  // writes. Old logs are never trusted again, as a sync that failed, in this process or an earlier
  // one, leaves pages that can be read but will never reach the disk.
  absl::Status Resume();
  // The same for `Open`, which also catches up on compactions and begins the chores.
  absl::Status Start();

  absl::Status Refresh();
  absl::Status Close();

  bool read_only() const { return read_only_; }
  FileSystem& file_system() const { return file_system_; }
  const TableSite& site() const { return site_; }
  const std::shared_ptr<Timeline>& timeline() const { return timeline_; }
  WriteGate& gate() { return gate_; }
  const LogCounters& log_counters() const { return log_counters_; }
  const Forest& forest() const { return forest_; }
  const Reader& reader() const { return reader_; }
  const Writer& writer() const { return writer_; }
  Installer& installer() { return installer_; }
  Scheduler& scheduler() { return scheduler_; }
  WritePipeline& pipeline() { return pipeline_; }
  Executor& executor() const { return *executor_; }
  Chores& chores() { return chores_; }

 private:
  absl::Status AcceptWrites();
  absl::Status MoveToNewFiles();
  absl::Status SaveUnloggedWrites();
  void Tidy();

  const bool read_only_;
  const std::shared_ptr<MemoryFileSystem> in_memory_;  // keeps the next alive, if it is that
  FileSystem& file_system_;
  const EventSink events_;
  const std::shared_ptr<TableStore> store_;
  const std::shared_ptr<Timeline> timeline_;
  const Reader reader_{*timeline_};
  WriteGate gate_;
  LogCounters log_counters_;
  Forest forest_;
  Manifest manifest_;
  const TableSite site_{*store_, manifest_};
  LogSet logs_;
  Installer installer_{forest_, *timeline_, site_, logs_, gate_};
  Jobs jobs_;
  Scheduler scheduler_;
  BufferSwitch buffers_;
  WritePipeline pipeline_{*timeline_, logs_, buffers_, gate_};
  const Writer writer_{forest_, *timeline_, pipeline_};
  Chores chores_{forest_, *timeline_, store_->ledger(), pipeline_, scheduler_};

  Mutex lifecycle_mutex_;
  std::unique_ptr<FileLock> lock_ ABSL_GUARDED_BY(lifecycle_mutex_);
  bool closed_ ABSL_GUARDED_BY(lifecycle_mutex_) = false;

  // Last, so that its threads have ended before anything that they use goes.
  const std::shared_ptr<Executor> executor_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ENGINE_H_
