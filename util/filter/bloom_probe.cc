#include "util/filter/bloom_probe.h"

#include <bit>

#include "absl/base/config.h"

namespace siftdb::internal {

std::string_view Name(ProbeKind kind) { return kind == ProbeKind::kAvx2 ? "avx2" : "portable"; }

ProbeKind FastestProbeKind() {
  // ThreadSanitizer would take a vector load beside `AddShared` for a race.
#if defined(__x86_64__) && !defined(ABSL_HAVE_THREAD_SANITIZER)
  __builtin_cpu_init();  // a static constructor may get here before the runtime has done so
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return ProbeKind::kAvx2;
#endif
  return ProbeKind::kPortable;
}

bool Bloom::ProbePortable(KeyHash hash) const { return MayContainBy<PortableProbe>(hash); }

SIFTDB_AVX2 bool Bloom::ProbeAvx2(KeyHash hash) const { return MayContainBy<Avx2Probe>(hash); }

// No branch depends on a first line, and the second lines of the few keys that pass it load
// together.
template <typename Probe>
uint64_t Bloom::ProbeEachBy(std::span<const KeyHash> hashes) const {
  uint64_t passed = 0;
  for (size_t i = 0; i < hashes.size(); ++i) {
    const uint64_t draw = FirstDraw(hashes[i]);
    passed |= uint64_t{Probe::Misses(Line(draw), draw, first_probes_) == 0} << i;
  }
  for (uint64_t left = passed; left != 0; left &= left - 1) {
    PrefetchTwoLines(hashes[std::countr_zero(left)]);
  }
  for (uint64_t left = passed; left != 0; left &= left - 1) {
    const int i = std::countr_zero(left);
    passed ^= uint64_t{!MayContainBy<Probe>(hashes[i])} << i;
  }
  return passed;
}

SIFTDB_AVX2 uint64_t Bloom::ProbeEachAvx2(std::span<const KeyHash> hashes) const {
  return ProbeEachBy<Avx2Probe>(hashes);
}

uint64_t Bloom::MayContainEach(std::span<const KeyHash> hashes) const {
  return probe_kind_ == ProbeKind::kAvx2 ? ProbeEachAvx2(hashes)
                                         : ProbeEachBy<PortableProbe>(hashes);
}

}  // namespace siftdb::internal
