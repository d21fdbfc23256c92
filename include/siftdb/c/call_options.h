// Part of <siftdb/c.h>: the options of <siftdb/options.h> for one write or read. Threads may share
// options that none of them is changing, and that name no sequence number or trace to fill.

#ifndef SIFTDB_C_CALL_OPTIONS_H_
#define SIFTDB_C_CALL_OPTIONS_H_

#include "siftdb/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

SIFTDB_EXPORT siftdb_error* siftdb_write_options_new(siftdb_write_options** options);
SIFTDB_EXPORT void siftdb_write_options_free(siftdb_write_options* options);
SIFTDB_EXPORT void siftdb_write_options_set_sync(siftdb_write_options* options, bool on);
SIFTDB_EXPORT void siftdb_write_options_set_skip_log(siftdb_write_options* options, bool on);
// `INT64_MAX` is for ever.
SIFTDB_EXPORT void siftdb_write_options_set_time_to_live(siftdb_write_options* options,
                                                         int64_t milliseconds);
// In milliseconds since 1970. It replaces a time to live, as that replaces it.
SIFTDB_EXPORT void siftdb_write_options_set_deadline(siftdb_write_options* options,
                                                     int64_t unix_ms);
// A write that commits anything stores the commit's number there. NULL is nowhere.
SIFTDB_EXPORT void siftdb_write_options_set_sequence(siftdb_write_options* options,
                                                     uint64_t* sequence);

SIFTDB_EXPORT siftdb_error* siftdb_read_options_new(siftdb_read_options** options);
SIFTDB_EXPORT void siftdb_read_options_free(siftdb_read_options* options);
// The options share the snapshot until they are freed or given another. NULL reads the present.
SIFTDB_EXPORT void siftdb_read_options_set_snapshot(siftdb_read_options* options,
                                                    const siftdb_snapshot* snapshot);
SIFTDB_EXPORT void siftdb_read_options_set_fill_cache(siftdb_read_options* options, bool on);
SIFTDB_EXPORT void siftdb_read_options_set_use_filters(siftdb_read_options* options, bool on);
// The options share the trace likewise. NULL records none.
SIFTDB_EXPORT void siftdb_read_options_set_trace(siftdb_read_options* options, siftdb_trace* trace);
// These three narrow iterators. The lower bound is inclusive, and the upper exclusive. NULL is no
// bound.
SIFTDB_EXPORT siftdb_error* siftdb_read_options_set_lower_bound(siftdb_read_options* options,
                                                                const char* key, size_t key_size);
SIFTDB_EXPORT siftdb_error* siftdb_read_options_set_upper_bound(siftdb_read_options* options,
                                                                const char* key, size_t key_size);
SIFTDB_EXPORT siftdb_error* siftdb_read_options_set_prefix(siftdb_read_options* options,
                                                           const char* key, size_t key_size);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // SIFTDB_C_CALL_OPTIONS_H_
