#include "db/read/sieve.h"

#include "util/filter/bloom_probe.h"

namespace siftdb::internal {
namespace {

// Tables with other filters than Bloom's, or none, are kept out of the short path.
[[gnu::noinline]] bool SiftSlowly(KeyHash hash, std::span<const Candidate> candidates,
                                  FilterCounters::Row& answers, SiftedKey& sifted) {
  sifted = {hash, SkipRuledOut(candidates, hash, answers)};
  return !sifted.candidates.empty();
}

template <typename Probe>
bool MayHold(const View& view, SiftedKey key, FilterCounters::Row& answers, SiftedKey& sifted) {
  for (const auto& memtable : view.memtables) {
    if (memtable->MayContain(key.hash)) [[unlikely]] {
      sifted = key;
      return true;
    }
  }
  for (auto next = key.candidates.begin(); next != key.candidates.end(); ++next) {
    if (next->bloom == nullptr) [[unlikely]]
      return SiftSlowly(key.hash, {next, key.candidates.end()}, answers, sifted);
    if (next->bloom->MayContainBy<Probe>(key.hash)) [[unlikely]] {
      sifted = {key.hash, {next, key.candidates.end()}};
      return true;
    }
    answers.Add(FilterAnswer::kNegative, 1, next->level);
  }
  return false;
}

template <typename Probe>
uint32_t SiftAll(const View& view, std::span<const std::string_view> keys,
                 FilterCounters::Row& answers, SiftedKey* sifted) {
  for (size_t i = 0; i < keys.size(); ++i) {
    sifted[i] = Locate(view, keys[i]);
    view.memtables.front()->Prefetch(sifted[i].hash);
    for (const Candidate& candidate : sifted[i].candidates) {
      if (candidate.bloom != nullptr) [[likely]] {
        candidate.bloom->Prefetch(sifted[i].hash);
      } else if (candidate.filter != nullptr) {
        candidate.filter->Prefetch(sifted[i].hash);
      }
    }
  }
  uint32_t maybes = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    maybes |= uint32_t{MayHold<Probe>(view, sifted[i], answers, sifted[i])} << i;
  }
  return maybes;
}

// Nothing is prefetched: the processor guesses that each filter says no, and runs on to the next.
template <typename Probe>
bool Sift(const View& view, std::string_view key, FilterCounters::Row& answers, SiftedKey& sifted) {
  return MayHold<Probe>(view, Locate(view, key), answers, sifted);
}

SIFTDB_AVX2 bool SiftOneAvx2(const View& view, std::string_view key, FilterCounters::Row& answers,
                             SiftedKey& sifted) {
  return Sift<Avx2Probe>(view, key, answers, sifted);
}

SIFTDB_AVX2 uint32_t SiftManyAvx2(const View& view, std::span<const std::string_view> keys,
                                  FilterCounters::Row& answers, SiftedKey* sifted) {
  return SiftAll<Avx2Probe>(view, keys, answers, sifted);
}

}  // namespace

Sieve Sieve::For(ProbeKind kind) {
  if (kind == ProbeKind::kAvx2) return {SiftOneAvx2, SiftManyAvx2};
  return {Sift<PortableProbe>, SiftAll<PortableProbe>};
}

}  // namespace siftdb::internal
