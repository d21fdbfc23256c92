#include "db/read/sieve.h"

#include "util/filter/bloom_probe.h"

namespace siftdb::internal {
namespace {

SiftedKey Locate(const View& view, std::string_view key) {
  return {HashKey(key), view.version->locator().Candidates(key)};
}

template <typename Probe>
bool MayHold(const View& view, const SiftedKey& key) {
  for (const auto& memtable : view.memtables) {
    if (memtable->MayContain(key.hash)) [[unlikely]]
      return true;
  }
  for (const Candidate& candidate : key.candidates) {
    if (candidate.filter == nullptr || candidate.filter->MayContainBy<Probe>(key.hash)) [[unlikely]]
      return true;
  }
  return false;
}

template <typename Probe>
uint32_t SiftAll(const View& view, std::span<const std::string_view> keys, SiftedKey* sifted) {
  for (size_t i = 0; i < keys.size(); ++i) {
    sifted[i] = Locate(view, keys[i]);
    view.memtables.front()->Prefetch(sifted[i].hash);
    for (const Candidate& candidate : sifted[i].candidates) {
      if (candidate.filter != nullptr) candidate.filter->Prefetch(sifted[i].hash);
    }
  }
  uint32_t maybes = 0;
  for (size_t i = 0; i < keys.size(); ++i) maybes |= uint32_t{MayHold<Probe>(view, sifted[i])} << i;
  return maybes;
}

// Nothing is prefetched: the processor guesses that each filter says no, and runs on to the next.
template <typename Probe>
bool Sift(const View& view, std::string_view key, SiftedKey& sifted) {
  const SiftedKey located = Locate(view, key);
  sifted = located;
  return MayHold<Probe>(view, located);
}

SIFTDB_AVX2 bool SiftOneAvx2(const View& view, std::string_view key, SiftedKey& sifted) {
  return Sift<Avx2Probe>(view, key, sifted);
}

SIFTDB_AVX2 uint32_t SiftManyAvx2(const View& view, std::span<const std::string_view> keys,
                                  SiftedKey* sifted) {
  return SiftAll<Avx2Probe>(view, keys, sifted);
}

}  // namespace

Sieve Sieve::For(ProbeKind kind) {
  if (kind == ProbeKind::kAvx2) return {SiftOneAvx2, SiftManyAvx2};
  return {Sift<PortableProbe>, SiftAll<PortableProbe>};
}

}  // namespace siftdb::internal
