#include "util/filter/counting_bloom.h"

#include <algorithm>

namespace siftdb::internal {

CountingBloom::CountingBloom(BloomShape shape, uint64_t seed, std::string_view counters)
    : counters_(AlignedBuffer::Filled(BytesFor(shape), counters)), seed_(seed), shape_(shape) {}

void CountingBloom::AppendTo(std::string& out) const {
  shape_.AppendTo(out);
  AppendFixed(out, seed_);
  out.append(counters_.data(), counters_.size());
}

std::optional<CountingBloom> CountingBloom::Read(ByteReader& reader) {
  const BloomShape shape = BloomShape::Read(reader);
  const auto seed = reader.Fixed<uint64_t>();
  const std::string_view counters = reader.Bytes(BytesFor(shape));
  if (!reader.ok() || !shape.valid()) return std::nullopt;
  return CountingBloom(shape, seed, counters);
}

bool CountingBloom::Add(KeyHash hash) {
  bool passed = true;
  shape_.ForEachBit(FirstDraw(hash, seed_), [&](uint64_t counter) {
    const int value = ValueOf(counter);
    passed &= value > 0;
    if (value < kFull) ByteOf(counter) += 1 << ShiftOf(counter);
  });
  return passed;
}

bool CountingBloom::Remove(KeyHash hash) {
  if (!MayContain(hash)) return false;
  shape_.ForEachBit(FirstDraw(hash, seed_), [&](uint64_t counter) {
    // A false positive with two probes on one counter can find it at zero the second time.
    const int value = ValueOf(counter);
    if (value > 0 && value < kFull) ByteOf(counter) -= 1 << ShiftOf(counter);
  });
  return true;
}

void CountingBloom::Clear() { std::ranges::fill(counters_.span(), 0); }

void CountingBloom::Prefetch(KeyHash hash) const {
  shape_.ForEachBit(FirstDraw(hash, seed_),
                    [&](uint64_t counter) { PrefetchLine(&ByteOf(counter)); });
}

int CountingBloom::Count(KeyHash hash) const {
  int least = kFull;
  shape_.ForEachBit(FirstDraw(hash, seed_),
                    [&](uint64_t counter) { least = std::min(least, ValueOf(counter)); });
  return least;
}

Bloom CountingBloom::ToBloom() const {
  std::string bits(shape_.size_bytes(), '\0');
  for (size_t byte = 0; byte < bits.size(); ++byte) {
    int set = 0;
    for (int bit = 0; bit < 8; ++bit) set |= std::min(ValueOf(8 * byte + bit), 1) << bit;
    bits[byte] = static_cast<char>(set);
  }
  return {shape_, seed_, bits};
}

}  // namespace siftdb::internal
