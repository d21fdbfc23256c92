// Checks of what a caller asks of a filter. Each failure is `InvalidArgument`, and names the limit.

#ifndef SIFTDB_UTIL_FILTER_LIBRARY_ARGUMENTS_H_
#define SIFTDB_UTIL_FILTER_LIBRARY_ARGUMENTS_H_

#include <cstdint>

#include "absl/status/statusor.h"

namespace siftdb::internal {

absl::Status CheckKeyCount(uint64_t key_count);
absl::Status CheckRate(double rate);
absl::Status CheckBitsPerKey(double bits_per_key);
absl::Status CheckKeyCountAndRate(uint64_t key_count, double rate);

// Returns `size_bytes` if a filter may be that large.
absl::StatusOr<size_t> CheckFilterSize(size_t size_bytes);

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_LIBRARY_ARGUMENTS_H_
