#include "tests/support/model_workload.h"

#include <algorithm>
#include <array>
#include <list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/open.h"
#include "tests/support/inline_executor.h"
#include "tests/support/model_checks.h"
#include "tests/support/model_generator.h"
#include "util/status.h"

namespace siftdb::test {
namespace {

class ModelRun {
 public:
  ModelRun(std::filesystem::path path, const ModelWorkload& workload)
      : path_(std::move(path)), workload_(workload), random_(workload.seed) {}

  absl::StatusOr<ModelCoverage> Run() {
    SIFTDB_RETURN_IF_ERROR(Open(workload_.options));
    for (int step = 1; step <= workload_.steps; ++step) {
      // The last step is always a reopening, which checks everything.
      const absl::Status status = step < workload_.steps ? Step() : Reopen();
      if (!status.ok())
        return absl::InternalError(absl::StrCat("step ", step, ": ", status.ToString()));
    }
    return coverage_;
  }

 private:
  // Something that shows the database as it once was, and what it must show.
  template <typename Handle>
  struct Held {
    std::shared_ptr<const Model> model;
    Handle handle;
  };

  struct Action {
    uint64_t weight;
    absl::Status (ModelRun::*run)();
  };

  absl::Status Step() {
    static constexpr std::array<Action, 19> kActions = {{
        {3000, &ModelRun::Put},
        {700, &ModelRun::Delete},
        {500, &ModelRun::PutIfAbsent},
        {900, &ModelRun::WriteMixedBatch},
        {30, &ModelRun::PutSequentialRun},
        {20, &ModelRun::DeleteNeighbours},
        {15, &ModelRun::OverwriteOneKey},
        {2500, &ModelRun::Lookup},
        {200, &ModelRun::MultiGet},
        {150, &ModelRun::Scan},
        {1500, &ModelRun::MoveIterator},
        {80, &ModelRun::ReplaceIterator},
        {30, &ModelRun::ReplaceSnapshot},
        {50, &ModelRun::ReplacePinnedValue},
        {15, &ModelRun::Flush},
        {15, &ModelRun::WaitForCompactions},
        {6, &ModelRun::CompactRange},
        {1, &ModelRun::CompactAll},
        {5, &ModelRun::Reopen},
    }};
    uint64_t total = 0;
    for (const Action& action : kActions) total += action.weight;
    uint64_t draw = random_.Below(total);
    const Action* action = kActions.data();
    for (; draw >= action->weight; ++action) draw -= action->weight;
    return (this->*action->run)();
  }

  absl::Status Put() { return Store(random_.OneIn(4) ? KnownKey() : random_.Key()); }

  absl::Status Delete() {
    const std::string key = AnyKey();
    MutableModel().erase(key);
    return db_->Delete(key, AnyWriteOptions());
  }

  absl::Status PutIfAbsent() {
    const std::string key = AnyKey();
    const std::string value = random_.Value();
    SIFTDB_ASSIGN_OR_RETURN(const bool wrote, db_->PutIfAbsent(key, value, AnyWriteOptions()));
    if (wrote == MutableModel().emplace(key, value).second) return absl::OkStatus();
    return absl::InternalError(wrote ? "PutIfAbsent overwrote a key" : "PutIfAbsent did not write");
  }

  absl::Status WriteMixedBatch() {
    WriteBatch batch;
    std::string key;
    for (uint64_t left = random_.Below(random_.OneIn(50) ? 300 : 20); left > 0; --left) {
      if (!random_.OneIn(8)) key = random_.Key();
      if (random_.OneIn(5)) {
        batch.Delete(key);
        MutableModel().erase(key);
      } else {
        batch.Put(key, Remember(key));
      }
    }
    return db_->Write(batch, AnyWriteOptions());
  }

  // Mostly past the previous run, which makes tables that move down without a merge.
  absl::Status PutSequentialRun() {
    const uint64_t length = random_.Below(400);
    const uint64_t first = random_.OneIn(4) ? random_.Below(run_end_ + 1) : run_end_;
    const bool ascending = !random_.OneIn(4);
    run_end_ = std::max(run_end_, first + length);
    for (uint64_t i = 0; i < length; ++i) {
      SIFTDB_RETURN_IF_ERROR(Store(NumberedKey(first + (ascending ? i : length - 1 - i))));
    }
    return absl::OkStatus();
  }

  absl::Status DeleteNeighbours() {
    Model& model = MutableModel();
    auto entry = model.lower_bound(AnyKey());
    for (uint64_t left = random_.Below(300); left > 0 && entry != model.end(); --left) {
      SIFTDB_RETURN_IF_ERROR(db_->Delete(entry->first));
      entry = model.erase(entry);
    }
    return absl::OkStatus();
  }

  absl::Status OverwriteOneKey() {
    const std::string key = KnownKey();
    for (uint64_t left = random_.Below(40); left > 0; --left) {
      SIFTDB_RETURN_IF_ERROR(Store(key));
      if (random_.OneIn(20)) SIFTDB_RETURN_IF_ERROR(ReplaceSnapshot());
    }
    return absl::OkStatus();
  }

  absl::Status Lookup() {
    ReadOptions options = random_.OneIn(20) ? AnyBounds() : ReadOptions();
    const std::shared_ptr<const Model> model = ChooseView(options);
    return CheckLookup(*db_, *model, AnyKey(), options);
  }

  absl::Status MultiGet() {
    std::vector<std::string> keys(random_.Below(random_.OneIn(10) ? 200 : 20));
    for (std::string& key : keys) key = AnyKey();
    ReadOptions options;
    const std::shared_ptr<const Model> model = ChooseView(options);
    return CheckMultiGet(*db_, *model, keys, options);
  }

  absl::Status Scan() {
    ReadOptions options = AnyBounds();
    const std::shared_ptr<const Model> model = ChooseView(options);
    return CheckScan(*db_, *model, options, 1 + random_.Below(random_.OneIn(10) ? 5000 : 50));
  }

  absl::Status MoveIterator() {
    if (iterators_.empty()) return ReplaceIterator();
    CheckedIterator& iterator = AnyOf(iterators_)->handle;
    if (!iterator.Valid() || random_.OneIn(2)) SIFTDB_RETURN_IF_ERROR(SeekAnywhere(iterator));
    bool forward = random_.OneIn(2);
    for (uint64_t left = random_.Below(random_.OneIn(10) ? 200 : 12); left > 0; --left) {
      if (random_.OneIn(5)) forward = !forward;
      SIFTDB_RETURN_IF_ERROR(forward ? iterator.Next() : iterator.Prev());
    }
    return absl::OkStatus();
  }

  absl::Status SeekAnywhere(CheckedIterator& iterator) {
    if (random_.OneIn(4)) return random_.OneIn(2) ? iterator.SeekToFirst() : iterator.SeekToLast();
    const std::string key = AnyKey();
    return random_.OneIn(2) ? iterator.Seek(key) : iterator.SeekForPrev(key);
  }

  absl::Status ReplaceIterator() {
    if (iterators_.size() > random_.Below(8)) iterators_.erase(AnyOf(iterators_));
    ReadOptions options = AnyBounds();
    const std::shared_ptr<const Model> model = ChooseView(options);
    iterators_.push_back({model, CheckedIterator(*db_, *model, options)});
    return absl::OkStatus();
  }

  // Sometimes leaves none, so that compactions may drop all that is hidden.
  absl::Status ReplaceSnapshot() {
    if (snapshots_.size() > random_.Below(8)) snapshots_.erase(AnyOf(snapshots_));
    snapshots_.push_back({model_, db_->GetSnapshot()});
    if (random_.OneIn(10)) snapshots_.clear();
    return absl::OkStatus();
  }

  absl::Status ReplacePinnedValue() {
    if (pinned_.value() != pinned_copy_) return absl::InternalError("a pinned value changed");
    const auto entry = model_->find(KnownKey());
    if (entry == model_->end()) return absl::OkStatus();
    SIFTDB_ASSIGN_OR_RETURN(pinned_, db_->GetPinned(entry->first));
    pinned_copy_ = entry->second;
    return absl::OkStatus();
  }

  absl::Status Flush() { return db_->Flush(); }

  absl::Status WaitForCompactions() {
    SIFTDB_RETURN_IF_ERROR(db_->WaitForCompactions());
    const int64_t levels = std::ranges::count_if(
        db_->GetStats().levels, [](const LevelStats& level) { return level.tables > 0; });
    coverage_.most_levels = std::max(coverage_.most_levels, levels);
    return absl::OkStatus();
  }

  absl::Status CompactRange() {
    const std::string one = AnyKey();
    const std::string other = AnyKey();
    std::optional<std::string_view> lower = std::min(one, other);
    std::optional<std::string_view> upper = std::max(one, other);
    if (random_.OneIn(4)) (random_.OneIn(2) ? lower : upper).reset();
    return db_->Compact(lower, upper);
  }

  absl::Status CompactAll() {
    SIFTDB_RETURN_IF_ERROR(db_->Compact());
    if (db_->GetStats().sorted_runs > 1) return absl::InternalError("Compact left several runs");
    return absl::OkStatus();
  }

  // The snapshots and iterators outlive their database.
  absl::Status Reopen() {
    if (!snapshots_.empty()) {
      const Held<Snapshot>& oldest = snapshots_.front();
      SIFTDB_RETURN_IF_ERROR(CheckContents(*db_, *oldest.model, {.snapshot = &oldest.handle}));
    }
    const Stats stats = db_->GetStats();
    coverage_.flushes += stats.flushes;
    coverage_.compactions += stats.compactions;
    ++coverage_.reopenings;
    SIFTDB_RETURN_IF_ERROR(db_->Close());

    Options options = workload_.options;
    options.read_only = random_.OneIn(2);
    SIFTDB_RETURN_IF_ERROR(Open(options));
    snapshots_.clear();
    iterators_.clear();
    SIFTDB_RETURN_IF_ERROR(CheckContents(*db_, *model_));
    return options.read_only ? Open(workload_.options) : absl::OkStatus();
  }

  absl::Status Open(const Options& options) {
    internal::Environment environment = {.file_system = workload_.file_system};
    if (workload_.background == Background::kInline) {
      environment.executor = std::make_shared<InlineExecutor>();
    }
    SIFTDB_ASSIGN_OR_RETURN(db_, internal::OpenDatabase(path_, options, std::move(environment)));
    return absl::OkStatus();
  }

  absl::Status Store(const std::string& key) {
    const std::string& value = Remember(key);
    return db_->Put(key, value, AnyWriteOptions());
  }

  // Gives `key` a new value in the model, and returns it.
  const std::string& Remember(const std::string& key) {
    written_keys_.push_back(key);
    return MutableModel()[key] = random_.Value();
  }

  // Copied first if a snapshot or an iterator shares it.
  Model& MutableModel() {
    if (model_.use_count() > 1) model_ = std::make_shared<Model>(*model_);
    return *model_;
  }

  // Completes `options` at random, and returns what a read with them must see.
  std::shared_ptr<const Model> ChooseView(ReadOptions& options) {
    options.fill_cache = !random_.OneIn(5);
    options.use_filters = !random_.OneIn(10);
    if (snapshots_.empty() || random_.OneIn(2)) return model_;
    const Held<Snapshot>& snapshot = *AnyOf(snapshots_);
    options.snapshot = &snapshot.handle;
    return snapshot.model;
  }

  // One that was written, often lately. It may have been deleted since.
  std::string KnownKey() {
    const size_t count = written_keys_.size();
    const size_t window = random_.OneIn(3) ? std::min<size_t>(count, 200) : count;
    return written_keys_[count - 1 - random_.Below(window)];
  }

  std::string AnyKey() {
    if (random_.OneIn(5)) return random_.Key();
    return random_.OneIn(4) ? random_.KeyNear(KnownKey()) : KnownKey();
  }

  ReadOptions AnyBounds() {
    const std::string one = AnyKey();
    return random_.Bounds(one, random_.OneIn(4) ? random_.KeyNear(one) : AnyKey());
  }

  WriteOptions AnyWriteOptions() { return {.sync = random_.OneIn(300)}; }

  template <typename T>
  typename std::list<T>::iterator AnyOf(std::list<T>& items) {
    return std::next(items.begin(), static_cast<std::ptrdiff_t>(random_.Below(items.size())));
  }

  const std::filesystem::path path_;
  const ModelWorkload workload_;
  ModelGenerator random_;
  ModelCoverage coverage_;

  std::shared_ptr<Model> model_ = std::make_shared<Model>();
  std::vector<std::string> written_keys_ = {""};
  uint64_t run_end_ = 0;

  std::unique_ptr<DB> db_;
  std::list<Held<Snapshot>> snapshots_;
  std::list<Held<CheckedIterator>> iterators_;
  PinnedValue pinned_;
  std::string pinned_copy_;
};

}  // namespace

absl::StatusOr<ModelCoverage> RunModelWorkload(const std::filesystem::path& path,
                                               const ModelWorkload& workload) {
  absl::StatusOr<ModelCoverage> coverage = ModelRun(path, workload).Run();
  if (coverage.ok()) return coverage;
  return absl::InternalError(
      absl::StrCat("seed ", workload.seed, ", ", coverage.status().message()));
}

}  // namespace siftdb::test
