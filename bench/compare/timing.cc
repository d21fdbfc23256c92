#include "bench/compare/timing.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <latch>
#include <memory>
#include <thread>

#include "absl/functional/function_ref.h"

namespace siftdb::bench {
namespace {

constexpr std::chrono::milliseconds kPassTime(350);
constexpr int kMostLaps = 20;
constexpr size_t kOperationsPerClockRead = 1024;

// Stops early once `watch` shows a pass's time. Returns the count of steps done.
size_t RunWithinPass(const Stopwatch& watch, Session& session, Steps steps, size_t unit) {
  size_t done = 0;
  while (done < steps.size() && watch.Elapsed() < kPassTime) {
    const size_t count = std::min(kOperationsPerClockRead * unit, steps.size() - done);
    session.Run(steps.subspan(done, count));
    done += count;
  }
  return done;
}

// `work` returns the count of steps done.
Nanoseconds TimeThreads(Store& store, Steps steps, size_t threads, Durability durability,
                        absl::FunctionRef<size_t(Session&, Steps)> work) {
  std::latch ready(static_cast<ptrdiff_t>(threads) + 1);
  std::atomic<size_t> done = 0;
  std::vector<std::jthread> workers(threads);
  for (size_t number = 0; number < threads; ++number) {
    workers[number] = std::jthread([&, share = Part(steps, number, threads)] {
      const std::unique_ptr<Session> session = store.NewSession(durability);
      ready.arrive_and_wait();
      done += work(*session, share);
    });
  }
  const Stopwatch watch;
  ready.count_down();
  workers.clear();
  return watch.Elapsed() / done.load();
}

}  // namespace

Nanoseconds Percentile(std::vector<Nanoseconds> samples, double share) {
  const auto rank = static_cast<ptrdiff_t>(share * static_cast<double>(samples.size()));
  std::ranges::nth_element(samples, samples.begin() + rank);
  return samples[rank];
}

Nanoseconds TimeAll(Session& session, Steps steps) {
  const Stopwatch watch;
  session.Run(steps);
  return watch.Elapsed() / steps.size();
}

Nanoseconds TimeReads(Session& session, Steps steps, size_t unit) {
  const Stopwatch watch;
  const size_t done = RunWithinPass(watch, session, steps, unit);
  return watch.Elapsed() * unit / done;
}

void SampleLatencies(Session& session, Steps steps, size_t stride,
                     std::vector<Nanoseconds>& samples) {
  for (; steps.size() >= stride; steps = steps.subspan(stride)) {
    session.Run(steps.first(stride - 1));
    samples.push_back(TimeAll(session, steps.subspan(stride - 1, 1)));
  }
  session.Run(steps);
}

Nanoseconds TimeReaders(Store& store, Steps steps, size_t threads) {
  return TimeThreads(store, steps, threads, Durability::kUnsynced,
                     [](Session& session, Steps share) {
                       const Stopwatch watch;
                       size_t done = 0;
                       for (int lap = 0; lap < kMostLaps; ++lap)
                         done += RunWithinPass(watch, session, share, 1);
                       return done;
                     });
}

Nanoseconds TimeWriters(Store& store, Steps steps, size_t threads, Durability durability) {
  return TimeThreads(store, steps, threads, durability, [](Session& session, Steps share) {
    session.Run(share);
    return share.size();
  });
}

}  // namespace siftdb::bench
