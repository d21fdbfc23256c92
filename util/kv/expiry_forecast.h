// When enough of a memtable or a table will have expired to make rewriting it worthwhile.
//
// It keeps one deadline for every so many expiring bytes, and halves the list as it fills, so it
// stays small however many entries it is shown. For one thread at a time.

#ifndef SIFTDB_UTIL_KV_EXPIRY_FORECAST_H_
#define SIFTDB_UTIL_KV_EXPIRY_FORECAST_H_

#include <cstdint>
#include <vector>

#include "util/base/clock.h"

namespace siftdb::internal {

class ExpiryForecast {
 public:
  void Add(WallTime deadline, uint64_t size_bytes);

  // When a quarter of `total_bytes` is gone or, failing that, all that ever will be, if that is not
  // a trifle. Otherwise `kNever`.
  WallTime StaleAt(uint64_t total_bytes) const;

 private:
  std::vector<WallTime> samples_;
  uint64_t bytes_per_sample_ = 1;
  uint64_t expiring_bytes_ = 0;
  WallTime latest_{};
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_KV_EXPIRY_FORECAST_H_
