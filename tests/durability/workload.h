// Runs a script against a new database in a simulated file system, on one thread, and keeps the
// history of what the database has promised. A script is a list of these words:
//
//   open      closes the database if it is open, and opens it
//   close, flush, compact
//   put, delete
//   batch     a few puts and a delete, over several sectors
//   fill      a batch that fills the write buffer, so that the next write changes logs
//   put! ...  any of those writes, synced
//   hold      background work waits from here on. The script must not wait for it
//   overtake  background work runs until it is about to create a table, and waits there
//   release   background work catches up

#ifndef SIFTDB_TESTS_DURABILITY_WORKLOAD_H_
#define SIFTDB_TESTS_DURABILITY_WORKLOAD_H_

#include <deque>
#include <functional>
#include <memory>
#include <ostream>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "tests/durability/database.h"
#include "tests/durability/history.h"
#include "tests/durability/holding_executor.h"

namespace siftdb::test {

struct Script {
  std::string_view name;
  std::string_view steps;
};

inline std::ostream& operator<<(std::ostream& out, const Script& script) {
  return out << script.name;
}

// Little data and every kind of step. The fourth tiny table starts a compaction.
inline constexpr Script kSmallScript = {
    "Small",
    "open put batch! put delete batch flush put! batch flush delete batch open batch put! flush "
    "put batch! delete! compact batch put close"};

// Flushes that writes start, and a compaction from level 0 into several tables.
inline constexpr Script kLargeScript = {
    "Large", "open fill put fill! delete batch fill put! fill batch put! put open put"};

// Up to three logs hold writes at once: first with none of them synced, then with syncs between.
inline constexpr Script kLaggingScript = {
    "Lagging",
    "open hold put fill put batch overtake put fill batch put release "
    "flush hold put! fill put batch! put overtake fill batch put! put release put close"};

class Workload {
 public:
  explicit Workload(std::string_view steps);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  ~Workload();

  // Runs the remaining steps, or up to the first that fails or leaves writes refused. After that
  // no background work is held.
  absl::Status Run();

  // The two ways to go on after a failure.
  absl::Status Resume();
  absl::Status Reopen();

  // Takes the place of `files().Observe`.
  void Observe(std::function<void(const Io&)> observer) { observer_ = std::move(observer); }

  SimulatedFileSystem& files() { return files_; }
  const History& history() const { return history_; }
  // Null while it is closed.
  DB* db() { return db_.get(); }

 private:
  absl::Status RunNextStep();
  absl::Status RunStep(std::string_view step);
  absl::Status Open();
  absl::Status Close();
  absl::Status Overtake();
  absl::Status Write(std::vector<Change> changes, bool sync);
  absl::Status DurableIfOk(absl::Status outcome);
  std::vector<Change> MakeChanges(std::string_view kind);
  std::string RandomKey();
  std::string RandomValue(size_t size_bytes);

  std::deque<std::string> steps_;
  std::mt19937_64 random_{1};
  History history_;
  std::function<void(const Io&)> observer_;
  std::function<void()> before_next_table_;
  SimulatedFileSystem files_;
  const std::shared_ptr<HoldingExecutor> executor_ = std::make_shared<HoldingExecutor>();
  std::unique_ptr<DB> db_;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_DURABILITY_WORKLOAD_H_
