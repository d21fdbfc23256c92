#include "siftdb/filter/ribbon_filter.h"

#include <utility>

#include "util/base/status.h"
#include "util/filter/library/arguments.h"
#include "util/filter/library/batch.h"
#include "util/filter/library/saved_filter.h"
#include "util/filter/ribbon.h"

namespace siftdb {

using internal::HashOf;
using internal::Ribbon;

absl::StatusOr<size_t> RibbonFilter::BytesFor(uint64_t key_count, double rate) {
  SIFTDB_RETURN_IF_ERROR(internal::CheckKeyCountAndRate(key_count, rate));
  return internal::CheckFilterSize(Ribbon::BytesFor(key_count, internal::RibbonBitsForRate(rate)));
}

absl::StatusOr<RibbonFilter> RibbonFilter::Build(FilterKeys keys, double rate, uint64_t seed) {
  SIFTDB_RETURN_IF_ERROR(internal::CheckRate(rate));
  return BuildWithBitsPerKey(keys, internal::RibbonBitsForRate(rate), seed);
}

absl::StatusOr<RibbonFilter> RibbonFilter::BuildWithBitsPerKey(FilterKeys keys, double bits_per_key,
                                                               uint64_t seed) {
  if (keys.size() > 0) SIFTDB_RETURN_IF_ERROR(internal::CheckKeyCount(keys.size()));
  SIFTDB_RETURN_IF_ERROR(internal::CheckBitsPerKey(bits_per_key));
  SIFTDB_RETURN_IF_ERROR(
      internal::CheckFilterSize(Ribbon::BytesFor(keys.size(), bits_per_key)).status());

  std::vector<internal::KeyHash> hashes;
  hashes.reserve(keys.size());
  internal::KeysVisitor::Apply(
      [&](auto all) {
        for (const auto& key : all) hashes.push_back(HashOf(key));
      },
      keys);
  return RibbonFilter(Ribbon::Build(OnePiece(hashes), bits_per_key, seed));
}

absl::StatusOr<RibbonFilter> RibbonFilter::Load(std::string_view bytes) {
  SIFTDB_ASSIGN_OR_RETURN(const auto reader, internal::OpenSavedFilter(bytes, kKind));
  SIFTDB_ASSIGN_OR_RETURN(auto ribbon, internal::ReadStructure<Ribbon>(reader));
  return RibbonFilter(std::move(ribbon));
}

RibbonFilter::RibbonFilter(Ribbon ribbon) : ribbon_(std::make_unique<Ribbon>(std::move(ribbon))) {}
RibbonFilter::RibbonFilter(RibbonFilter&&) noexcept = default;
RibbonFilter& RibbonFilter::operator=(RibbonFilter&&) noexcept = default;
RibbonFilter::~RibbonFilter() = default;

bool RibbonFilter::MayContain(FilterKey key) const { return ribbon_->MayContain(HashOf(key)); }

std::vector<bool> RibbonFilter::MayContainBatch(FilterKeys keys) const {
  return internal::QueryEach(*ribbon_, keys);
}

uint64_t RibbonFilter::EstimatedCount() const { return ribbon_->key_count(); }
double RibbonFilter::ExpectedRate() const { return ribbon_->ExpectedRate(); }
uint64_t RibbonFilter::capacity() const { return ribbon_->key_count(); }
size_t RibbonFilter::size_bytes() const { return ribbon_->size_bytes(); }
uint64_t RibbonFilter::seed() const { return ribbon_->seed(); }
std::string RibbonFilter::Save() const { return internal::SaveFilter(*this, *ribbon_); }

}  // namespace siftdb
