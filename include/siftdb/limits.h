// The sizes past which a call returns `InvalidArgument` and changes nothing. Later versions may
// raise a maximum or lower a minimum, never the reverse.

#ifndef SIFTDB_LIMITS_H_
#define SIFTDB_LIMITS_H_

#include <cstddef>

namespace siftdb {

inline constexpr size_t kMaxKeyBytes = size_t{64} << 10;
inline constexpr size_t kMaxValueBytes = size_t{256} << 20;
inline constexpr size_t kMaxBatchBytes = size_t{1} << 30;
// Of the keys and values that it writes, and the keys and bounds that it reads, with 96 for each.
inline constexpr size_t kMaxTransactionBytes = size_t{1} << 30;

inline constexpr size_t kMinWriteBufferBytes = size_t{64} << 10;
inline constexpr size_t kMinLargeValueBytes = 64;
inline constexpr size_t kMinMemoryBudgetBytes = size_t{4} << 20;
inline constexpr size_t kMaxFamilyNameBytes = 255;
inline constexpr size_t kMaxIngestFiles = 256;  // each is open until the call ends

inline constexpr double kMaxFilterBitsPerKey = 64;
inline constexpr double kMinFalsePositiveRate = 1e-9;

}  // namespace siftdb

#endif  // SIFTDB_LIMITS_H_
