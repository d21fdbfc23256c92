#include "util/filter/library/bloom_queries.h"

#include <array>
#include <span>
#include <utility>

#include "util/filter/bloom_probe.h"
#include "util/filter/library/batch.h"

namespace siftdb::internal {
namespace {

// A run of single queries is as fast as the number of them that the processor can keep waiting for
// memory, so each instruction counts. The rare paths are functions of their own, and the usual one
// then saves no registers.
[[gnu::noinline]] SIFTDB_AVX2 bool LaterLinesPassAvx2(const Bloom& filter, KeyHash hash) {
  return filter.LaterLinesPass<Avx2Probe>(hash);
}

SIFTDB_AVX2 bool QueryHashAvx2(const Bloom& filter, KeyHash hash) {
  // Few keys need it, but each of those would hold up all the queries behind it for a second wait.
  filter.PrefetchSecondLine(hash);
  return filter.FirstLinePasses<Avx2Probe>(hash) && LaterLinesPassAvx2(filter, hash);
}

[[gnu::noinline]] bool QueryAnyKey(const Bloom& filter, std::string_view key) {
  return QueryBloom(filter, HashOf(FilterKey(key)));
}

// XXH3 has a short path up to here.
constexpr size_t kShortKeyBytes = 16;

SIFTDB_AVX2 bool QueryShortKeyAvx2(const Bloom& filter, std::string_view key) {
  if (key.size() > kShortKeyBytes) __builtin_unreachable();
  return QueryHashAvx2(filter, HashKey(key));
}

// No branch depends on a first line. The keys that pass it are set aside, until there are enough of
// them to load their second lines together.
template <typename Probe>
std::vector<bool> QueryBatchBy(const Bloom& filter, FilterKeys keys) {
  struct Candidate {
    size_t position;
    KeyHash hash;
  };
  std::vector<bool> answers(keys.size());
  std::array<Candidate, 128> candidates;
  size_t count = 0;
  const auto settle = [&] {
    const std::span<const Candidate> waiting(candidates.data(), std::exchange(count, 0));
    for (const Candidate& key : waiting) filter.PrefetchSecondLine(key.hash);
    for (const Candidate& key : waiting)
      answers[key.position] = filter.LaterLinesPass<Probe>(key.hash);
  };
  ForEachHash(
      keys, [&](KeyHash hash) { filter.Prefetch(hash); },
      [&](size_t position, KeyHash hash) {
        candidates[count] = {position, hash};
        count += filter.FirstLinePasses<Probe>(hash) ? 1 : 0;
        if (count == candidates.size()) settle();
      });
  settle();
  return answers;
}

SIFTDB_AVX2 std::vector<bool> QueryBatchAvx2(const Bloom& filter, FilterKeys keys) {
  return QueryBatchBy<Avx2Probe>(filter, keys);
}

bool HasAvx2(const Bloom& filter) { return filter.probe_kind() == ProbeKind::kAvx2; }

}  // namespace

bool QueryBloom(const Bloom& filter, KeyHash hash) {
  return HasAvx2(filter) ? QueryHashAvx2(filter, hash) : filter.MayContain(hash);
}

bool QueryBloom(const Bloom& filter, std::string_view key) {
  return HasAvx2(filter) && key.size() <= kShortKeyBytes ? QueryShortKeyAvx2(filter, key)
                                                         : QueryAnyKey(filter, key);
}

std::vector<bool> QueryBloom(const Bloom& filter, FilterKeys keys) {
  return HasAvx2(filter) ? QueryBatchAvx2(filter, keys) : QueryBatchBy<PortableProbe>(filter, keys);
}

}  // namespace siftdb::internal
