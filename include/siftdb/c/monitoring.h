// Part of <siftdb/c.h>: what <siftdb/stats.h>, <siftdb/event.h> and <siftdb/trace.h> tell of a
// database. Later versions may add numbers to each enumeration.

#ifndef SIFTDB_C_MONITORING_H_
#define SIFTDB_C_MONITORING_H_

#include "siftdb/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

// ---- Stats: of all families with the handle from `siftdb_open`, and otherwise of one.

// In Prometheus's text format.
SIFTDB_EXPORT siftdb_error* siftdb_stats(const siftdb_db* db, char** text);
// One such page for `count` handles, each with its name as the label `database`.
SIFTDB_EXPORT siftdb_error* siftdb_stats_of_many(size_t count, siftdb_db* const* dbs,
                                                 const char* const* names, char** text);
// Why writes are being refused, or NULL.
SIFTDB_EXPORT siftdb_error* siftdb_write_error(const siftdb_db* db);

// ---- Events.

typedef int32_t siftdb_event_kind;
enum {
  SIFTDB_EVENT_FLUSH,
  SIFTDB_EVENT_COMPACTION,
  SIFTDB_EVENT_STALL,
  SIFTDB_EVENT_BACKGROUND_ERROR
};

typedef int32_t siftdb_stall_cause;
enum {
  SIFTDB_STALL_NONE,
  SIFTDB_STALL_LEVEL0_SLOWDOWN,
  SIFTDB_STALL_LEVEL0_FULL,
  SIFTDB_STALL_FLUSH,
  SIFTDB_STALL_INGEST
};

typedef struct siftdb_event {
  siftdb_event_kind kind;
  const char* family;  // followed by a NUL; empty for an error that is not one family's
  size_t family_size;
  int64_t duration_ns;
  uint64_t bytes_written;
  const siftdb_error* error;  // or NULL; it stays the library's
  siftdb_stall_cause stall_cause;
  uint64_t compaction_debt_bytes;
} siftdb_event;

// `listener` may be NULL. It runs in any thread, several at once, until the database is closed, and
// `context` must last as long. It may read the database, but make no other call on it.
SIFTDB_EXPORT siftdb_error* siftdb_options_set_on_event(siftdb_options* options,
                                                        void (*listener)(void* context,
                                                                         const siftdb_event* event),
                                                        void* context);

// ---- The path of one read, for `siftdb_read_options_set_trace`.

typedef int32_t siftdb_trace_outcome;
enum {
  // The read goes on after these.
  SIFTDB_TRACE_OUT_OF_RANGE,
  SIFTDB_TRACE_FILTER_SAID_NO,
  SIFTDB_TRACE_FALSE_POSITIVE,
  SIFTDB_TRACE_ABSENT,
  SIFTDB_TRACE_TOO_NEW,
  SIFTDB_TRACE_OPERANDS,
  // It ends with these.
  SIFTDB_TRACE_FOUND,
  SIFTDB_TRACE_DELETED,
  SIFTDB_TRACE_RANGE_DELETED,
  SIFTDB_TRACE_EXPIRED,
  SIFTDB_TRACE_FAILED,
  SIFTDB_TRACE_VALUE_READ
};

typedef struct siftdb_trace_step {
  int32_t level;     // -1 for a memtable or a value file
  const char* file;  // empty for a memtable
  siftdb_trace_outcome outcome;
  const char* outcome_words;  // such as "filter said no"
  uint64_t blocks_read;
  bool cache_hit;
  uint64_t bytes_read;
  int64_t time_ns;
} siftdb_trace_step;

SIFTDB_EXPORT siftdb_error* siftdb_trace_new(siftdb_trace** trace);
SIFTDB_EXPORT void siftdb_trace_free(siftdb_trace* trace);
// The steps of the last read that was given it, newest data first.
SIFTDB_EXPORT siftdb_error* siftdb_trace_for_each(const siftdb_trace* trace,
                                                  void (*visit)(void* context,
                                                                const siftdb_trace_step* step),
                                                  void* context);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // SIFTDB_C_MONITORING_H_
