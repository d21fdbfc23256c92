#include "siftdb/filter/scalable_bloom_filter.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "util/base/status.h"
#include "util/filter/library/arguments.h"
#include "util/filter/library/batch.h"
#include "util/filter/library/saved_filter.h"
#include "util/filter/scalable_bloom.h"

namespace siftdb {

using internal::HashOf;
using internal::ScalableBloom;

namespace {

absl::StatusOr<bool> AddGrowing(internal::KeyHash hash, ScalableBloom& layers) {
  if (layers.MayContain(hash)) return false;
  if (layers.full()) {
    absl::Status room = internal::CheckKeyCount(layers.next_capacity());
    room.Update(
        internal::CheckFilterSize(layers.size_bytes() + layers.next_shape().size_bytes()).status());
    if (!room.ok())
      return absl::ResourceExhaustedError(absl::StrCat("cannot grow: ", room.message()));
    layers.AddLayer();
  }
  layers.Add(hash);
  return true;
}

}  // namespace

absl::StatusOr<size_t> ScalableBloomFilter::BytesFor(uint64_t first_capacity, double rate) {
  SIFTDB_RETURN_IF_ERROR(internal::CheckKeyCountAndRate(first_capacity, rate));
  return internal::CheckFilterSize(ScalableBloom::LayerShape(first_capacity, rate, 0).size_bytes());
}

absl::StatusOr<ScalableBloomFilter> ScalableBloomFilter::Create(uint64_t first_capacity,
                                                                double rate, uint64_t seed) {
  SIFTDB_RETURN_IF_ERROR(BytesFor(first_capacity, rate).status());
  return ScalableBloomFilter(ScalableBloom(first_capacity, rate, seed));
}

absl::StatusOr<ScalableBloomFilter> ScalableBloomFilter::Load(std::string_view bytes) {
  SIFTDB_ASSIGN_OR_RETURN(const auto reader, internal::OpenSavedFilter(bytes, kKind));
  SIFTDB_ASSIGN_OR_RETURN(auto layers, internal::ReadStructure<ScalableBloom>(reader));
  return ScalableBloomFilter(std::move(layers));
}

ScalableBloomFilter::ScalableBloomFilter(ScalableBloom layers)
    : layers_(std::make_unique<ScalableBloom>(std::move(layers))) {}
ScalableBloomFilter::ScalableBloomFilter(ScalableBloomFilter&&) noexcept = default;
ScalableBloomFilter& ScalableBloomFilter::operator=(ScalableBloomFilter&&) noexcept = default;
ScalableBloomFilter::~ScalableBloomFilter() = default;

absl::StatusOr<bool> ScalableBloomFilter::Add(FilterKey key) {
  return AddGrowing(HashOf(key), *layers_);
}

absl::StatusOr<size_t> ScalableBloomFilter::AddBatch(FilterKeys keys) {
  absl::Status failure;
  const size_t added = internal::AddEach(
      keys, [&](internal::KeyHash hash) { layers_->Prefetch(hash); },
      [&](internal::KeyHash hash) {
        const absl::StatusOr<bool> is_new = AddGrowing(hash, *layers_);
        failure.Update(is_new.status());
        return is_new.value_or(false);
      });
  if (!failure.ok()) return failure;
  return added;
}

int ScalableBloomFilter::layer_count() const { return layers_->layer_count(); }
void ScalableBloomFilter::Clear() { layers_->Clear(); }

bool ScalableBloomFilter::MayContain(FilterKey key) const {
  return layers_->MayContain(HashOf(key));
}

std::vector<bool> ScalableBloomFilter::MayContainBatch(FilterKeys keys) const {
  return internal::QueryEach(*layers_, keys);
}

uint64_t ScalableBloomFilter::EstimatedCount() const { return layers_->key_count(); }
double ScalableBloomFilter::ExpectedRate() const { return layers_->ExpectedRate(); }
uint64_t ScalableBloomFilter::capacity() const { return layers_->capacity(); }
size_t ScalableBloomFilter::size_bytes() const { return layers_->size_bytes(); }
uint64_t ScalableBloomFilter::seed() const { return layers_->seed(); }
std::string ScalableBloomFilter::Save() const { return internal::SaveFilter(*this, *layers_); }

}  // namespace siftdb
