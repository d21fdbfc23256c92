// Reads that are slower than they need be pay for the work that would speed them up. A merge is due
// once they have lost as much time as it takes, so at worst it doubles what they cost. These are
// the rough prices of both. Any thread may ask.

#ifndef SIFTDB_DB_COMPACTION_READ_LOSS_H_
#define SIFTDB_DB_COMPACTION_READ_LOSS_H_

#include <chrono>
#include <cstdint>
#include <optional>

#include "db/compaction/tier_picker.h"
#include "db/version/column_family.h"
#include "db/version/version.h"

namespace siftdb::internal {

struct ReadLoss {
  // Since the family was opened.
  static ReadLoss Of(const ColumnFamily& family);

  std::chrono::nanoseconds dead_entries{0};
  std::chrono::nanoseconds seeks{0};    // in the runs of level 0
  std::chrono::nanoseconds lookups{0};  // in the filters of level 0

  ReadLoss operator-(const ReadLoss& earlier) const {
    return {dead_entries - earlier.dead_entries, seeks - earlier.seeks, lookups - earlier.lookups};
  }
};

std::chrono::nanoseconds TimeToRewrite(uint64_t keys, uint64_t bytes);

// The sweep of all of level 0 that such a loss has paid for, if any. At rest it comes sooner, as it
// holds up no writer and its gain lasts.
std::optional<Sweep> SweepPaidFor(const ReadLoss& loss, const Version& version, bool is_at_rest);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_READ_LOSS_H_
