// The comparison's program for siftdb, with its default options.

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "bench/compare/batch_session.h"
#include "bench/compare/driver.h"
#include "bench/compare/timing.h"
#include "bench/engines/filter_floor.h"
#include "bench/engines/siftdb_client.h"
#include "bench/engines/siftdb_suites.h"
#include "bench/support/arithmetic.h"

namespace siftdb::bench {
namespace {

// Runs `kAdmit` and `kRepeat` steps through `MultiPutIfAbsent`.
class AdmissionSession final : public Session {
 public:
  explicit AdmissionSession(DB& db) : db_(db) {}

  void Run(Steps steps) override {
    constexpr size_t kKeys = 1024;
    for (size_t first = 0; first < steps.size(); first += kKeys) {
      const Steps batch = steps.subspan(first, std::min(kKeys, steps.size() - first));
      keys_.clear();
      values_.clear();
      for (const Step& step : batch) {
        keys_.push_back(step.key());
        values_.push_back(step.value());
      }
      const std::vector<bool> wrote = ValueOrFail(db_.MultiPutIfAbsent(keys_, values_));
      for (size_t i = 0; i < batch.size(); ++i) {
        if (wrote[i] != (batch[i].action() == Action::kAdmit)) FailAt(batch[i]);
      }
    }
  }

 private:
  DB& db_;
  std::vector<std::string_view> keys_;
  std::vector<std::string_view> values_;
};

// The defaults are what is measured, and the peers are set to match them.
Options DefaultOptions(const StoreOptions& store) {
  Options options{.direct_reads = store.direct_reads};
  if (options.write_buffer_size != kWriteBufferBytes ||
      options.block_cache_size != kBlockCacheBytes ||
      options.filter_bits_per_key != kFilterBitsPerKey) {
    Fail("siftdb's defaults are not the sizes that the peers are given");
  }
  return options;
}

class SiftDbStore final : public Store {
 public:
  SiftDbStore(const std::filesystem::path& path, const StoreOptions& options)
      : db_(ValueOrFail(DB::Open(path, DefaultOptions(options)))) {}

  std::unique_ptr<Session> NewSession(Durability durability) override {
    return std::make_unique<CheckedSession<SiftDbClient>>(
        *db_, ReadOptions(), WriteOptions{.sync = durability == Durability::kSynced});
  }
  std::unique_ptr<Session> NewAdmissionSession() override {
    return std::make_unique<AdmissionSession>(*db_);
  }

  std::unique_ptr<Session> NewBatchSession() override {
    return std::make_unique<BatchSession<SiftDbClient>>(*db_, ReadOptions(), WriteOptions());
  }
  void WaitForCompactions() override { CheckOk(db_->WaitForCompactions()); }
  void Compact() override { CheckOk(db_->Compact()); }

  // Records the floor, the sorted runs, and the blocks read in vain for each miss.
  void ExplainMisses(std::string_view row, Steps misses, Trial& trial) override {
    const std::string name(row);
    const Stats tree = db_->GetStats();
    FilterFloor floor(tree);
    trial.Record(name + "_floor", MedianOf(kDefaultPasses, [&](size_t pass) {
                   return TimeReads(floor, PassPart(misses, pass));
                 }));
    trial.Record(name + "_runs", static_cast<double>(tree.sorted_runs));

    const Steps counted = PassPart(misses, 0);
    NewUnsyncedSession()->Run(counted);
    const uint64_t fooled = db_->GetStats().filter_false_positives - tree.filter_false_positives;
    trial.Record(name + "_wasted_read_percent", 100 * Per(fooled, counted.size()));
  }

  DB& db() { return *db_; }

 private:
  std::unique_ptr<DB> db_;
};

}  // namespace

DB& DatabaseOf(Fixture& fixture) { return dynamic_cast<SiftDbStore&>(fixture.store()).db(); }

}  // namespace siftdb::bench

int main(int argc, char** argv) {
  namespace bench = siftdb::bench;
  return bench::RunDriver(argc, argv,
                          {.name = "siftdb",
                           .version = SIFTDB_VERSION,
                           .has_direct_reads = true,
                           .open = bench::OpenStore<bench::SiftDbStore>},
                          {{"calls", bench::RunCallsSuite}, {"scale", bench::RunScaleSuite}});
}
