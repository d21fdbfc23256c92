// A cache of pages or images: large values that do not compress, half of which are then replaced.

#include <algorithm>
#include <chrono>
#include <cstring>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "bench/awkward/experiment.h"
#include "bench/support/check.h"
#include "bench/support/stopwatch.h"
#include "bench/support/system.h"

namespace siftdb::bench {
namespace {

using SizeOfValue = size_t (*)(size_t number);

class ContentStore {
 public:
  ContentStore(Experiment& run, SizeOfValue size_of) : run_(run), size_of_(size_of) {
    for (const size_t wanted = run.Scaled(size_t{80'000} << 15); live_bytes_ < wanted;) {
      live_bytes_ += size_of(values_.size());
      values_.emplace_back();
    }
    run.ExpectKeys(values_.size());
  }

  // Of all keys, in random order.
  void Put(double share) {
    std::vector<size_t> order(values_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random_);
    order.resize(static_cast<size_t>(share * static_cast<double>(order.size())));
    for (const size_t number : order) {
      values_[number] = Noise(size_of_(number));
      run_.db().Put(NumberedKey("page/", number), values_[number]);
      put_bytes_ += values_[number].size();
    }
  }

  // The values are compared in full, off the clock.
  std::chrono::duration<double, std::micro> TimeOfGet() {
    const size_t count = std::max<size_t>(values_.size() / 16, 1);
    Nanoseconds total{0};
    std::string value;
    for (size_t i = 0; i < count; ++i) {
      const size_t number = random_() % values_.size();
      const std::string key = NumberedKey("page/", number);
      const Stopwatch stopwatch;
      run_.db().Get(key, value);
      total += stopwatch.Elapsed();
      if (value != values_[number]) Fail("the value of ", key, " is wrong");
    }
    return total / count;
  }

  double live_bytes() const { return static_cast<double>(live_bytes_); }
  double put_bytes() const { return static_cast<double>(put_bytes_); }

 private:
  Experiment& run_;
  const SizeOfValue size_of_;
  std::mt19937_64 random_{1};
  std::vector<std::string_view> values_;
  size_t live_bytes_ = 0;
  size_t put_bytes_ = 0;
};

// The first reads run beside what the fill has left to do, and so count as part of the wait for it.
template <SizeOfValue kSizeOf>
void FillAndOverwrite(Experiment& run) {
  ContentStore store(run, kSizeOf);
  const int64_t written_before = BytesWritten();
  const Stopwatch fill;
  store.Put(1);
  store.Put(0.5);
  Experiment::Report("Get after the fill, µs", store.TimeOfGet().count());
  run.db().WaitForCompactions();
  Experiment::Report("fill, s", std::chrono::duration<double>(fill.Elapsed()).count());
  Experiment::Report("written per byte put",
                     static_cast<double>(BytesWritten() - written_before) / store.put_bytes());
  Experiment::Report("disk over live", static_cast<double>(run.DiskBytes()) / store.live_bytes());
  Experiment::Report("Get at rest, µs", store.TimeOfGet().count());
}

template <size_t kBytes>
size_t Always(size_t /*number*/) {
  return kBytes;
}

// From 128 bytes to 256 KiB, with as many values of each power of two.
size_t Mixed(size_t number) { return size_t{128} << number % 12; }

void PutHugeValues(Experiment& run) {
  std::string value;
  const size_t size = std::min(run.Scaled(size_t{256} << 20), size_t{256} << 20);
  value.reserve(size);
  while (value.size() < size) value += Noise(std::min<size_t>(1 << 20, size - value.size()));
  const int64_t before = PeakResidentBytes();
  run.Start();
  for (size_t i = 0; i < 5; ++i) run.db().Put(NumberedKey("video/", i), value);
  run.db().WaitForCompactions();
  run.ExpectKeys(5);
  Experiment::Report("more memory, MB", static_cast<double>(PeakResidentBytes() - before) / 1e6);
}

}  // namespace

std::vector<Workload> LargeValueWorkloads() {
  const Tuning tuning{.has_large_values = true};
  return {{"values_of_4k", FillAndOverwrite<Always<4 << 10>>, tuning},
          {"values_of_32k", FillAndOverwrite<Always<32 << 10>>, tuning},
          {"values_of_1m", FillAndOverwrite<Always<1 << 20>>, tuning},
          {"values_of_mixed_sizes", FillAndOverwrite<Mixed>, tuning},
          {"values_of_256m", PutHugeValues, tuning}};
}

}  // namespace siftdb::bench
