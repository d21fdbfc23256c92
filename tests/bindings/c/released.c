// The calls and numbers of version 1.0, which compiled programs rely on. This file stops compiling
// if a header changes one.

#include "siftdb/c.h"

#define KEEPS(name, number) extern const char numbers_are_kept[(name) == (number) ? 1 : -1]

KEEPS(SIFTDB_OK, 0);
KEEPS(SIFTDB_INVALID_ARGUMENT, 3);
KEEPS(SIFTDB_ALREADY_EXISTS, 6);
KEEPS(SIFTDB_PERMISSION_DENIED, 7);
KEEPS(SIFTDB_RESOURCE_EXHAUSTED, 8);
KEEPS(SIFTDB_FAILED_PRECONDITION, 9);
KEEPS(SIFTDB_ABORTED, 10);
KEEPS(SIFTDB_UNIMPLEMENTED, 12);
KEEPS(SIFTDB_INTERNAL, 13);
KEEPS(SIFTDB_UNAVAILABLE, 14);
KEEPS(SIFTDB_DATA_LOSS, 15);
KEEPS(SIFTDB_COMPRESSION_NONE, 0);
KEEPS(SIFTDB_COMPRESSION_SNAPPY, 1);
KEEPS(SIFTDB_COMPRESSION_ZSTD, 2);
KEEPS(SIFTDB_TABLES_BLOOM, 0);
KEEPS(SIFTDB_TABLES_RIBBON, 1);
KEEPS(SIFTDB_TABLES_RIBBON_IN_LAST_LEVEL, 2);
KEEPS(SIFTDB_FILTER_BLOOM, 0);
KEEPS(SIFTDB_FILTER_COUNTING, 1);
KEEPS(SIFTDB_FILTER_CUCKOO, 2);
KEEPS(SIFTDB_FILTER_SCALABLE, 3);
KEEPS(SIFTDB_FILTER_RIBBON, 4);

const char* siftdb_version(void);
void siftdb_free(char*);
siftdb_code siftdb_error_code(const siftdb_error*);
const char* siftdb_error_message(const siftdb_error*);
void siftdb_error_free(siftdb_error*);
siftdb_error* siftdb_options_new(siftdb_options**);
void siftdb_options_free(siftdb_options*);
void siftdb_options_set_create_if_missing(siftdb_options*, bool);
void siftdb_options_set_error_if_exists(siftdb_options*, bool);
void siftdb_options_set_read_only(siftdb_options*, bool);
void siftdb_options_set_write_buffer_size(siftdb_options*, size_t);
void siftdb_options_set_block_cache_size(siftdb_options*, size_t);
void siftdb_options_set_filter_bits_per_key(siftdb_options*, double);
void siftdb_options_set_filter_kind(siftdb_options*, siftdb_table_filter);
void siftdb_options_set_prefix_length(siftdb_options*, size_t);
void siftdb_options_set_compression(siftdb_options*, siftdb_compression);
void siftdb_options_set_time_to_live(siftdb_options*, int64_t);
void siftdb_options_set_max_open_files(siftdb_options*, int);
void siftdb_options_set_map_log(siftdb_options*, bool);
void siftdb_options_set_direct_reads(siftdb_options*, bool);
siftdb_error* siftdb_write_options_new(siftdb_write_options**);
void siftdb_write_options_free(siftdb_write_options*);
void siftdb_write_options_set_sync(siftdb_write_options*, bool);
void siftdb_write_options_set_skip_log(siftdb_write_options*, bool);
void siftdb_write_options_set_time_to_live(siftdb_write_options*, int64_t);
siftdb_error* siftdb_read_options_new(siftdb_read_options**);
void siftdb_read_options_free(siftdb_read_options*);
void siftdb_read_options_set_snapshot(siftdb_read_options*, const siftdb_snapshot*);
void siftdb_read_options_set_fill_cache(siftdb_read_options*, bool);
void siftdb_read_options_set_use_filters(siftdb_read_options*, bool);
siftdb_error* siftdb_read_options_set_lower_bound(siftdb_read_options*, const char*, size_t);
siftdb_error* siftdb_read_options_set_upper_bound(siftdb_read_options*, const char*, size_t);
siftdb_error* siftdb_read_options_set_prefix(siftdb_read_options*, const char*, size_t);
siftdb_error* siftdb_open(const char*, const siftdb_options*, siftdb_db**);
siftdb_error* siftdb_close(siftdb_db*);
siftdb_error* siftdb_destroy(const char*);
siftdb_error* siftdb_put(siftdb_db*, const siftdb_write_options*, const char*, size_t, const char*,
                         size_t);
siftdb_error* siftdb_put_if_absent(siftdb_db*, const siftdb_write_options*, const char*, size_t,
                                   const char*, size_t, bool*);
siftdb_error* siftdb_delete(siftdb_db*, const siftdb_write_options*, const char*, size_t);
siftdb_error* siftdb_delete_range(siftdb_db*, const siftdb_write_options*, const char*, size_t,
                                  const char*, size_t);
siftdb_error* siftdb_write(siftdb_db*, const siftdb_write_options*, const siftdb_batch*);
siftdb_error* siftdb_get(siftdb_db*, const siftdb_read_options*, const char*, size_t, char**,
                         size_t*);
siftdb_error* siftdb_contains(siftdb_db*, const siftdb_read_options*, const char*, size_t, bool*);
siftdb_error* siftdb_multi_get(siftdb_db*, const siftdb_read_options*, size_t, const char* const*,
                               const size_t*, char**, size_t*);
bool siftdb_may_contain(const siftdb_db*, const char*, size_t);
siftdb_error* siftdb_sync_log(siftdb_db*);
siftdb_error* siftdb_flush(siftdb_db*);
siftdb_error* siftdb_compact(siftdb_db*);
siftdb_error* siftdb_wait_for_compactions(siftdb_db*);
siftdb_error* siftdb_checkpoint(siftdb_db*, const char*);
siftdb_error* siftdb_refresh(siftdb_db*);
siftdb_error* siftdb_resume(siftdb_db*);
siftdb_error* siftdb_stats(const siftdb_db*, char**);
siftdb_error* siftdb_batch_new(siftdb_batch**);
void siftdb_batch_free(siftdb_batch*);
siftdb_error* siftdb_batch_put(siftdb_batch*, const char*, size_t, const char*, size_t);
siftdb_error* siftdb_batch_delete(siftdb_batch*, const char*, size_t);
siftdb_error* siftdb_batch_delete_range(siftdb_batch*, const char*, size_t, const char*, size_t);
void siftdb_batch_clear(siftdb_batch*);
size_t siftdb_batch_count(const siftdb_batch*);
siftdb_error* siftdb_snapshot_new(siftdb_db*, siftdb_snapshot**);
void siftdb_snapshot_free(siftdb_snapshot*);
siftdb_error* siftdb_iterator_new(siftdb_db*, const siftdb_read_options*, siftdb_iterator**);
void siftdb_iterator_free(siftdb_iterator*);
bool siftdb_iterator_seek(siftdb_iterator*, const char*, size_t);
bool siftdb_iterator_seek_for_prev(siftdb_iterator*, const char*, size_t);
bool siftdb_iterator_seek_to_first(siftdb_iterator*);
bool siftdb_iterator_seek_to_last(siftdb_iterator*);
bool siftdb_iterator_next(siftdb_iterator*);
bool siftdb_iterator_prev(siftdb_iterator*);
const char* siftdb_iterator_key(const siftdb_iterator*, size_t*);
const char* siftdb_iterator_value(const siftdb_iterator*, size_t*);
siftdb_error* siftdb_iterator_error(const siftdb_iterator*);
siftdb_error* siftdb_filter_new(siftdb_filter_kind, uint64_t, double, uint64_t, siftdb_filter**);
siftdb_error* siftdb_filter_build_ribbon(size_t, const char* const*, const size_t*, double,
                                         uint64_t, siftdb_filter**);
siftdb_error* siftdb_filter_load(const char*, size_t, siftdb_filter**);
siftdb_error* siftdb_filter_save(const siftdb_filter*, char**, size_t*);
void siftdb_filter_free(siftdb_filter*);
siftdb_error* siftdb_filter_add(siftdb_filter*, const char*, size_t, bool*);
siftdb_error* siftdb_filter_remove(siftdb_filter*, const char*, size_t, bool*);
siftdb_error* siftdb_filter_merge(siftdb_filter*, const siftdb_filter*);
siftdb_error* siftdb_filter_clear(siftdb_filter*);
bool siftdb_filter_may_contain(const siftdb_filter*, const char*, size_t);
siftdb_error* siftdb_filter_may_contain_batch(const siftdb_filter*, size_t, const char* const*,
                                              const size_t*, bool*);
siftdb_filter_kind siftdb_filter_get_kind(const siftdb_filter*);
uint64_t siftdb_filter_capacity(const siftdb_filter*);
size_t siftdb_filter_size_bytes(const siftdb_filter*);
siftdb_error* siftdb_filter_estimate(const siftdb_filter*, uint64_t*, double*);
