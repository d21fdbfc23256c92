// What the write path and the background jobs count for `Stats`.

#ifndef SIFTDB_DB_WORK_COUNTERS_H_
#define SIFTDB_DB_WORK_COUNTERS_H_

#include "util/counters.h"

namespace siftdb::internal {

enum class WorkEvent {
  kLogByte,
  kLogSync,
  kFlush,
  kFlushByte,
  kCompaction,
  kCompactionByte,
  kStallNanosecond,
  kCount,
};

using WorkCounters = Counters<WorkEvent>;

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WORK_COUNTERS_H_
