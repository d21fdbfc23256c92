#include "siftdb/filter/bloom_filter.h"

#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "util/base/status.h"
#include "util/filter/bloom.h"
#include "util/filter/library/arguments.h"
#include "util/filter/library/batch.h"
#include "util/filter/library/bloom_queries.h"
#include "util/filter/library/saved_filter.h"

namespace siftdb {

using internal::Bloom;
using internal::HashOf;

absl::StatusOr<size_t> BloomFilter::BytesFor(uint64_t capacity, double rate) {
  SIFTDB_RETURN_IF_ERROR(internal::CheckKeyCountAndRate(capacity, rate));
  return internal::CheckFilterSize(internal::BloomShape::ForRate(capacity, rate).size_bytes());
}

absl::StatusOr<BloomFilter> BloomFilter::Create(uint64_t capacity, double rate, uint64_t seed) {
  SIFTDB_RETURN_IF_ERROR(BytesFor(capacity, rate).status());
  return BloomFilter(Bloom(internal::BloomShape::ForRate(capacity, rate), seed), capacity);
}

absl::StatusOr<BloomFilter> BloomFilter::CreateWithBitsPerKey(uint64_t capacity,
                                                              double bits_per_key, uint64_t seed) {
  SIFTDB_RETURN_IF_ERROR(internal::CheckKeyCount(capacity));
  SIFTDB_RETURN_IF_ERROR(internal::CheckBitsPerKey(bits_per_key));
  const auto shape = internal::BloomShape::For(capacity, bits_per_key);
  SIFTDB_RETURN_IF_ERROR(internal::CheckFilterSize(shape.size_bytes()).status());
  return BloomFilter(Bloom(shape, seed), capacity);
}

absl::StatusOr<BloomFilter> BloomFilter::Load(std::string_view bytes) {
  SIFTDB_ASSIGN_OR_RETURN(auto reader, internal::OpenSavedFilter(bytes, kKind));
  const auto capacity = reader.Fixed<uint64_t>();
  SIFTDB_ASSIGN_OR_RETURN(auto bloom, internal::ReadStructure<Bloom>(reader));
  return BloomFilter(std::move(bloom), capacity);
}

BloomFilter::BloomFilter(Bloom bloom, uint64_t capacity)
    : bloom_(std::make_unique<Bloom>(std::move(bloom))), capacity_(capacity) {}
BloomFilter::BloomFilter(BloomFilter&&) noexcept = default;
BloomFilter& BloomFilter::operator=(BloomFilter&&) noexcept = default;
BloomFilter::~BloomFilter() = default;

bool BloomFilter::Add(FilterKey key) { return bloom_->AddShared(HashOf(key)); }
bool BloomFilter::AddExclusive(FilterKey key) {
  bloom_->PrefetchTwoLines(HashOf(key));
  return bloom_->Add(HashOf(key));
}

size_t BloomFilter::AddBatch(FilterKeys keys) {
  return internal::AddEach(
      keys, [&](internal::KeyHash hash) { bloom_->PrefetchTwoLines(hash); },
      [&](internal::KeyHash hash) { return bloom_->AddShared(hash); });
}

bool BloomFilter::IsCompatible(const BloomFilter& other) const {
  return bloom_->shape() == other.bloom_->shape() && seed() == other.seed();
}

absl::Status BloomFilter::Merge(const BloomFilter& other) {
  if (!IsCompatible(other)) {
    const auto describe = [](const Bloom& bloom) {
      return absl::StrCat(bloom.bits().size(), " bytes, ", int{bloom.shape().probes},
                          " probes and seed ", bloom.seed());
    };
    return absl::InvalidArgumentError(
        absl::StrCat("cannot merge a filter of ", describe(*other.bloom_), " into one of ",
                     describe(*bloom_), ": make both with the same capacity, rate and seed"));
  }
  bloom_->Merge(*other.bloom_);
  return absl::OkStatus();
}

void BloomFilter::Clear() { bloom_->Clear(); }

bool BloomFilter::MayContain(FilterKey key) const {
  return internal::QueryBloom(*bloom_, HashOf(key));
}

bool BloomFilter::MayContainText(std::string_view key) const {
  return internal::QueryBloom(*bloom_, key);
}

std::vector<bool> BloomFilter::MayContainBatch(FilterKeys keys) const {
  return internal::QueryBloom(*bloom_, keys);
}

uint64_t BloomFilter::EstimatedCount() const { return std::llround(bloom_->EstimatedCount()); }
double BloomFilter::ExpectedRate() const { return bloom_->ExpectedRate(); }
uint64_t BloomFilter::capacity() const { return capacity_; }
size_t BloomFilter::size_bytes() const { return bloom_->bits().size(); }
uint64_t BloomFilter::seed() const { return bloom_->seed(); }
std::string BloomFilter::Save() const { return internal::SaveFilter(*this, *bloom_, capacity_); }

}  // namespace siftdb
