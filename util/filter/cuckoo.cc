#include "util/filter/cuckoo.h"

#include <algorithm>
#include <cmath>

#include "util/filter/draw.h"

namespace siftdb::internal {
namespace {

// Enough for a table of any size to fill past 97%.
constexpr size_t kMaxMovesSearched = 8192;

}  // namespace

void Cuckoo::AppendTo(std::string& out) const {
  AppendFixed(out, shape().fingerprint_bits);
  AppendFixed(out, shape().bucket_count);
  AppendFixed(out, seed_);
  out.append(buckets_.bytes());
}

std::optional<Cuckoo> Cuckoo::Read(ByteReader& reader) {
  CuckooShape shape;
  shape.fingerprint_bits = reader.Fixed<uint8_t>();
  shape.bucket_count = reader.Fixed<uint32_t>();
  const auto seed = reader.Fixed<uint64_t>();
  const std::string_view buckets = reader.Bytes(shape.size_bytes());
  if (!reader.ok() || !shape.valid()) return std::nullopt;

  Cuckoo filter(shape, seed, buckets);
  filter.used_slots_ = shape.slot_count();
  for (uint32_t bucket = 0; bucket < shape.bucket_count; ++bucket) {
    filter.used_slots_ -= filter.buckets_.Count(bucket, Fingerprint::kNone);
  }
  return filter;
}

Cuckoo::Place Cuckoo::FirstPlace(KeyHash hash) const {
  const uint64_t draw = FirstDraw(hash, seed_);
  const auto scaled = static_cast<unsigned __int128>(NextDraw(draw)) * shape().fingerprint_count();
  return {Fingerprint{1 + static_cast<uint64_t>(scaled >> 64)}, Pick(draw, shape().bucket_count)};
}

// The two buckets add up to a number that the fingerprint decides, modulo the bucket count, which
// unlike the usual XOR need not be a power of two. The sum is odd, so the two always differ.
Cuckoo::Place Cuckoo::OtherPlace(Place place) const {
  const uint32_t count = shape().bucket_count;
  const uint32_t sum = Pick(NextDraw(NextDraw(Raw(place.fingerprint))), count) | 1;
  return {place.fingerprint, sum - place.bucket + (sum < place.bucket ? count : 0)};
}

bool Cuckoo::Replace(uint32_t bucket, Fingerprint from, Fingerprint to) {
  CuckooBuckets::Bucket slots = buckets_.Get(bucket);
  auto* const slot = std::ranges::find(slots, from);
  if (slot == slots.end()) return false;
  *slot = to;
  buckets_.Set(bucket, slots);
  return true;
}

bool Cuckoo::Add(KeyHash hash) {
  const Place first = FirstPlace(hash);
  const Place second = OtherPlace(first);
  buckets_.Prefetch(second.bucket);
  moves_ = {{first, 0}, {second, 1}};
  // Breadth first, so the chain that is found is a shortest one and passes no bucket twice.
  for (uint32_t next = 0; next < moves_.size(); ++next) {
    const Place to = moves_[next].to;
    if (Replace(to.bucket, Fingerprint::kNone, to.fingerprint)) {
      for (uint32_t made = next; moves_[made].cause != made; made = moves_[made].cause) {
        const Place& vacated = moves_[moves_[made].cause].to;
        Replace(vacated.bucket, moves_[made].to.fingerprint, vacated.fingerprint);
      }
      ++used_slots_;
      return true;
    }
    if (moves_.size() >= kMaxMovesSearched) continue;
    for (const Fingerprint resident : buckets_.Get(to.bucket)) {
      moves_.push_back({OtherPlace({resident, to.bucket}), next});
      buckets_.Prefetch(moves_.back().to.bucket);
    }
  }
  return false;
}

bool Cuckoo::Remove(KeyHash hash) {
  const Place first = FirstPlace(hash);
  const bool removed = Replace(first.bucket, first.fingerprint, Fingerprint::kNone) ||
                       Replace(OtherPlace(first).bucket, first.fingerprint, Fingerprint::kNone);
  if (removed) --used_slots_;
  return removed;
}

void Cuckoo::Clear() {
  buckets_.Clear();
  used_slots_ = 0;
}

void Cuckoo::Prefetch(KeyHash hash) const {
  const Place first = FirstPlace(hash);
  buckets_.Prefetch(first.bucket);
  buckets_.Prefetch(OtherPlace(first).bucket);
}

int Cuckoo::Count(KeyHash hash) const {
  const Place first = FirstPlace(hash);
  return buckets_.Count(first.bucket, first.fingerprint) +
         buckets_.Count(OtherPlace(first).bucket, first.fingerprint);
}

// Each key held is mistaken for the absent ones that have its fingerprint and one of its buckets.
double Cuckoo::ExpectedRate() const {
  const double places = static_cast<double>(shape().fingerprint_count()) * shape().bucket_count / 2;
  return -std::expm1(static_cast<double>(used_slots_) * std::log1p(-1 / places));
}

}  // namespace siftdb::internal
