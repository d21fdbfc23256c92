#include "siftdb/filter/cuckoo_filter.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "util/base/status.h"
#include "util/filter/cuckoo.h"
#include "util/filter/library/arguments.h"
#include "util/filter/library/batch.h"
#include "util/filter/library/saved_filter.h"

namespace siftdb {

using internal::Cuckoo;
using internal::HashOf;

absl::StatusOr<size_t> CuckooFilter::BytesFor(uint64_t capacity, double rate) {
  SIFTDB_RETURN_IF_ERROR(internal::CheckKeyCountAndRate(capacity, rate));
  return internal::CheckFilterSize(internal::CuckooShape::For(capacity, rate).size_bytes());
}

absl::StatusOr<CuckooFilter> CuckooFilter::Create(uint64_t capacity, double rate, uint64_t seed) {
  SIFTDB_RETURN_IF_ERROR(BytesFor(capacity, rate).status());
  return CuckooFilter(Cuckoo(internal::CuckooShape::For(capacity, rate), seed), capacity);
}

absl::StatusOr<CuckooFilter> CuckooFilter::Load(std::string_view bytes) {
  SIFTDB_ASSIGN_OR_RETURN(auto reader, internal::OpenSavedFilter(bytes, kKind));
  const auto capacity = reader.Fixed<uint64_t>();
  SIFTDB_ASSIGN_OR_RETURN(auto cuckoo, internal::ReadStructure<Cuckoo>(reader));
  return CuckooFilter(std::move(cuckoo), capacity);
}

CuckooFilter::CuckooFilter(Cuckoo cuckoo, uint64_t capacity)
    : cuckoo_(std::make_unique<Cuckoo>(std::move(cuckoo))), capacity_(capacity) {}
CuckooFilter::CuckooFilter(CuckooFilter&&) noexcept = default;
CuckooFilter& CuckooFilter::operator=(CuckooFilter&&) noexcept = default;
CuckooFilter::~CuckooFilter() = default;

absl::Status CuckooFilter::Add(FilterKey key) {
  if (cuckoo_->Add(HashOf(key))) return absl::OkStatus();
  if (constexpr int kMaxCopies = 2 * internal::CuckooShape::kBucketSlots;
      Count(key) == kMaxCopies) {
    return absl::ResourceExhaustedError(
        absl::StrCat("a cuckoo filter holds at most ", kMaxCopies, " copies of a key"));
  }
  return absl::ResourceExhaustedError(absl::StrCat("the cuckoo filter is full: it holds ",
                                                   cuckoo_->used_slots(), " keys and was made for ",
                                                   capacity_));
}

absl::StatusOr<bool> CuckooFilter::AddIfAbsent(FilterKey key) {
  if (MayContain(key)) return false;
  SIFTDB_RETURN_IF_ERROR(Add(key));
  return true;
}

bool CuckooFilter::Remove(FilterKey key) { return cuckoo_->Remove(HashOf(key)); }
int CuckooFilter::Count(FilterKey key) const { return cuckoo_->Count(HashOf(key)); }

double CuckooFilter::load_factor() const {
  return static_cast<double>(cuckoo_->used_slots()) /
         static_cast<double>(cuckoo_->shape().slot_count());
}

void CuckooFilter::Clear() { cuckoo_->Clear(); }

bool CuckooFilter::MayContain(FilterKey key) const { return cuckoo_->MayContain(HashOf(key)); }

std::vector<bool> CuckooFilter::MayContainBatch(FilterKeys keys) const {
  return internal::QueryEach(*cuckoo_, keys);
}

uint64_t CuckooFilter::EstimatedCount() const { return cuckoo_->used_slots(); }
double CuckooFilter::ExpectedRate() const { return cuckoo_->ExpectedRate(); }
uint64_t CuckooFilter::capacity() const { return capacity_; }
size_t CuckooFilter::size_bytes() const { return cuckoo_->shape().size_bytes(); }
uint64_t CuckooFilter::seed() const { return cuckoo_->seed(); }
std::string CuckooFilter::Save() const { return internal::SaveFilter(*this, *cuckoo_, capacity_); }

}  // namespace siftdb
