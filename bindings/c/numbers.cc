// The C calls cast these enumerations, so each number must be the same in both languages.

#include <initializer_list>

#include "siftdb/c.h"
#include "siftdb/db.h"

namespace siftdb::c {
namespace {

// Whether the values have the numbers 0, 1, 2 and so on, as their twins in C do up to `last`.
constexpr bool CountUpTo(int last, auto... values) {
  int next = 0;
  for (const int number : {static_cast<int>(values)...}) {
    if (number != next++) return false;
  }
  return next == last + 1;
}

static_assert(CountUpTo(SIFTDB_COMPRESSION_ZSTD, Compression::kNone, Compression::kSnappy,
                        Compression::kZstd));
static_assert(CountUpTo(SIFTDB_TABLES_AUTO, FilterKind::kBloom, FilterKind::kRibbon,
                        FilterKind::kRibbonInLastLevel, FilterKind::kAuto));
static_assert(CountUpTo(SIFTDB_MUTATION_MERGE, Mutation::Kind::kPut, Mutation::Kind::kDelete,
                        Mutation::Kind::kDeleteRange, Mutation::Kind::kMerge));
static_assert(CountUpTo(SIFTDB_FEED_UNLOGGED, FeedEvent::Kind::kBatch,
                        FeedEvent::Kind::kCreateFamily, FeedEvent::Kind::kDropFamily,
                        FeedEvent::Kind::kIngest, FeedEvent::Kind::kUnlogged));
static_assert(CountUpTo(SIFTDB_EVENT_BACKGROUND_ERROR, Event::Kind::kFlush,
                        Event::Kind::kCompaction, Event::Kind::kStall,
                        Event::Kind::kBackgroundError));
static_assert(CountUpTo(SIFTDB_STALL_INGEST, StallCause::kNone, StallCause::kLevel0Slowdown,
                        StallCause::kLevel0Full, StallCause::kFlush, StallCause::kIngest));
static_assert(CountUpTo(SIFTDB_TRACE_VALUE_READ, TraceOutcome::kOutOfRange,
                        TraceOutcome::kFilterSaidNo, TraceOutcome::kFalsePositive,
                        TraceOutcome::kAbsent, TraceOutcome::kTooNew, TraceOutcome::kOperands,
                        TraceOutcome::kFound, TraceOutcome::kDeleted, TraceOutcome::kRangeDeleted,
                        TraceOutcome::kExpired, TraceOutcome::kFailed, TraceOutcome::kValueRead));

}  // namespace
}  // namespace siftdb::c
