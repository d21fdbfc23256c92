// What the two kinds of read hint, dead spans and merge results, have in common.

#ifndef SIFTDB_DB_VERSION_HINTS_H_
#define SIFTDB_DB_VERSION_HINTS_H_

#include <cstddef>
#include <cstdint>

#include "util/base/clock.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

// Each kind of hint is bounded by the data that it describes. Data can outgrow memory, so a family
// has this bound for each kind too.
inline constexpr size_t kMaxHintBytes = size_t{256} << 20;

// Counts the versions that a family has had since it was opened.
enum class VersionNumber : uint64_t {};

// Where a reader stands. A hint has the earliest at which it holds.
//
// A hint's `time` is the last deadline that it relies on having passed, not the time at which it
// was made, so a clock that is set back voids only those that it must. Its `version` counts because
// a compaction drops expired entries without a trace, which an older iterator may still see alive.
struct Vantage {
  Sequence sequence{};
  WallTime time{};
  VersionNumber version{};

  bool HasReached(const Vantage& other) const {
    return sequence >= other.sequence && time >= other.time && version >= other.version;
  }
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_HINTS_H_
