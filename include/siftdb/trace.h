// The path that one point read took, for `ReadOptions::trace`. Plain values, which belong to the
// caller, and which the read changes in the caller's thread.

#ifndef SIFTDB_TRACE_H_
#define SIFTDB_TRACE_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "siftdb/export.h"

namespace siftdb {

// What one memtable, table or value file had to say. Later versions may add outcomes.
enum class TraceOutcome : uint8_t {
  // The read goes on after these.
  kOutOfRange,  // of the table, or of every table in the level
  kFilterSaidNo,
  kFalsePositive,  // the filter said maybe, and the key was not there
  kAbsent,         // the key was not there, and no filter was asked
  kTooNew,         // all of its entries came after the read's snapshot
  kOperands,       // merge operands, which apply to whatever is older

  // It ends with these.
  kFound,
  kDeleted,
  kRangeDeleted,
  kExpired,
  kFailed,     // the read returns the cause
  kValueRead,  // a large value, from its value file
};

// In words, such as "filter said no".
SIFTDB_EXPORT std::string_view ToString(TraceOutcome outcome);

struct TraceStep {
  std::optional<int> level = {};  // none for a memtable or a value file
  // The file's name in the database's directory. Empty for a memtable, and for a level in which
  // no table's range holds the key.
  std::string file = {};
  TraceOutcome outcome = TraceOutcome::kOutOfRange;

  uint64_t blocks_read = 0;  // data blocks, from the cache or the file
  bool cache_hit = false;
  uint64_t bytes_read = 0;  // from the file; of a large value, its whole stored size
  std::chrono::nanoseconds time{0};
};

struct ReadTrace {
  // Newest first, up to the one that settled the answer.
  std::vector<TraceStep> steps;
};

}  // namespace siftdb

#endif  // SIFTDB_TRACE_H_
