#include "db/read/filter_fast_path.h"

#include <array>
#include <bit>
#include <memory>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "db/format/settings.h"
#include "db/version/table_locator.h"
#include "siftdb/limits.h"
#include "util/base/hash.h"
#include "util/filter/bloom_probe.h"
#include "util/kv/head_count.h"
#include "util/sync/hazard.h"

namespace siftdb::internal {
namespace {

struct Portable {
  using Probe = PortableProbe;
  using Count = PortableHeadCount;
};

struct Avx2 {
  using Probe = Avx2Probe;
  using Count = Avx2HeadCount;
};

// A key, and those of its jointly located tables whose filters have not said no.
struct LocatedKey {
  KeyHash hash;
  const Candidate* next;
  const Candidate* end;

  KeyProbe Probe(const ReadState& state, std::string_view key, bool next_has_passed) const {
    return {hash, {{next, end}, state.version->large_runs(), key}, next_has_passed};
  }
};

template <typename Processor>
LocatedKey Locate(const ReadState& state, std::string_view key) {
  const auto candidates = state.version->locator().LocateBy<typename Processor::Count>(key);
  return {HashKey(key), candidates.data(), std::to_address(candidates.end())};
}

bool MayBeInMemtables(const ReadState& state, KeyHash hash) {
  auto memtable = state.memtables.begin();  // there is always one
  do {
    if ((*memtable)->MayContain(hash)) [[unlikely]]
      return true;
  } while (++memtable != state.memtables.end());
  return false;
}

// Goes on to a table whose filter's first test the key passes. False if there is none.
template <typename Processor>
bool FindFirstPass(LocatedKey& key, FilterCounters::Row& answers) {
  for (; key.next != key.end; ++key.next) {
    if (key.next->PassesFirstTest<typename Processor::Probe>(key.hash)) [[unlikely]]
      return true;
    answers.Add(FilterAnswer::kNegative, 1, key.next->level);
  }
  return false;
}

// From such a table, goes on to one whose filter says maybe. False if there is none.
template <typename Processor>
bool FindMaybe(LocatedKey& key, FilterCounters::Row& answers) {
  do {
    if (key.next->PassesSecondTest(key.hash)) return true;
    answers.Add(FilterAnswer::kNegative, 1, key.next++->level);
  } while (FindFirstPass<Processor>(key, answers));
  return false;
}

// False if they all say no. Otherwise `probe` is left at the one that did not.
[[gnu::noinline]] bool AskLargeRuns(const ReadState& state, std::string_view key, KeyHash hash,
                                    FilterCounters::Row& answers, KeyProbe& probe) {
  const auto runs = state.version->large_runs();
  absl::InlinedVector<std::span<const Candidate>, kLevelCount> found;
  for (const auto& run : runs) {
    for (const Candidate& candidate : found.emplace_back(run->Locate(key)))
      candidate.PrefetchFirstTest(hash);
  }
  for (size_t run = 0; run < runs.size(); ++run) {
    if (found[run].empty()) continue;
    if (found[run].front().MayContain(hash)) {
      probe = {hash, {found[run], runs.subspan(run + 1), key}, /*next_has_passed=*/true};
      return true;
    }
    answers.Add(FilterAnswer::kNegative, 1, found[run].front().level);
  }
  return false;
}

// How many of this thread's latest lookups in a row a filter has let through.
constinit thread_local unsigned recent_passes = 0;

// The processor guesses that each filter says no and runs on to the next, but sees only so far.
constexpr size_t kFiltersInSight = 2;

// Lets the waits for the filters overlap, unless there are at most `in_sight`. A key that is
// present takes both tests of one, most likely of the last.
void PrefetchFilters(const LocatedKey& key, bool expects_key, size_t in_sight) {
  const std::span candidates(key.next, key.end);
  if (candidates.size() <= (expects_key ? 0 : in_sight)) return;
  for (const Candidate& candidate : candidates) candidate.PrefetchFirstTest(key.hash);
  if (expects_key) candidates.back().PrefetchSecondTest(key.hash);
}
template <typename Processor, bool kWillWrite>
void ProbeKey(const ColumnFamily& family, std::string_view key, FilterFastPath::Search search) {
  ReadStateGuard guard(family);
  if (guard.get() == nullptr || key.size() > kMaxKeyBytes) [[unlikely]]
    return search(guard, nullptr);
  const ReadState& state = *guard.get();
  FilterCounters::Row& answers = state.counts->filter_answers.RowOf(guard.slot());
  LocatedKey located = Locate<Processor>(state, key);
  const bool in_memtables = MayBeInMemtables(state, located.hash);
  const unsigned passes = std::exchange(recent_passes, 0);
  if (!in_memtables) [[likely]]
    PrefetchFilters(located, /*expects_key=*/passes >= 2, kWillWrite ? 0 : kFiltersInSight);
  if constexpr (kWillWrite) state.memtables.front()->Prefetch(std::span(&key, 1));
  if (in_memtables || (FindFirstPass<Processor>(located, answers) &&
                       FindMaybe<Processor>(located, answers))) [[unlikely]] {
    recent_passes = passes + 1;
    const KeyProbe probe = located.Probe(state, key, /*next_has_passed=*/!in_memtables);
    return search(guard, &probe);
  }
  if (state.version->large_runs().empty()) [[likely]]
    return;
  if (KeyProbe probe; AskLargeRuns(state, key, located.hash, answers, probe)) search(guard, &probe);
}

// The same steps, each for all keys, while the memory for the next is fetched.
template <typename Processor>
uint32_t ProbeKeys(const ReadState& state, std::span<const std::string_view> keys,
                   std::span<KeyProbe, kMaxProbedKeys> probes) {
  const auto large_runs = state.version->large_runs();
  std::array<LocatedKey, kMaxProbedKeys> located;
  for (size_t i = 0; i < keys.size(); ++i) {
    // In this order: reading `located[i]` back in one piece would wait for its three stores.
    const auto [hash, first, end] = Locate<Processor>(state, keys[i]);
    located[i] = {hash, first, end};
    for (const auto& memtable : state.memtables) memtable->Prefetch(hash);
    for (const Candidate& candidate : std::span(first, end)) candidate.PrefetchFirstTest(hash);
    for (const auto& run : large_runs) {
      for (const Candidate& candidate : run->Locate(keys[i])) candidate.PrefetchFirstTest(hash);
    }
  }

  FilterCounters::Row& answers = state.counts->filter_answers.RowOf(ThreadSlot::Current());
  uint32_t maybes = 0;
  uint32_t first_passes = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (MayBeInMemtables(state, located[i].hash)) {
      probes[i] = located[i].Probe(state, keys[i], /*next_has_passed=*/false);
      maybes |= uint32_t{1} << i;
    } else if (FindFirstPass<Processor>(located[i], answers)) {
      located[i].next->PrefetchSecondTest(located[i].hash);
      first_passes |= uint32_t{1} << i;
    }
  }
  for (; first_passes != 0; first_passes &= first_passes - 1) {
    const int i = std::countr_zero(first_passes);
    if (!FindMaybe<Processor>(located[i], answers)) continue;
    probes[i] = located[i].Probe(state, keys[i], /*next_has_passed=*/true);
    maybes |= uint32_t{1} << i;
  }
  for (size_t i = 0; !large_runs.empty() && i < keys.size(); ++i) {
    if ((maybes >> i & 1) == 0 && AskLargeRuns(state, keys[i], located[i].hash, answers, probes[i]))
      maybes |= uint32_t{1} << i;
  }
  return maybes;
}

template <bool kWillWrite>
[[gnu::flatten]] void ProbeKeyPortable(const ColumnFamily& family, std::string_view key,
                                       FilterFastPath::Search search) {
  ProbeKey<Portable, kWillWrite>(family, key, search);
}

#ifdef __x86_64__
template <bool kWillWrite>
SIFTDB_AVX2 void ProbeKeyAvx2(const ColumnFamily& family, std::string_view key,
                              FilterFastPath::Search search) {
  ProbeKey<Avx2, kWillWrite>(family, key, search);
}

SIFTDB_AVX2 uint32_t ProbeKeysAvx2(const ReadState& state, std::span<const std::string_view> keys,
                                   std::span<KeyProbe, kMaxProbedKeys> probes) {
  return ProbeKeys<Avx2>(state, keys, probes);
}
#endif

}  // namespace

FilterFastPath FilterFastPath::For([[maybe_unused]] ProbeKind kind) {
#ifdef __x86_64__
  if (kind == ProbeKind::kAvx2) return {ProbeKeyAvx2<false>, ProbeKeyAvx2<true>, ProbeKeysAvx2};
#endif
  return {ProbeKeyPortable<false>, ProbeKeyPortable<true>, ProbeKeys<Portable>};
}

}  // namespace siftdb::internal
