// The state that the model workload's actions share: an open database, and beside it what every
// family, snapshot and iterator of it should show. For one thread.

#ifndef SIFTDB_TESTS_SUPPORT_MODEL_RUN_H_
#define SIFTDB_TESTS_SUPPORT_MODEL_RUN_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "siftdb/db.h"
#include "tests/support/manual_clock.h"
#include "tests/support/model_checks.h"
#include "tests/support/model_family.h"
#include "tests/support/model_generator.h"
#include "tests/support/model_workload.h"

namespace siftdb::test {

struct ModelSnapshot {
  // Nothing, for a family that was created later.
  std::shared_ptr<const Model> ModelOf(const ModelFamily& family) const;

  Snapshot snapshot;
  std::map<std::string, std::shared_ptr<const Model>> models = {};  // by family
};

struct ModelIterator {
  ModelIterator(ModelFamily& family, std::shared_ptr<const Model> seen, const ReadOptions& options)
      : model(std::move(seen)), checked(family.handle(), *model, options) {}

  std::shared_ptr<const Model> model;
  CheckedIterator checked;
};

struct ModelRun {
  // These change both the database and the model.
  absl::Status Write(ModelFamily& family, const ModelChange& change, const WriteOptions& options);
  absl::Status Write(ModelFamily& family, const ModelChange& change);
  // The files hold puts and deletions, in any order.
  absl::Status Ingest(ModelFamily& family, const std::vector<std::vector<ModelChange>>& files);
  void PassTime(std::chrono::milliseconds time);

  // Changes the model alone, as a write with these options does.
  void Record(ModelFamily& family, const ModelChange& change, const WriteOptions& options);

  // May release others, sometimes all, so that compactions can drop what those kept.
  void TakeSnapshot();
  // Completes `options` at random, and returns what a read with them must see.
  std::shared_ptr<const Model> ChooseView(const ModelFamily& family, ReadOptions& options);

  // Half of the time the default one, so that its tree grows deep.
  ModelFamily& AnyFamily();
  WriteOptions AnyWriteOptions();

  template <typename T>
  typename std::list<T>::iterator AnyOf(std::list<T>& items) {
    return std::next(items.begin(), static_cast<std::ptrdiff_t>(random.Below(items.size())));
  }

  // A name in `directory` that has not been used.
  std::filesystem::path NewPath() { return directory / std::to_string(++paths_used); }

  const std::filesystem::path directory;
  const ModelWorkload workload;
  ModelGenerator random{workload.seed};
  ManualClock clock = {};
  ModelCoverage coverage = {};
  uint64_t paths_used = 0;

  std::unique_ptr<DB> db = {};
  std::unique_ptr<DB> follower = {};     // read-only, beside `db`
  std::list<ModelFamily> families = {};  // in the order of their creation
  std::list<ModelSnapshot> snapshots = {};
  std::list<ModelIterator> iterators = {};
  ModelSnapshot follower_snapshot = {};  // of the default family, since the last refresh
  PinnedValue pinned = {};
  std::string pinned_copy = {};
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_MODEL_RUN_H_
