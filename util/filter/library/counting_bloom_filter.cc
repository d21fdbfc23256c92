#include "siftdb/filter/counting_bloom_filter.h"

#include <utility>

#include "util/base/status.h"
#include "util/filter/counting_bloom.h"
#include "util/filter/library/arguments.h"
#include "util/filter/library/batch.h"
#include "util/filter/library/saved_filter.h"

namespace siftdb {

using internal::CountingBloom;
using internal::HashOf;

absl::StatusOr<size_t> CountingBloomFilter::BytesFor(uint64_t capacity, double rate) {
  SIFTDB_RETURN_IF_ERROR(internal::CheckKeyCountAndRate(capacity, rate));
  return internal::CheckFilterSize(
      CountingBloom::BytesFor(internal::BloomShape::ForRate(capacity, rate)));
}

absl::StatusOr<CountingBloomFilter> CountingBloomFilter::Create(uint64_t capacity, double rate,
                                                                uint64_t seed) {
  SIFTDB_RETURN_IF_ERROR(BytesFor(capacity, rate).status());
  return CountingBloomFilter(CountingBloom(internal::BloomShape::ForRate(capacity, rate), seed),
                             capacity);
}

absl::StatusOr<CountingBloomFilter> CountingBloomFilter::Load(std::string_view bytes) {
  SIFTDB_ASSIGN_OR_RETURN(auto reader, internal::OpenSavedFilter(bytes, kKind));
  const auto capacity = reader.Fixed<uint64_t>();
  SIFTDB_ASSIGN_OR_RETURN(auto counters, internal::ReadStructure<CountingBloom>(reader));
  return CountingBloomFilter(std::move(counters), capacity);
}

CountingBloomFilter::CountingBloomFilter(CountingBloom counters, uint64_t capacity)
    : counters_(std::make_unique<CountingBloom>(std::move(counters))), capacity_(capacity) {}
CountingBloomFilter::CountingBloomFilter(CountingBloomFilter&&) noexcept = default;
CountingBloomFilter& CountingBloomFilter::operator=(CountingBloomFilter&&) noexcept = default;
CountingBloomFilter::~CountingBloomFilter() = default;

bool CountingBloomFilter::Add(FilterKey key) { return !counters_->Add(HashOf(key)); }

size_t CountingBloomFilter::AddBatch(FilterKeys keys) {
  return internal::AddEach(
      keys, [&](internal::KeyHash hash) { counters_->Prefetch(hash); },
      [&](internal::KeyHash hash) { return !counters_->Add(hash); });
}

bool CountingBloomFilter::Remove(FilterKey key) { return counters_->Remove(HashOf(key)); }
int CountingBloomFilter::Count(FilterKey key) const { return counters_->Count(HashOf(key)); }
BloomFilter CountingBloomFilter::ToBloomFilter() const { return {counters_->ToBloom(), capacity_}; }
void CountingBloomFilter::Clear() { counters_->Clear(); }

bool CountingBloomFilter::MayContain(FilterKey key) const {
  return counters_->MayContain(HashOf(key));
}

std::vector<bool> CountingBloomFilter::MayContainBatch(FilterKeys keys) const {
  return internal::QueryEach(*counters_, keys);
}

uint64_t CountingBloomFilter::EstimatedCount() const { return ToBloomFilter().EstimatedCount(); }
double CountingBloomFilter::ExpectedRate() const { return ToBloomFilter().ExpectedRate(); }
uint64_t CountingBloomFilter::capacity() const { return capacity_; }
size_t CountingBloomFilter::size_bytes() const { return counters_->size_bytes(); }
uint64_t CountingBloomFilter::seed() const { return counters_->seed(); }
std::string CountingBloomFilter::Save() const {
  return internal::SaveFilter(*this, *counters_, capacity_);
}

}  // namespace siftdb
