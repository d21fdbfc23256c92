#include "db/read/sieve.h"

#include "siftdb/limits.h"
#include "util/filter/bloom_probe.h"

namespace siftdb::internal {
namespace {

// Other filters than Bloom's, and tables without one, are kept out of the short path.
[[gnu::noinline]] bool AskOutOfLine(const Candidate& candidate, KeyHash hash) {
  return candidate.MayContain(hash);
}

template <typename Probe>
bool MayHold(const View& view, const SiftedKey& key, const ThreadSlot& slot) {
  auto memtable = view.memtables.begin();  // there is always one
  do {
    if ((*memtable)->MayContain(key.hash)) [[unlikely]]
      return true;
  } while (++memtable != view.memtables.end());

  for (const Candidate& candidate : key.candidates) {
    if (candidate.bloom == nullptr) [[unlikely]] {
      if (AskOutOfLine(candidate, key.hash)) return true;
    } else if (candidate.bloom->MayContainBy<Probe>(key.hash)) [[unlikely]] {
      return true;
    }
  }
  FilterCounters::Row& answers = view.counts->filter_answers.RowOf(slot);
  for (const Candidate& candidate : key.candidates)
    answers.Add(FilterAnswer::kNegative, 1, candidate.level);
  return false;
}

template <typename Probe>
uint32_t SiftAll(const View& view, std::span<const std::string_view> keys, SiftedKey* sifted) {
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
  const ThreadSlot& slot = ThreadSlot::Current();
  uint32_t maybes = 0;
  for (size_t i = 0; i < keys.size(); ++i)
    maybes |= uint32_t{MayHold<Probe>(view, sifted[i], slot)} << i;
  return maybes;
}

// Nothing is prefetched: the processor guesses that each filter says no, and runs on to the next.
template <typename Probe>
bool Sift(const Tree& tree, std::string_view key) {
  const ViewGuard guard(tree);
  if (guard.get() == nullptr || key.size() > kMaxKeyBytes) [[unlikely]]
    return true;
  return MayHold<Probe>(*guard.get(), Locate(*guard.get(), key), guard.slot());
}

SIFTDB_AVX2 bool SiftOneAvx2(const Tree& tree, std::string_view key) {
  return Sift<Avx2Probe>(tree, key);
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
