#include "siftdb/filter.h"

#include "util/base/coding.h"
#include "util/base/hash.h"
#include "util/base/status.h"
#include "util/filter/library/saved_filter.h"

namespace siftdb {
namespace {

template <typename Kind>
absl::StatusOr<std::unique_ptr<Filter>> LoadAs(std::string_view bytes) {
  SIFTDB_ASSIGN_OR_RETURN(Kind filter, Kind::Load(bytes));
  return std::make_unique<Kind>(std::move(filter));
}

}  // namespace

uint64_t FilterKey::Hash(std::string_view key) { return internal::Raw(internal::HashKey(key)); }

absl::StatusOr<std::unique_ptr<Filter>> Filter::Load(std::string_view bytes) {
  const std::string_view kind = internal::ClaimedKind(bytes);
  if (kind == RibbonFilter::kKind) return LoadAs<RibbonFilter>(bytes);
  if (kind == CountingBloomFilter::kKind) return LoadAs<CountingBloomFilter>(bytes);
  if (kind == CuckooFilter::kKind) return LoadAs<CuckooFilter>(bytes);
  if (kind == ScalableBloomFilter::kKind) return LoadAs<ScalableBloomFilter>(bytes);
  // Also for no known kind: this finds out whether that is damage or a newer siftdb.
  return LoadAs<BloomFilter>(bytes);
}

}  // namespace siftdb
