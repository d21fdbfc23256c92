// siftdb for C99, and for other languages through their foreign-function interfaces. Each call does
// what its namesake in <siftdb/db.h> or <siftdb/filter.h> does, and is as safe between threads.
//
// Errors. A call that can fail returns a `siftdb_error*`: NULL for success, or else an error for
// the caller to free. Its results are then NULL, 0 or false. No exception leaves any call.
//
// Ownership. A handle is the caller's until it goes to its `_free` call, or to `siftdb_close`,
// which must be the last use of it in any thread. Those calls accept NULL. Handles may be freed in
// any order. Bytes that come back through a `char**` are the caller's, for `siftdb_free`, and are
// followed by a NUL that their size does not count. Bytes that are passed in are never kept.
//
// NULL. It means the defaults in place of options, and no bytes beside a size of 0. Anywhere else,
// unless a comment allows it, a call that can fail refuses it and others must not be given it.

#ifndef SIFTDB_C_H_
#define SIFTDB_C_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "siftdb/export.h"
#include "siftdb/version.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

typedef struct siftdb_batch siftdb_batch;
typedef struct siftdb_db siftdb_db;
typedef struct siftdb_error siftdb_error;
typedef struct siftdb_filter siftdb_filter;
typedef struct siftdb_iterator siftdb_iterator;
typedef struct siftdb_options siftdb_options;
typedef struct siftdb_read_options siftdb_read_options;
typedef struct siftdb_snapshot siftdb_snapshot;
typedef struct siftdb_write_options siftdb_write_options;

// As in <siftdb/db.h>, with Abseil's numbers. An absent key is no error.
typedef int32_t siftdb_code;
enum {
  SIFTDB_OK = 0,
  SIFTDB_INVALID_ARGUMENT = 3,
  SIFTDB_ALREADY_EXISTS = 6,
  SIFTDB_PERMISSION_DENIED = 7,
  SIFTDB_RESOURCE_EXHAUSTED = 8,  // also for lack of memory
  SIFTDB_FAILED_PRECONDITION = 9,
  SIFTDB_ABORTED = 10,
  SIFTDB_UNIMPLEMENTED = 12,
  SIFTDB_INTERNAL = 13,
  SIFTDB_UNAVAILABLE = 14,
  SIFTDB_DATA_LOSS = 15
};

typedef int32_t siftdb_compression;
enum { SIFTDB_COMPRESSION_NONE, SIFTDB_COMPRESSION_SNAPPY, SIFTDB_COMPRESSION_ZSTD };

// Of a database's tables.
typedef int32_t siftdb_table_filter;
enum {
  SIFTDB_TABLES_BLOOM,
  SIFTDB_TABLES_RIBBON,
  SIFTDB_TABLES_RIBBON_IN_LAST_LEVEL,
  SIFTDB_TABLES_AUTO
};

// Of a `siftdb_filter`.
typedef int32_t siftdb_filter_kind;
enum {
  SIFTDB_FILTER_BLOOM,
  SIFTDB_FILTER_COUNTING,
  SIFTDB_FILTER_CUCKOO,
  SIFTDB_FILTER_SCALABLE,
  SIFTDB_FILTER_RIBBON
};

// NOLINTEND(modernize-use-using)

// The `SIFTDB_VERSION` of the library that is running.
SIFTDB_EXPORT const char* siftdb_version(void);

SIFTDB_EXPORT void siftdb_free(char* bytes);

// ---- Errors. For NULL, the code is `SIFTDB_OK` and the message is empty.

SIFTDB_EXPORT siftdb_code siftdb_error_code(const siftdb_error* error);
// Good until the error is freed.
SIFTDB_EXPORT const char* siftdb_error_message(const siftdb_error* error);
SIFTDB_EXPORT void siftdb_error_free(siftdb_error* error);

// ---- Options, as in <siftdb/options.h>. The call that uses them checks them. Threads may share
// options that none of them is changing.

SIFTDB_EXPORT siftdb_error* siftdb_options_new(siftdb_options** options);
SIFTDB_EXPORT void siftdb_options_free(siftdb_options* options);
SIFTDB_EXPORT void siftdb_options_set_create_if_missing(siftdb_options* options, bool on);
SIFTDB_EXPORT void siftdb_options_set_error_if_exists(siftdb_options* options, bool on);
SIFTDB_EXPORT void siftdb_options_set_read_only(siftdb_options* options, bool on);
SIFTDB_EXPORT void siftdb_options_set_write_buffer_size(siftdb_options* options, size_t bytes);
SIFTDB_EXPORT void siftdb_options_set_block_cache_size(siftdb_options* options, size_t bytes);
SIFTDB_EXPORT void siftdb_options_set_filter_bits_per_key(siftdb_options* options, double bits);
SIFTDB_EXPORT void siftdb_options_set_filter_kind(siftdb_options* options,
                                                  siftdb_table_filter kind);
SIFTDB_EXPORT void siftdb_options_set_prefix_length(siftdb_options* options, size_t bytes);
SIFTDB_EXPORT void siftdb_options_set_compression(siftdb_options* options,
                                                  siftdb_compression compression);
SIFTDB_EXPORT void siftdb_options_set_time_to_live(siftdb_options* options, int64_t milliseconds);
SIFTDB_EXPORT void siftdb_options_set_max_open_files(siftdb_options* options, int count);
SIFTDB_EXPORT void siftdb_options_set_map_log(siftdb_options* options, bool on);
SIFTDB_EXPORT void siftdb_options_set_direct_reads(siftdb_options* options, bool on);

SIFTDB_EXPORT siftdb_error* siftdb_write_options_new(siftdb_write_options** options);
SIFTDB_EXPORT void siftdb_write_options_free(siftdb_write_options* options);
SIFTDB_EXPORT void siftdb_write_options_set_sync(siftdb_write_options* options, bool on);
SIFTDB_EXPORT void siftdb_write_options_set_skip_log(siftdb_write_options* options, bool on);
// `INT64_MAX` is for ever.
SIFTDB_EXPORT void siftdb_write_options_set_time_to_live(siftdb_write_options* options,
                                                         int64_t milliseconds);

SIFTDB_EXPORT siftdb_error* siftdb_read_options_new(siftdb_read_options** options);
SIFTDB_EXPORT void siftdb_read_options_free(siftdb_read_options* options);
// The options share the snapshot until they are freed or given another. NULL reads the present.
SIFTDB_EXPORT void siftdb_read_options_set_snapshot(siftdb_read_options* options,
                                                    const siftdb_snapshot* snapshot);
SIFTDB_EXPORT void siftdb_read_options_set_fill_cache(siftdb_read_options* options, bool on);
SIFTDB_EXPORT void siftdb_read_options_set_use_filters(siftdb_read_options* options, bool on);
// These three narrow iterators. The lower bound is inclusive, and the upper exclusive.
SIFTDB_EXPORT siftdb_error* siftdb_read_options_set_lower_bound(siftdb_read_options* options,
                                                                const char* key, size_t key_size);
SIFTDB_EXPORT siftdb_error* siftdb_read_options_set_upper_bound(siftdb_read_options* options,
                                                                const char* key, size_t key_size);
SIFTDB_EXPORT siftdb_error* siftdb_read_options_set_prefix(siftdb_read_options* options,
                                                           const char* key, size_t key_size);

// ---- The store: its default column family.

SIFTDB_EXPORT siftdb_error* siftdb_open(const char* path, const siftdb_options* options,
                                        siftdb_db** db);
// Frees `db`, even if it fails.
SIFTDB_EXPORT siftdb_error* siftdb_close(siftdb_db* db);
SIFTDB_EXPORT siftdb_error* siftdb_destroy(const char* path);

SIFTDB_EXPORT siftdb_error* siftdb_put(siftdb_db* db, const siftdb_write_options* options,
                                       const char* key, size_t key_size, const char* value,
                                       size_t value_size);
SIFTDB_EXPORT siftdb_error* siftdb_put_if_absent(siftdb_db* db, const siftdb_write_options* options,
                                                 const char* key, size_t key_size,
                                                 const char* value, size_t value_size, bool* wrote);
SIFTDB_EXPORT siftdb_error* siftdb_delete(siftdb_db* db, const siftdb_write_options* options,
                                          const char* key, size_t key_size);
SIFTDB_EXPORT siftdb_error* siftdb_delete_range(siftdb_db* db, const siftdb_write_options* options,
                                                const char* lower_bound, size_t lower_size,
                                                const char* upper_bound, size_t upper_size);
SIFTDB_EXPORT siftdb_error* siftdb_write(siftdb_db* db, const siftdb_write_options* options,
                                         const siftdb_batch* batch);

// `*value` is NULL if the key is absent, and never for an empty value.
SIFTDB_EXPORT siftdb_error* siftdb_get(siftdb_db* db, const siftdb_read_options* options,
                                       const char* key, size_t key_size, char** value,
                                       size_t* value_size);
SIFTDB_EXPORT siftdb_error* siftdb_contains(siftdb_db* db, const siftdb_read_options* options,
                                            const char* key, size_t key_size, bool* present);
// `siftdb_get` for each of `count` keys, as of one moment. All four arrays have `count` elements.
SIFTDB_EXPORT siftdb_error* siftdb_multi_get(siftdb_db* db, const siftdb_read_options* options,
                                             size_t count, const char* const* keys,
                                             const size_t* key_sizes, char** values,
                                             size_t* value_sizes);
// From memory alone. False means certainly absent.
SIFTDB_EXPORT bool siftdb_may_contain(const siftdb_db* db, const char* key, size_t key_size);

SIFTDB_EXPORT siftdb_error* siftdb_sync_log(siftdb_db* db);
SIFTDB_EXPORT siftdb_error* siftdb_flush(siftdb_db* db);
SIFTDB_EXPORT siftdb_error* siftdb_compact(siftdb_db* db);
SIFTDB_EXPORT siftdb_error* siftdb_wait_for_compactions(siftdb_db* db);
SIFTDB_EXPORT siftdb_error* siftdb_checkpoint(siftdb_db* db, const char* path);
SIFTDB_EXPORT siftdb_error* siftdb_refresh(siftdb_db* db);
SIFTDB_EXPORT siftdb_error* siftdb_resume(siftdb_db* db);
// In Prometheus's text format.
SIFTDB_EXPORT siftdb_error* siftdb_stats(const siftdb_db* db, char** text);

// ---- Batches. A change that is over a limit makes `siftdb_write` refuse the whole batch.

SIFTDB_EXPORT siftdb_error* siftdb_batch_new(siftdb_batch** batch);
SIFTDB_EXPORT void siftdb_batch_free(siftdb_batch* batch);
SIFTDB_EXPORT siftdb_error* siftdb_batch_put(siftdb_batch* batch, const char* key, size_t key_size,
                                             const char* value, size_t value_size);
SIFTDB_EXPORT siftdb_error* siftdb_batch_delete(siftdb_batch* batch, const char* key,
                                                size_t key_size);
SIFTDB_EXPORT siftdb_error* siftdb_batch_delete_range(siftdb_batch* batch, const char* lower_bound,
                                                      size_t lower_size, const char* upper_bound,
                                                      size_t upper_size);
SIFTDB_EXPORT void siftdb_batch_clear(siftdb_batch* batch);
SIFTDB_EXPORT size_t siftdb_batch_count(const siftdb_batch* batch);

// ---- Snapshots, for `siftdb_read_options_set_snapshot`.

SIFTDB_EXPORT siftdb_error* siftdb_snapshot_new(siftdb_db* db, siftdb_snapshot** snapshot);
SIFTDB_EXPORT void siftdb_snapshot_free(siftdb_snapshot* snapshot);

// ---- Iterators, each for one thread at a time. A move returns whether it has come to a key. If
// not, `siftdb_iterator_error` tells an error, which is final, from the end.

SIFTDB_EXPORT siftdb_error* siftdb_iterator_new(siftdb_db* db, const siftdb_read_options* options,
                                                siftdb_iterator** iterator);
SIFTDB_EXPORT void siftdb_iterator_free(siftdb_iterator* iterator);
SIFTDB_EXPORT bool siftdb_iterator_seek(siftdb_iterator* iterator, const char* key,
                                        size_t key_size);
SIFTDB_EXPORT bool siftdb_iterator_seek_for_prev(siftdb_iterator* iterator, const char* key,
                                                 size_t key_size);
SIFTDB_EXPORT bool siftdb_iterator_seek_to_first(siftdb_iterator* iterator);
SIFTDB_EXPORT bool siftdb_iterator_seek_to_last(siftdb_iterator* iterator);
SIFTDB_EXPORT bool siftdb_iterator_next(siftdb_iterator* iterator);
SIFTDB_EXPORT bool siftdb_iterator_prev(siftdb_iterator* iterator);
// The iterator's own bytes, good until it moves, and with no NUL after them. NULL if at no key.
SIFTDB_EXPORT const char* siftdb_iterator_key(const siftdb_iterator* iterator, size_t* size);
SIFTDB_EXPORT const char* siftdb_iterator_value(const siftdb_iterator* iterator, size_t* size);
SIFTDB_EXPORT siftdb_error* siftdb_iterator_error(const siftdb_iterator* iterator);

// ---- Filters, which need no database. Threads may share the calls that take a const filter, and
// for a Bloom filter `siftdb_filter_add` too. A call that a kind lacks is
// `SIFTDB_INVALID_ARGUMENT`.

// Of any kind but Ribbon. `rate` is the share of absent keys that it lets through at `capacity`.
SIFTDB_EXPORT siftdb_error* siftdb_filter_new(siftdb_filter_kind kind, uint64_t capacity,
                                              double rate, uint64_t seed, siftdb_filter** filter);
SIFTDB_EXPORT siftdb_error* siftdb_filter_build_ribbon(size_t count, const char* const* keys,
                                                       const size_t* key_sizes, double rate,
                                                       uint64_t seed, siftdb_filter** filter);
SIFTDB_EXPORT siftdb_error* siftdb_filter_load(const char* bytes, size_t size,
                                               siftdb_filter** filter);
SIFTDB_EXPORT siftdb_error* siftdb_filter_save(const siftdb_filter* filter, char** bytes,
                                               size_t* size);
SIFTDB_EXPORT void siftdb_filter_free(siftdb_filter* filter);

// Not for Ribbon. `was_new`, which may be NULL, is true if the key was certainly new.
SIFTDB_EXPORT siftdb_error* siftdb_filter_add(siftdb_filter* filter, const char* key,
                                              size_t key_size, bool* was_new);
// For counting and cuckoo filters, and only of a key that was added: removing another may make the
// filter deny keys that it holds. `removed` may be NULL.
SIFTDB_EXPORT siftdb_error* siftdb_filter_remove(siftdb_filter* filter, const char* key,
                                                 size_t key_size, bool* removed);
// For Bloom filters that were made with the same arguments.
SIFTDB_EXPORT siftdb_error* siftdb_filter_merge(siftdb_filter* filter, const siftdb_filter* other);
// Not for Ribbon.
SIFTDB_EXPORT siftdb_error* siftdb_filter_clear(siftdb_filter* filter);

// False means certainly absent.
SIFTDB_EXPORT bool siftdb_filter_may_contain(const siftdb_filter* filter, const char* key,
                                             size_t key_size);
// The same for `count` keys, and faster on a large filter.
SIFTDB_EXPORT siftdb_error* siftdb_filter_may_contain_batch(const siftdb_filter* filter,
                                                            size_t count, const char* const* keys,
                                                            const size_t* key_sizes, bool* answers);

SIFTDB_EXPORT siftdb_filter_kind siftdb_filter_get_kind(const siftdb_filter* filter);
SIFTDB_EXPORT uint64_t siftdb_filter_capacity(const siftdb_filter* filter);
SIFTDB_EXPORT size_t siftdb_filter_size_bytes(const siftdb_filter* filter);
// How many keys it seems to hold, and the share of others that it lets through now.
SIFTDB_EXPORT siftdb_error* siftdb_filter_estimate(const siftdb_filter* filter, uint64_t* count,
                                                   double* rate);

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // SIFTDB_C_H_
