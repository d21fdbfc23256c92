#include "db/read/filter_fast_path.h"

#include <algorithm>
#include <array>

#include "absl/container/inlined_vector.h"
#include "db/format/settings.h"
#include "db/version/table_locator.h"
#include "siftdb/limits.h"
#include "util/base/hash.h"
#include "util/filter/bloom_probe.h"
#include "util/sync/hazard.h"

namespace siftdb::internal {
namespace {

struct LocatedKey {
  KeyHash hash;
  std::span<const Candidate> candidates;
};

LocatedKey LocateJointly(const ReadState& state, std::string_view key) {
  return {HashKey(key), state.version->locator().Locate(key)};
}

// Other filters than Bloom's, and tables without one, are kept out of the short path.
[[gnu::noinline]] bool AskOutOfLine(const Candidate& candidate, KeyHash hash) {
  return candidate.MayContain(hash);
}

// Counts their answers if all say no.
[[gnu::noinline]] bool AskLargeRuns(const ReadState& state, std::string_view key, KeyHash hash) {
  absl::InlinedVector<const Candidate*, kLevelCount> found;
  for (const auto& run : state.version->large_runs()) {
    for (const Candidate& candidate : run->Locate(key)) {
      if (candidate.filter != nullptr) candidate.filter->Prefetch(hash);
      found.push_back(&candidate);
    }
  }
  if (std::ranges::any_of(found, [&](const Candidate* each) { return each->MayContain(hash); }))
    return true;
  for (const Candidate* candidate : found)
    state.counts->filter_answers.Add(FilterAnswer::kNegative, 1, candidate->level);
  return false;
}

template <typename Probe>
bool MayHold(const ReadState& state, std::string_view key, const LocatedKey& located,
             const ThreadSlot& slot) {
  auto memtable = state.memtables.begin();  // there is always one
  do {
    if ((*memtable)->MayContain(located.hash)) [[unlikely]]
      return true;
  } while (++memtable != state.memtables.end());
  for (const Candidate& candidate : located.candidates) {
    if (candidate.bloom == nullptr) [[unlikely]] {
      if (AskOutOfLine(candidate, located.hash)) return true;
    } else if (candidate.bloom->MayContainBy<Probe>(located.hash)) [[unlikely]] {
      return true;
    }
  }
  if (!state.version->large_runs().empty() && AskLargeRuns(state, key, located.hash)) [[unlikely]]
    return true;
  FilterCounters::Row& answers = state.counts->filter_answers.RowOf(slot);
  for (const Candidate& candidate : located.candidates)
    answers.Add(FilterAnswer::kNegative, 1, candidate.level);
  return false;
}

template <typename Probe>
uint32_t ProbeKeys(const ReadState& state, std::span<const std::string_view> keys) {
  std::array<LocatedKey, kMaxProbedKeys> located;
  for (size_t i = 0; i < keys.size(); ++i) {
    located[i] = LocateJointly(state, keys[i]);
    state.memtables.front()->Prefetch(located[i].hash);
    for (const Candidate& candidate : located[i].candidates) {
      if (candidate.bloom != nullptr) [[likely]] {
        candidate.bloom->Prefetch(located[i].hash);
      } else if (candidate.filter != nullptr) {
        candidate.filter->Prefetch(located[i].hash);
      }
    }
    for (const auto& run : state.version->large_runs()) {
      for (const Candidate& candidate : run->Locate(keys[i])) {
        if (candidate.filter != nullptr) candidate.filter->Prefetch(located[i].hash);
      }
    }
  }
  const ThreadSlot& slot = ThreadSlot::Current();
  uint32_t maybes = 0;
  for (size_t i = 0; i < keys.size(); ++i)
    maybes |= uint32_t{MayHold<Probe>(state, keys[i], located[i], slot)} << i;
  return maybes;
}

// Nothing is prefetched: the processor guesses that each filter says no, and runs on to the next.
template <typename Probe>
bool ProbeKey(const ColumnFamily& family, std::string_view key) {
  const ReadStateGuard guard(family);
  if (guard.get() == nullptr || key.size() > kMaxKeyBytes) [[unlikely]]
    return true;
  return MayHold<Probe>(*guard.get(), key, LocateJointly(*guard.get(), key), guard.slot());
}

#ifdef __x86_64__
SIFTDB_AVX2 bool ProbeKeyAvx2(const ColumnFamily& family, std::string_view key) {
  return ProbeKey<Avx2Probe>(family, key);
}

SIFTDB_AVX2 uint32_t ProbeKeysAvx2(const ReadState& state, std::span<const std::string_view> keys) {
  return ProbeKeys<Avx2Probe>(state, keys);
}
#endif

}  // namespace

FilterFastPath FilterFastPath::For([[maybe_unused]] ProbeKind kind) {
#ifdef __x86_64__
  if (kind == ProbeKind::kAvx2) return {ProbeKeyAvx2, ProbeKeysAvx2};
#endif
  return {ProbeKey<PortableProbe>, ProbeKeys<PortableProbe>};
}

}  // namespace siftdb::internal
