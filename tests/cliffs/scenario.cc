#include "tests/cliffs/scenario.h"

#include <initializer_list>
#include <random>

#include "absl/strings/str_format.h"

namespace siftdb::test {
namespace {

// Not a standard distribution, whose results differ from one C++ library to the next.
uint64_t OneOf(std::mt19937_64& random, std::initializer_list<uint64_t> choices) {
  return choices.begin()[random() % choices.size()];
}

// Most features are left out of each mix: with all of them at once, one hides another's cliff.
FamilyMix DrawMix(std::mt19937_64& random) {
  FamilyMix mix = {.weight = OneOf(random, {1, 10, 10, 100}),
                   .order = static_cast<KeyOrder>(random() % 4),
                   .streams = OneOf(random, {1, 1, 3, 40}),
                   .writes_per_key = OneOf(random, {1, 1, 3, 30}),
                   .value_bytes = OneOf(random, {30, 100, 400, 3000}),
                   .large_one_in = OneOf(random, {0, 0, 0, 20, 200}),
                   .expiring_percent = OneOf(random, {0, 0, 0, 0, 30, 100}),
                   .life_percent = OneOf(random, {5, 40, 90}),
                   .burst_keys = OneOf(random, {1, 10, 100}),
                   .pops_last = random() % 2 == 0,
                   .purge = static_cast<Purge>(random() % 2 == 0 ? 0 : random() % 5),
                   .purge_percent = OneOf(random, {25, 50, 95})};
  if (mix.value_bytes > 1000) mix.large_one_in = 0;
  for (size_t i = 0; i < kOperationCount; ++i) {
    const auto operation = static_cast<Operation>(i);
    const bool is_burst = operation == Operation::kDeleteRange || operation == Operation::kPop ||
                          operation == Operation::kIngest;
    mix.operation_weights[i] =
        operation == Operation::kPut ? 10'000 : OneOf(random, {0, 0, 0, 0, 0, 0, 500, 8000});
    if (is_burst) mix.operation_weights[i] /= mix.burst_keys;
    if (operation == Operation::kIngest) mix.operation_weights[i] /= 4;
  }
  return mix;
}

}  // namespace

std::string FamilyMix::ToString() const {
  constexpr std::array kOrders = {"ascending", "descending", "uniform", "skewed"};
  constexpr std::array kOperations = {"put",         "hot", "merge", "delete", "range",
                                      "empty_range", "pop", "seek",  "ingest"};
  static_assert(kOperations.size() == kOperationCount);
  constexpr std::array kPurges = {"", "large", "scattered", "ranges", "shrink"};
  std::string text =
      absl::StrFormat("%s streams=%d value=%d burst=%d", kOrders[static_cast<size_t>(order)],
                      streams, value_bytes, burst_keys);
  if (!is_ordered()) absl::StrAppendFormat(&text, " writes_per_key=%d", writes_per_key);
  if (large_one_in > 0) absl::StrAppendFormat(&text, " large=1/%d", large_one_in);
  if (expiring_percent > 0)
    absl::StrAppendFormat(&text, " expiring=%d%% life=%d%%", expiring_percent, life_percent);
  for (size_t i = 0; i < kOperationCount; ++i) {
    if (operation_weights[i] > 0)
      absl::StrAppendFormat(&text, " %s=%d", kOperations[i], operation_weights[i]);
  }
  if (pops_last && weight_of(Operation::kPop) > 0) text += " pops_last";
  if (purge != Purge::kNone)
    absl::StrAppendFormat(&text, " purge=%s:%d%%", kPurges[static_cast<size_t>(purge)],
                          purge_percent);
  return text;
}

Scenario Scenario::FromSeed(uint64_t seed) {
  std::mt19937_64 random(seed);
  Scenario scenario = {.seed = seed,
                       .families = std::vector<FamilyMix>(OneOf(random, {1, 1, 1, 1, 2, 4, 20})),
                       .bytes_per_second = OneOf(random, {32 << 10, 256 << 10, 4 << 20}),
                       .snapshot_percent = OneOf(random, {0, 0, 0, 2, 40})};
  for (FamilyMix& mix : scenario.families) mix = DrawMix(random);
  scenario.bytes_per_flush = OneOf(random, {0, 0, 0, 0, 0, 0, 0, 8 << 10});
  // Some thresholds show only when flushes are far smaller than the buffer.
  if (scenario.bytes_per_flush > 0) scenario.write_buffer_bytes <<= OneOf(random, {0, 10});
  return scenario;
}

}  // namespace siftdb::test
