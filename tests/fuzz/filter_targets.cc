// The fuzz target for the filter library's saved bytes, of all five kinds.

#include <string>
#include <vector>

#include "tests/fuzz/targets.h"
#include "tests/util/filter/samples.h"
#include "util/filter/library/saved_filter.h"

namespace siftdb::test {

using namespace internal;

namespace {

// Saved filters without their envelopes.
std::vector<std::string> SavedFilterSeeds() {
  std::vector<std::string> seeds;
  for (const double rate : {0.3, 1e-6, 0.01}) {
    for (const SampleKind& kind : kSampleKinds) {
      const std::string saved = kind.fill(NumberKeys(40), rate, 1).value()->Save();
      seeds.push_back(saved.substr(0, saved.size() - kEnvelopeBytes));
    }
  }
  return seeds;
}

template <typename Kind>
void AddAndRemove(Filter& loaded, const std::vector<FilterKey>& keys) {
  auto* const filter = dynamic_cast<Kind*>(&loaded);
  if (filter == nullptr) return;
  std::vector<FilterKey> added;
  for (const FilterKey key : keys) {
    if (TryAdd(*filter, key)) added.push_back(key);
  }
  Require(CountPassed(*filter, added) == added.size(), "there are no false negatives");
  if constexpr (requires { filter->Remove(keys[0]); }) {
    for (const FilterKey key : added) Require(filter->Remove(key), "an added key can be removed");
  }
  Require(Filter::Load(filter->Save()).ok(), "a changed filter loads again");
}

bool FuzzSavedFilter(std::string_view input) {
  const std::string saved = CloseEnvelope(std::string(input), kSavedFilterFormat);
  const absl::StatusOr<std::unique_ptr<Filter>> loaded = Filter::Load(saved);
  if (!Accepted(loaded.status())) return false;
  Filter& filter = **loaded;
  Require(filter.Save() == saved, "a filter has one encoding");
  Require(filter.size_bytes() < input.size(), "a filter is no larger than its bytes");
  const double rate = filter.ExpectedRate();
  Require(rate >= 0 && rate <= 1, "a rate is a probability");

  const std::vector<FilterKey> keys = NumberKeys(4, filter.EstimatedCount());
  const std::vector<bool> answers = filter.MayContainBatch(keys);
  for (size_t i = 0; i < keys.size(); ++i)
    Require(answers[i] == filter.MayContain(keys[i]), "a batch agrees with single keys");
  AddAndRemove<BloomFilter>(filter, keys);
  AddAndRemove<CountingBloomFilter>(filter, keys);
  AddAndRemove<CuckooFilter>(filter, keys);
  AddAndRemove<ScalableBloomFilter>(filter, keys);
  return true;
}

}  // namespace

std::vector<FuzzTarget> FilterFuzzTargets() {
  return {{"library", SavedFilterSeeds, FuzzSavedFilter}};
}

}  // namespace siftdb::test
