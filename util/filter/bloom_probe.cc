#include "util/filter/bloom_probe.h"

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

}  // namespace siftdb::internal
