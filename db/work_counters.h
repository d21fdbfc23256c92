// What the write path and the background jobs count for `Stats`, and tell the user's callback.

#ifndef SIFTDB_DB_WORK_COUNTERS_H_
#define SIFTDB_DB_WORK_COUNTERS_H_

#include <chrono>
#include <functional>

#include "siftdb/event.h"
#include "util/sync/counters.h"

namespace siftdb::internal {

enum class LogEvent { kByte, kSync, kCount };

using LogCounters = Counters<LogEvent>;

// For each family.
enum class WorkEvent { kFlush, kFlushByte, kCompaction, kCompactionByte, kStallNanosecond, kCount };

using WorkCounters = Counters<WorkEvent>;

// Never null.
using EventSink = std::function<void(const Event&)>;

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WORK_COUNTERS_H_
