// Several users of one database: transactions in many threads, and a follower or a thread that
// syncs beside the writer.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "bench/awkward/experiment.h"
#include "bench/support/check.h"

namespace siftdb::bench {
namespace {

template <size_t kAccounts, size_t kThreads>
void Transfers(Experiment& run) {
  std::vector<std::string> accounts;
  while (accounts.size() < std::max<size_t>(run.Scaled(kAccounts), 8)) {
    accounts.push_back(NumberedKey("account/", accounts.size()));
    run.db().Put(accounts.back(), BalanceBytes(0));
  }
  run.ExpectKeys(accounts.size());
  run.Start();
  const size_t share = run.Scaled(400'000) / kThreads + 1;
  const Stopwatch stopwatch;
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (size_t thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&, thread] {
      std::mt19937_64 random(thread);
      for (size_t left = share; left > 0; --left)
        run.db().Transfer(accounts[random() % accounts.size()],
                          accounts[random() % accounts.size()]);
    });
  }
  threads.clear();
  const std::chrono::duration<double, std::micro> time = stopwatch.Elapsed();
  Experiment::Report("transfer, µs", time.count() / static_cast<double>(share * kThreads));

  int64_t sum = 0;
  std::string value;
  for (const std::string& account : accounts) {
    run.db().Get(account, value);
    sum += BalanceIn(value);
  }
  if (sum != 0) Fail("the balances add up to ", sum);
}

// First after single writes to a long log, and then through flushes and compactions.
void FollowAWriter(Experiment& run) {
  std::mt19937_64 random(1);
  std::string key;
  const auto put = [&](size_t count) {
    while (count-- > 0) run.db().Put(key = NumberedKey("k", random() % 1'000'000'000), Noise(100));
  };
  put(run.Scaled(300'000));
  const std::unique_ptr<Follower> follower = run.db().Follow();
  const auto refresh_after = [&](size_t puts, int rounds) {
    std::chrono::duration<double, std::micro> time{};
    for (int round = 0; round < rounds; ++round) {
      put(puts);
      if (puts > 1 && round % 4 == 3) run.db().FlushAll();
      const Stopwatch stopwatch;
      follower->Refresh();
      time += stopwatch.Elapsed();
      if (puts == 1 && !follower->Contains(key)) Fail("the follower lacks ", key);
    }
    return time.count() / rounds;
  };
  Experiment::Report("refresh after a put, µs", refresh_after(1, 200));
  Experiment::Report("after 10,000, µs", refresh_after(run.Scaled(10'000, 2), 60));
  run.db().WaitForCompactions();
  refresh_after(1, 1);
}

void SyncBesideAWriter(Experiment& run) {
  const size_t count = run.Scaled(2'000'000);
  run.ExpectKeys(count);
  const std::jthread syncer([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(100)))
      run.db().SyncLog();
  });
  Nanoseconds longest{0};
  for (size_t i = 0; i < count; ++i) {
    const Stopwatch stopwatch;
    run.db().Put(NumberedKey("k", i), Noise(200));
    longest = std::max(longest, stopwatch.Elapsed());
  }
  Experiment::Report("longest Put, ms", longest.count() / 1e6);
}

}  // namespace

std::vector<Workload> SharingWorkloads() {
  const Tuning tuning{.has_transactions = true};
  return {{"transfers_alone", Transfers<100'000, 1>, tuning},
          {"transfers_spread", Transfers<100'000, 8>, tuning},
          {"transfers_contended", Transfers<8, 8>, tuning},
          {"follower", FollowAWriter},
          {"sync_beside_writer", SyncBesideAWriter}};
}

}  // namespace siftdb::bench
