// Workloads whose reads have to get past deleted keys, old versions or operands.

#include <algorithm>
#include <chrono>
#include <memory>
#include <numeric>
#include <random>
#include <thread>

#include "bench/awkward/experiment.h"
#include "bench/support/check.h"

namespace siftdb::bench {
namespace {

constexpr Tuning kDeletesMuch = {.deletes_much = true};
constexpr std::chrono::seconds kCounterLife{1};

void ExpectFirstKey(const std::vector<std::string>& keys, const std::string& expected) {
  if (keys.empty() || keys.front() != expected) Fail("a seek did not find ", expected);
}

template <size_t kQueues, size_t kBurst, size_t kPutsBetween, Direction kDirection>
void PopQueues(Experiment& run) {
  const size_t jobs = run.Scaled(100'000 / kQueues / kBurst) * kBurst;
  for (size_t i = 0; i < jobs * kQueues; ++i)
    run.db().Put(NumberedKey(NumberedKey("queue", i % kQueues), i / kQueues), "job");
  size_t results = 0;
  for (size_t popped = 0; popped < jobs; popped += kBurst) {
    for (size_t queue = 0; queue < kQueues; ++queue) {
      const std::string prefix = NumberedKey("queue", queue);
      const std::vector<std::string> keys = run.db().Keys(prefix, prefix + "~", kDirection, kBurst);
      ExpectFirstKey(
          keys,
          NumberedKey(prefix, kDirection == Direction::kForward ? popped : jobs - 1 - popped));
      for (const std::string& key : keys) run.db().Delete(key);
      for (size_t i = 0; i < kPutsBetween; ++i) run.db().Put(NumberedKey("result", results++), "");
    }
  }
  run.ExpectKeys(results);
}

// All keys but one in a thousand die in random order, with a seek after every few.
void SeekAmongScatteredDeaths(Experiment& run) {
  constexpr size_t kSurvivorOneIn = 1000;
  const size_t keys = run.Scaled(300) * kSurvivorOneIn;
  run.Fill(keys, 50);
  std::vector<size_t> order(keys);
  std::iota(order.begin(), order.end(), 0);
  std::mt19937_64 random;
  std::ranges::shuffle(order, random);
  run.Start();
  for (size_t i = 0; i < keys + keys / 4; ++i) {
    if (i < keys && (order[i] + 1) % kSurvivorOneIn != 0)
      run.db().Delete(NumberedKey("k", order[i]));
    if (i % 10 == 0 &&
        run.db().Keys(NumberedKey("k", random() % keys), "l", Direction::kForward, 1).empty())
      Fail("a seek did not find the last key");
  }
  run.ExpectKeys(keys / kSurvivorOneIn);
}

// Timed from when the first additions, which are spread over one lifetime, begin to expire.
void CountWhileExpiring(Experiment& run) {
  constexpr int kSteps = 100;
  const size_t additions = run.Scaled(300'000, kSteps);
  for (int step = 0; step < kSteps; ++step) {
    for (size_t i = 0; i < additions / kSteps / 3; ++i) run.db().Increment("hits");
    std::this_thread::sleep_for(std::chrono::milliseconds(kCounterLife) / kSteps);
  }
  run.Start();
  for (size_t i = 0; i < additions; ++i) {
    if (run.db().Increment("hits") == 0) Fail("a counter has lost its last addition");
  }
}

// A directory is emptied, given an entry and listed, and then the next one.
void SeekAfterEachRangeDeletion(Experiment& run) {
  const size_t directories = run.Scaled(1000);
  for (size_t i = 0; i < 10 * directories; ++i) {
    const std::string prefix = NumberedKey("k", i * 7919 % directories);
    run.db().DeleteRange(prefix, prefix + "~");
    run.db().Put(NumberedKey(prefix, i), "entry");
    ExpectFirstKey(run.db().Keys(prefix, "l", Direction::kForward, 1), NumberedKey(prefix, i));
  }
  run.ExpectKeys(directories);
}

void ScanAcrossHotKey(Experiment& run) {
  run.Fill(10, 100);
  for (size_t i = 0; i < run.Scaled(600'000); ++i) {
    run.db().Put(NumberedKey("k", 5), Noise(100));
    const Direction direction = i % 20 == 0 ? Direction::kForward : Direction::kBackward;
    if (i % 10 == 0 && run.db().Keys("k", "l", direction, 20).size() != 10)
      Fail("a scan has lost a key");
  }
}

void ReadKeyUnderSnapshots(Experiment& run) {
  std::vector<std::shared_ptr<const void>> snapshots;
  for (size_t i = 0; i < run.Scaled(5000); ++i) {
    run.db().Put("hot", Noise(100));
    snapshots.push_back(run.db().TakeSnapshot());
  }
  run.db().FlushAll();
  std::string value;
  for (size_t i = 0; i < run.Scaled(1'000'000); ++i) run.db().Get("hot", value);
}

}  // namespace

std::vector<Workload> DeadKeyWorkloads() {
  return {{"queue_in_bursts", PopQueues<1, 100, 600, Direction::kForward>, kDeletesMuch},
          {"many_queues", PopQueues<200, 2, 0, Direction::kForward>, kDeletesMuch},
          {"many_stacks", PopQueues<200, 2, 0, Direction::kBackward>, kDeletesMuch},
          {"scattered_dead_keys", SeekAmongScatteredDeaths, kDeletesMuch},
          {"expiring_counter", CountWhileExpiring, {.counter_life = kCounterLife}},
          {"seek_after_range_deletion", SeekAfterEachRangeDeletion, kDeletesMuch},
          {"scan_across_hot_key", ScanAcrossHotKey},
          {"key_under_snapshots", ReadKeyUnderSnapshots}};
}

}  // namespace siftdb::bench
