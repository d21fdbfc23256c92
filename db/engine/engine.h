// The parts of an open database, wired together, and the moments that involve them all: starting,
// refreshing and closing. Each part owns its state; the public classes forward to them.
//
// Whatever changes that state is `noexcept`, so running out of memory half way ends the process.
// Recovery copes with that, whereas a caller who caught the exception would go on with half of a
// batch, or wait for ever for a job that is not running.

#ifndef SIFTDB_DB_ENGINE_ENGINE_H_
#define SIFTDB_DB_ENGINE_ENGINE_H_

#include <filesystem>
#include <map>
#include <memory>
#include <optional>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/background/job_runner.h"
#include "db/background/periodic_tasks.h"
#include "db/background/scheduler.h"
#include "db/catalog/catalog.h"
#include "db/catalog/edits.h"
#include "db/catalog/manifest.h"
#include "db/engine/environment.h"
#include "db/engine/error_handler.h"
#include "db/files/table_cache.h"
#include "db/read/reader.h"
#include "db/recovery/follower.h"
#include "db/recovery/open_directory.h"
#include "db/recovery/recovery.h"
#include "db/state/background_error.h"
#include "db/state/counters.h"
#include "db/state/expiry_clock.h"
#include "db/state/sequencer.h"
#include "db/state/snapshot_list.h"
#include "db/version/column_family.h"
#include "db/version/column_family_set.h"
#include "db/wal/wal_set.h"
#include "db/write/commit_pipeline.h"
#include "db/write/memtable_switch.h"
#include "db/write/write_controller.h"
#include "db/write/writer.h"
#include "siftdb/memory_file_system.h"
#include "siftdb/options.h"
#include "util/fs/file_system.h"
#include "util/sync/executor.h"
#include "util/sync/lock_order.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class Engine {
 public:
  static absl::StatusOr<std::shared_ptr<Engine>> Open(const std::filesystem::path& path,
                                                      const Options& options,
                                                      Environment environment);

  // Refuses writes until `Start` or `Resume` succeeds.
  Engine(OpenedDatabase opened, const Options& options, Environment environment);
  ~Engine();

  absl::Status Resume();
  absl::Status Refresh();
  absl::Status WaitForCompactions();
  absl::Status Close();

  // Tells the user of a failure that no call returns.
  void Report(const absl::Status& failure, const std::string& family = {}) const;
  // Once an unreadable family is dropped. Its files are not open, so they do not go by themselves.
  void RemoveUnreadFiles(FamilyId family);

  // For a commit that frees space, and that a full disk has just refused: a family's drop, or range
  // deletions alone.
  absl::StatusOr<Sequence> CommitOnFullDisk(const Commit& commit);

  // Unless it is closed, or this is a forked child.
  absl::Status CheckOpen() const;
  // Whether writes that skipped the log may be in memory alone.
  bool HasUnloggedWrites() const {
    return families_.FirstUnflushed({}) <= pipeline_.last_unlogged();
  }

  // `Unavailable` if this is a read-only database that lacks some writes up to its last number.
  absl::Status CheckComplete();

  // The number up to which a change feed may tell of commits, all of which the log then shows.
  // After a failure that is only what was synced before it: later records may be of failed commits,
  // or be lost though another sync succeeds.
  absl::StatusOr<Sequence> SettleForFeed();

  bool read_only() const { return read_only_; }
  Clock& clock() const { return clock_; }
  Precedence& precedence() { return controller_.precedence(); }
  const std::shared_ptr<ColumnFamily>& default_family() const { return default_family_; }
  FileSystem& file_system() const { return file_system_; }
  Executor& executor() const { return *executor_; }
  BackgroundError& error() { return error_; }
  Sequencer& sequencer() { return sequencer_; }
  const ExpiryClock& expiry_clock() const { return expiry_clock_; }
  const std::shared_ptr<SnapshotList>& snapshots() const { return snapshots_; }
  TableCache& tables() const { return *tables_; }
  const WalSet& wals() const { return wals_; }
  const ColumnFamilySet& families() const { return families_; }
  const Manifest& manifest() const { return manifest_; }
  Catalog& catalog() { return catalog_; }
  const Reader& reader() const { return reader_; }
  JobRunner& jobs() { return jobs_; }
  Scheduler& scheduler() { return scheduler_; }
  ErrorHandler& error_handler() { return error_handler_; }
  CommitPipeline& pipeline() { return pipeline_; }
  const Writer& writer() const { return writer_; }

 private:
  absl::Status Start();
  void Adopt(const Recovered& recovered) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status RecoverAgain() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void CatchUp(const std::shared_ptr<ColumnFamily>& family);
  void RunPeriodicTasks();
  void TendHistory();
  absl::Status FlushWhatIsDue(bool someone_waits);

  const bool read_only_;
  const std::shared_ptr<MemoryFileSystem> in_memory_;  // keeps the next alive, if it is that
  FileSystem& file_system_;
  Clock& clock_;
  const EventListener events_;
  BackgroundError error_;
  Sequencer sequencer_;
  const ExpiryClock expiry_clock_;
  const std::shared_ptr<SnapshotList> snapshots_ =
      std::make_shared<SnapshotList>(sequencer_, expiry_clock_);
  const std::shared_ptr<TableCache> tables_;
  const std::multimap<FamilyId, FileName> unread_files_;
  WalSet wals_;
  ColumnFamilySet families_;
  std::shared_ptr<ColumnFamily> default_family_;
  Manifest manifest_;
  Catalog catalog_{families_, sequencer_, expiry_clock_, *tables_, wals_, manifest_, error_};
  const Reader reader_{sequencer_, *snapshots_, tables_->rings()};
  JobRunner jobs_;
  Scheduler scheduler_;
  PeriodicTasks periodic_{families_,         sequencer_, *snapshots_, wals_,
                          tables_->ledger(), catalog_,   scheduler_,  events_};
  MemtableSwitch memtables_{families_, wals_};
  WriteController controller_;
  const ValueSeparator values_;
  CommitPipeline pipeline_{sequencer_, wals_,       values_,    catalog_,
                           memtables_, controller_, scheduler_, error_};
  const Writer writer_{families_, sequencer_, values_, pipeline_,
                       [this](const Commit& commit) { return CommitOnFullDisk(commit); }};
  ErrorHandler error_handler_;

  Mutex mutex_{LockRank::kClosing};
  std::unique_ptr<FileLock> lock_ ABSL_GUARDED_BY(mutex_);
  std::optional<Follower> follower_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;

  // Last, so that its threads have ended before anything that they use goes.
  const std::shared_ptr<Executor> executor_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ENGINE_ENGINE_H_
