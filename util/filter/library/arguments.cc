#include "util/filter/library/arguments.h"

#include "absl/strings/str_cat.h"
#include "siftdb/filter/filter.h"
#include "siftdb/limits.h"
#include "util/base/status.h"

namespace siftdb::internal {

absl::Status CheckKeyCount(uint64_t key_count) {
  if (key_count >= 1 && key_count <= Filter::kMaxKeys) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a filter is made for 1 to ", Filter::kMaxKeys, " keys, not ", key_count));
}

absl::Status CheckRate(double rate) {
  if (rate >= Filter::kMinRate && rate < 1) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("a false-positive rate is at least ",
                                                 Filter::kMinRate,
                                                 " and under 1 (0.01 is 1%), not ", rate));
}

absl::Status CheckBitsPerKey(double bits_per_key) {
  if (bits_per_key > 0 && bits_per_key <= kMaxFilterBitsPerKey) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "a filter has over 0 and at most ", kMaxFilterBitsPerKey, " bits a key, not ", bits_per_key));
}

absl::Status CheckKeyCountAndRate(uint64_t key_count, double rate) {
  SIFTDB_RETURN_IF_ERROR(CheckKeyCount(key_count));
  return CheckRate(rate);
}

absl::StatusOr<size_t> CheckFilterSize(size_t size_bytes) {
  if (size_bytes <= Filter::kMaxBytes) return size_bytes;
  return absl::InvalidArgumentError(absl::StrCat("the filter would take ", size_bytes,
                                                 " bytes, and the limit is ", Filter::kMaxBytes));
}

}  // namespace siftdb::internal
