// Fills every kind of filter to its capacity, for sizes from one key to `--keys` and rates from 10%
// to 0.0001%, and counts the absent keys that pass. Fails if a filter denies a key that it holds,
// or if a count is more than four standard deviations over the asked rate.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"
#include "bench/support/arithmetic.h"
#include "bench/support/check.h"
#include "bench/support/flags.h"
#include "siftdb/filter.h"

namespace siftdb::bench {
namespace {

constexpr double kRates[] = {1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6};

using Keys = std::span<const FilterKey>;

template <typename Kind>
std::unique_ptr<Filter> Filled(Keys keys, double rate) {
  if constexpr (std::same_as<Kind, RibbonFilter>) {
    return std::make_unique<Kind>(ValueOrFail(Kind::Build(keys, rate)));
  } else {
    // A scalable filter has to grow a thousandfold.
    const size_t capacity =
        std::same_as<Kind, ScalableBloomFilter> ? (keys.size() + 999) / 1000 : keys.size();
    auto filter = std::make_unique<Kind>(ValueOrFail(Kind::Create(capacity, rate)));
    if constexpr (std::same_as<Kind, CuckooFilter>) {
      for (const FilterKey key : keys) CheckOk(filter->Add(key));
    } else if constexpr (std::same_as<Kind, ScalableBloomFilter>) {
      CheckOk(filter->AddBatch(keys).status());
    } else {
      filter->AddBatch(keys);
    }
    return filter;
  }
}

size_t CountPassed(const Filter& filter, Keys keys) {
  return std::ranges::count(filter.MayContainBatch(keys), true);
}

// One row of the table. False if a rate was missed.
template <typename Kind>
bool Measure(Keys stored, Keys absent) {
  bool met = true;
  absl::PrintF("| %s | %d |", std::string(Kind::kKind), stored.size());
  for (const double rate : kRates) {
    const std::unique_ptr<Filter> filter = Filled<Kind>(stored, rate);
    const Keys sample = stored.first(std::min(stored.size(), absent.size()));
    if (CountPassed(*filter, sample) != sample.size()) Fail("a filter denied a key that it holds");

    const size_t asked = std::min(absent.size(), static_cast<size_t>(10'000 / rate));
    const double allowed = rate * static_cast<double>(asked);
    const auto passed = static_cast<double>(CountPassed(*filter, absent.first(asked)));
    const bool over = passed > allowed + 4 * std::sqrt(allowed) + 1;
    met &= !over;
    absl::PrintF(" %.2f%s (%.2f) %.1f |", passed / allowed, over ? " OVER" : "",
                 filter->ExpectedRate() / rate, Per(8 * filter->size_bytes(), stored.size()));
  }
  absl::PrintF("\n");
  std::fflush(stdout);
  return met;
}

bool Sweep(size_t most_keys) {
  const size_t absent_count = std::min<size_t>(20 * most_keys, 30'000'000);
  std::vector<FilterKey> keys;
  keys.reserve(most_keys + absent_count);
  for (uint64_t number = 0; number < most_keys + absent_count; ++number) {
    keys.emplace_back(std::string_view(reinterpret_cast<const char*>(&number), sizeof number));
  }

  absl::PrintF(
      "Each cell: the measured rate over the asked one, (the filter's own forecast of that), "
      "bits a key.\nUp to %d absent keys a cell.\n\n| Kind | Keys |",
      absent_count);
  for (const double rate : kRates) absl::PrintF(" %g%% |", 100 * rate);
  absl::PrintF("\n|---|--:|--:|--:|--:|--:|--:|--:|\n");
  bool met = true;
  for (size_t count = 1; count <= most_keys; count *= 100) {
    for (const auto measure :
         {Measure<BloomFilter>, Measure<CountingBloomFilter>, Measure<CuckooFilter>,
          Measure<ScalableBloomFilter>, Measure<RibbonFilter>}) {
      met &= measure(Keys(keys).first(count), Keys(keys).last(absent_count));
    }
  }
  return met;
}

}  // namespace
}  // namespace siftdb::bench

int main(int argc, char** argv) {
  const auto settings =
      siftdb::bench::ParseFlags(argc, argv, "filter_rates [--keys=LARGEST_COUNT]");
  if (!siftdb::bench::Sweep(settings.keys)) siftdb::bench::Fail("a rate was missed");
}
