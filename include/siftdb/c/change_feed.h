// Part of <siftdb/c.h>: the feed of <siftdb/change_feed.h>, for one thread at a time.

#ifndef SIFTDB_C_CHANGE_FEED_H_
#define SIFTDB_C_CHANGE_FEED_H_

#include "siftdb/c/base.h"
#include "siftdb/c/batch.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

typedef int32_t siftdb_feed_event_kind;
enum {
  SIFTDB_FEED_BATCH,
  SIFTDB_FEED_CREATE_FAMILY,
  SIFTDB_FEED_DROP_FAMILY,
  // The feed has no contents for these two, so a copy of the database must be made anew.
  SIFTDB_FEED_INGEST,
  SIFTDB_FEED_UNLOGGED
};

typedef struct siftdb_feed_event {
  siftdb_feed_event_kind kind;
  uint64_t sequence;   // a feed from here goes on with the next event
  const char* family;  // that was created, dropped or ingested into; no NUL follows it
  size_t family_size;
  const siftdb_mutation* mutations;  // of a batch
  size_t mutation_count;
} siftdb_feed_event;

SIFTDB_EXPORT uint64_t siftdb_last_sequence(const siftdb_db* db);
SIFTDB_EXPORT siftdb_error* siftdb_oldest_sequence(const siftdb_db* db, uint64_t* sequence);

// The commits of all families after `since`. With `sync` it tells of none that a power loss could
// take back.
SIFTDB_EXPORT siftdb_error* siftdb_feed_new(siftdb_db* db, uint64_t since, bool sync,
                                            siftdb_feed** feed);
SIFTDB_EXPORT void siftdb_feed_free(siftdb_feed* feed);
// `*event` is NULL if no commit comes in time. It is the feed's, and good until its next call.
SIFTDB_EXPORT siftdb_error* siftdb_feed_next(siftdb_feed* feed, int64_t wait_ms,
                                             const siftdb_feed_event** event);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // SIFTDB_C_CHANGE_FEED_H_
