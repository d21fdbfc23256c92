// A whole job: a stream of digests, of which only those not seen before are stored.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string_view>

#include "bench/compare/driver.h"
#include "bench/compare/fixture.h"
#include "bench/support/arithmetic.h"
#include "bench/workload/values.h"
#include "util/base/hash.h"

namespace siftdb::bench {
namespace {

constexpr size_t kDigestBytes = 32;
constexpr size_t kDigestValueBytes = 16;
constexpr size_t kArrivalsPerRepeat = 5;

void AddDigest(Action action, uint64_t number, const ValuePool& values, Script& script) {
  std::array<uint64_t, kDigestBytes / sizeof(uint64_t)> words;
  for (size_t i = 0; i < words.size(); ++i)
    words[i] = XXH3_64bits_withSeed(&number, sizeof number, i);
  script.Add(action, {reinterpret_cast<const char*>(words.data()), kDigestBytes},
             values.Value(static_cast<Position>(number), 1));
}

}  // namespace

void RunDedupSuite(Trial& trial) {
  const size_t arrivals = trial.settings().keys;
  const ValuePool values(kDigestValueBytes);
  std::mt19937_64 random(arrivals);
  Script job(arrivals);
  uint64_t distinct = 0;
  for (size_t i = 1; i <= arrivals; ++i) {
    const bool repeats = i % kArrivalsPerRepeat == 0;
    AddDigest(repeats ? Action::kRepeat : Action::kAdmit,
              repeats ? random() % distinct : distinct++, values, job);
  }

  // Half of these were stored, and half never arrived.
  Script checks;
  for (size_t i = 0; i < arrivals / 1000; ++i) {
    const uint64_t number = random() % (2 * distinct);
    AddDigest(number < distinct ? Action::kGet : Action::kMiss, number, values, checks);
  }

  std::optional<Fixture> fixture(std::in_place, trial, /*keys=*/1);
  const int64_t written_before = BytesWritten();
  fixture->MeasureWrites("dedup", job);
  trial.Record("dedup_written_per_byte",
               Per(BytesWritten() - written_before, distinct * (kDigestBytes + kDigestValueBytes)));
  fixture->Run(checks);
  if (fixture->store().NewAdmissionSession() == nullptr) return;

  fixture.emplace(trial, /*keys=*/1);
  trial.Record("dedup_batched", TimeAll(*fixture->store().NewAdmissionSession(), job.steps()));
  fixture->Run(checks);
}

}  // namespace siftdb::bench
