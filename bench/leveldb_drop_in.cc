// An ordinary LevelDB program, which bench/leveldb_drop_in.py runs with and without the drop-in
// preloaded. It prints each workload's name and nanoseconds for one key.
//
// Usage: leveldb_drop_in DIRECTORY KEYS default|tuned

#include <leveldb/cache.h>
#include <leveldb/db.h>
#include <leveldb/filter_policy.h>
#include <leveldb/write_batch.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "bench/support/check.h"
#include "bench/support/stopwatch.h"
#include "bench/support/system.h"
#include "bench/workload/keys.h"
#include "bench/workload/values.h"

namespace siftdb::bench {
namespace {

constexpr size_t kValueBytes = 100;
constexpr size_t kBatchKeys = 1000;

leveldb::Slice ToSlice(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

class Workloads {
 public:
  Workloads(std::filesystem::path home, size_t keys, const leveldb::Options& options)
      : home_(std::move(home)), options_(options), keys_(KeyShape::kNumbers, keys), order_(keys) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  void Run() {
    StartAfresh();
    Time("fill in order", [&](size_t index) { Put(index); });
    Shuffle();
    StartAfresh();
    Time("fill at random in batches", [&](size_t index) { PutInBatch(index); });
    StartAfresh();
    Time("fill at random", [&](size_t index) { Put(index); });

    Settle();
    Shuffle();
    Time("present key", [&](size_t index) { GetPresent(index); });
    Settle();
    Shuffle();
    Time("missing key", [&](size_t index) { GetMissing(index); });
  }

 private:
  void StartAfresh() {
    db_.reset();
    CheckOk(leveldb::DestroyDB(home_, options_));
    leveldb::DB* db = nullptr;
    CheckOk(leveldb::DB::Open(options_, home_, &db));
    db_.reset(db);
  }

  // LevelDB has no call that waits for compactions, so this waits until its tables stay the same.
  void Settle() {
    for (std::string before = "?", now; before != now;) {
      before = now;
      std::this_thread::sleep_for(
          std::chrono::microseconds(std::min<size_t>(order_.size(), 700'000)));
      if (!db_->GetProperty("leveldb.sstables", &now)) Fail("the tables are not listed");
    }
  }

  void Shuffle() { std::ranges::shuffle(order_, random_); }

  template <typename Step>
  void Time(const char* name, Step step) {
    const Stopwatch watch;
    for (const uint32_t index : order_) step(index);
    std::cout << name << '\t' << watch.Elapsed().count() / static_cast<double>(order_.size())
              << '\n';
  }

  leveldb::Slice Key(Position position) const { return ToSlice(keys_.Key(position)); }
  leveldb::Slice Value(size_t index) const { return ToSlice(values_.Value(StoredKey(index), 0)); }

  void Put(size_t index) { CheckOk(db_->Put({}, Key(StoredKey(index)), Value(index))); }

  void PutInBatch(size_t index) {
    batch_.Put(Key(StoredKey(index)), Value(index));
    if (++batched_keys_ % kBatchKeys != 0 && index != order_.back()) return;
    CheckOk(db_->Write({}, &batch_));
    batch_.Clear();
  }

  void GetPresent(size_t index) {
    CheckOk(db_->Get({}, Key(StoredKey(index)), &value_));
    if (value_ != Value(index)) Fail("key ", index, " has a wrong value");
  }

  void GetMissing(size_t index) {
    if (!db_->Get({}, Key(MissingKey(index)), &value_).IsNotFound())
      Fail("a missing key is not NotFound");
  }

  const std::filesystem::path home_;
  const leveldb::Options options_;
  const KeySpace keys_;
  const ValuePool values_{kValueBytes};
  std::vector<uint32_t> order_;
  std::mt19937 random_{1};
  std::unique_ptr<leveldb::DB> db_;
  leveldb::WriteBatch batch_;
  size_t batched_keys_ = 0;
  std::string value_;
};

}  // namespace
}  // namespace siftdb::bench

int main(int argc, char** argv) {
  namespace bench = siftdb::bench;
  const std::vector<std::string> words(argv, argv + argc);
  size_t keys = 0;
  if (argc != 4 || !absl::SimpleAtoi(words[2], &keys) || keys == 0 ||
      keys > bench::KeySpace::kMaxStoredKeys || (words[3] != "default" && words[3] != "tuned"))
    bench::Fail("usage: leveldb_drop_in DIRECTORY KEYS default|tuned");

  const std::unique_ptr<leveldb::Cache> cache(leveldb::NewLRUCache(size_t{256} << 20));
  const std::unique_ptr<const leveldb::FilterPolicy> filter(leveldb::NewBloomFilterPolicy(10));
  leveldb::Options options;
  options.create_if_missing = true;
  if (words[3] == "tuned") {
    options.write_buffer_size = size_t{64} << 20;
    options.block_cache = cache.get();
    options.filter_policy = filter.get();
  }
  const bench::ScratchDirectory scratch(words[1]);
  bench::Workloads(scratch.path() / "db", keys, options).Run();
}
