// Runs a script against a new database in a simulated file system, on one thread, and keeps the
// history of what the database has promised. A script is a list of these words:
//
//   open        closes the database if it is open, and opens it
//   close, flush, compact, checkpoint
//   sync        `SyncLog`
//   wait        time passes, and what was brief expires
//   age         the same, but only the periodic tasks notice
//   rolling     from the next open on, the manifest is written anew after a few edits
//   cores       from the next open on, a step of a merge has several subcompactions
//   reserve     from the next open on, a little of the disk is held back
//   history     from the next open on, logs are kept for the change feed
//   slow        from the next open on, syncs are dear, so a synced write logs its large values
//
//   put, delete
//   batch       a few puts and a delete, over several sectors
//   fill        a batch that fills the write buffer, so that the next write changes logs
//   cut         a range deletion
//   clear       `DeleteRange` of everything
//   purge       a batch of range deletions that does the same, and has one in the default family
//   fleeting    a fill that expires
//   quick       a put that skips the log
//   span        a batch with a put in every family, and a merge in all but the default
//   ingest      two tables
//   put@a ...   any of those writes, to the family "a"
//   batch@v ... the family "v" keeps all but the shortest values in value files
//   huge@v      a value that gets a file of its own
//   merge@a
//   pile@a      a large operand for every key
//   brief@a     a put and a merge that expire
//   put! ...    any logged write, synced
//
//   create@a, drop@a, refilter@a
//   flush@a     of that family alone, which the last write must have reached
//
//   hold        background work waits from here on. The script must not wait for it
//   overtake    background work runs until it is about to create a table, and waits there
//   release     background work catches up

#ifndef SIFTDB_TESTS_DB_DURABILITY_WORKLOAD_H_
#define SIFTDB_TESTS_DB_DURABILITY_WORKLOAD_H_

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "tests/db/durability/database.h"
#include "tests/db/durability/history.h"
#include "tests/db/durability/scripts.h"
#include "tests/db/durability/write_maker.h"
#include "tests/support/holding_executor.h"

namespace siftdb::test {

// What `refilter` changes to: another kind, size and prefix than any family starts with.
inline constexpr FilterOptions kRebuiltFilter = {
    .bits_per_key = 30, .kind = FilterKind::kRibbon, .prefix_length = 4};

inline constexpr uint64_t kReserveBytes = 8 << 10;

class Workload {
 public:
  explicit Workload(std::string_view steps);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  ~Workload();

  // Runs the remaining steps, or up to the first that fails or leaves writes refused. After that
  // no background work is held.
  absl::Status Run();
  // Adds `steps` to those first.
  absl::Status Run(std::string_view steps);
  // Also a creation or a drop that has failed, which would be tried again.
  void ForgetSteps() { steps_.clear(); }

  // The two ways to go on after a failure. Both leave everything durable.
  absl::Status Resume();
  absl::Status Reopen();

  // Takes the place of `files().Observe`. The observer's own I/O is not observed.
  void Observe(std::function<void(const Io&)> observer) { observer_ = std::move(observer); }

  SimulatedFileSystem& files() { return files_; }
  const History& history() const { return history_; }
  // The first word of the step that was started last.
  const std::string& verb() const { return verb_; }
  // Null while it is closed.
  DB* db() { return db_.get(); }

 private:
  absl::Status RunNextStep();
  absl::Status RunStep(std::string_view verb, const std::string& family, bool sync);
  absl::Status Open();
  absl::Status Close();
  absl::Status Overtake();
  absl::Status LetTimePass(bool waits);
  absl::Status Checkpoint();
  absl::Status CreateOrDrop(Change::Kind kind, const std::string& family);
  absl::Status Ingest(const Write& write);
  absl::Status WriteAsBatch(const Write& write, bool sync);
  absl::StatusOr<Family> Handle(const std::string& family);
  absl::Status SyncedIfOk(absl::Status outcome);
  absl::Status SavedIfOk(absl::Status outcome);

  std::deque<std::string> steps_;
  std::string verb_;
  WriteMaker maker_;
  History history_;
  std::function<void(const Io&)> observer_;
  bool observing_ = false;
  std::function<void()> before_next_table_;
  SimulatedFileSystem files_;
  const std::shared_ptr<HoldingExecutor> executor_ = std::make_shared<HoldingExecutor>();
  internal::Environment environment_ = EnvironmentOn(files_, executor_);
  Options options_ = kWritable;
  std::unique_ptr<DB> db_;
  int ingests_ = 0;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_DB_DURABILITY_WORKLOAD_H_
