// Part of <siftdb/c.h>: the options of <siftdb/options.h> for opening. The call that uses them
// checks them. Threads may share options that none of them is changing.
//
// The same handle stands for `FamilyOptions`, `FilterOptions` and `TableOptions`. A call that takes
// one of those reads its own part, and ignores the rest.

#ifndef SIFTDB_C_OPTIONS_H_
#define SIFTDB_C_OPTIONS_H_

#include "siftdb/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

typedef int32_t siftdb_compression;
enum {
  SIFTDB_COMPRESSION_UNSET = -1,  // for the last level, which is then like the others
  SIFTDB_COMPRESSION_NONE,
  SIFTDB_COMPRESSION_SNAPPY,
  SIFTDB_COMPRESSION_ZSTD
};

// Of a database's tables.
typedef int32_t siftdb_table_filter;
enum {
  SIFTDB_TABLES_BLOOM,
  SIFTDB_TABLES_RIBBON,
  SIFTDB_TABLES_RIBBON_IN_LAST_LEVEL,
  SIFTDB_TABLES_AUTO
};

SIFTDB_EXPORT siftdb_error* siftdb_options_new(siftdb_options** options);
SIFTDB_EXPORT void siftdb_options_free(siftdb_options* options);

// ---- Of a database.

SIFTDB_EXPORT void siftdb_options_set_create_if_missing(siftdb_options* options, bool on);
SIFTDB_EXPORT void siftdb_options_set_error_if_exists(siftdb_options* options, bool on);
SIFTDB_EXPORT void siftdb_options_set_read_only(siftdb_options* options, bool on);
SIFTDB_EXPORT void siftdb_options_set_block_cache_size(siftdb_options* options, size_t bytes);
SIFTDB_EXPORT void siftdb_options_set_max_open_files(siftdb_options* options, int count);
SIFTDB_EXPORT void siftdb_options_set_map_log(siftdb_options* options, bool on);
SIFTDB_EXPORT void siftdb_options_set_direct_reads(siftdb_options* options, bool on);
SIFTDB_EXPORT void siftdb_options_set_history_bytes(siftdb_options* options, uint64_t bytes);
SIFTDB_EXPORT void siftdb_options_set_history_age(siftdb_options* options, int64_t milliseconds);
// The options, and the databases that they open, share these. NULL is none.
SIFTDB_EXPORT void siftdb_options_set_memory_budget(siftdb_options* options,
                                                    const siftdb_memory_budget* budget);
SIFTDB_EXPORT void siftdb_options_set_file_system(siftdb_options* options,
                                                  const siftdb_memory_file_system* files);

// ---- Of a family, and stored with it. One that is not set stays as it is stored.

SIFTDB_EXPORT void siftdb_options_set_write_buffer_size(siftdb_options* options, size_t bytes);
SIFTDB_EXPORT void siftdb_options_set_filter_bits_per_key(siftdb_options* options, double bits);
// 0 is none, so that the bits count.
SIFTDB_EXPORT void siftdb_options_set_filter_false_positive_rate(siftdb_options* options,
                                                                 double rate);
SIFTDB_EXPORT void siftdb_options_set_filter_kind(siftdb_options* options,
                                                  siftdb_table_filter kind);
SIFTDB_EXPORT void siftdb_options_set_prefix_length(siftdb_options* options, size_t bytes);
// NULL is none. Otherwise it points to one byte.
SIFTDB_EXPORT void siftdb_options_set_prefix_delimiter(siftdb_options* options,
                                                       const char* delimiter);
SIFTDB_EXPORT void siftdb_options_set_compression(siftdb_options* options,
                                                  siftdb_compression compression);
SIFTDB_EXPORT void siftdb_options_set_last_level_compression(siftdb_options* options,
                                                             siftdb_compression compression);
SIFTDB_EXPORT void siftdb_options_set_time_to_live(siftdb_options* options, int64_t milliseconds);
SIFTDB_EXPORT void siftdb_options_set_large_value_size(siftdb_options* options, size_t bytes);
// Shared, like a budget.
SIFTDB_EXPORT void siftdb_options_set_merge_operator(siftdb_options* options,
                                                     const siftdb_merge_operator* merge);

// ---- Reading what is stored. The pointers are good until the options change or are freed.

// These two make new options: a copy of `given` with the default family's stored settings, and
// those in force in `db`'s family.
SIFTDB_EXPORT siftdb_error* siftdb_stored_options(const char* path, const siftdb_options* given,
                                                  siftdb_options** options);
SIFTDB_EXPORT siftdb_error* siftdb_family_options(const siftdb_db* db, siftdb_options** options);

SIFTDB_EXPORT size_t siftdb_options_get_write_buffer_size(const siftdb_options* options);
SIFTDB_EXPORT double siftdb_options_get_filter_bits_per_key(const siftdb_options* options);
SIFTDB_EXPORT double siftdb_options_get_filter_false_positive_rate(const siftdb_options* options);
SIFTDB_EXPORT siftdb_table_filter siftdb_options_get_filter_kind(const siftdb_options* options);
SIFTDB_EXPORT size_t siftdb_options_get_prefix_length(const siftdb_options* options);
SIFTDB_EXPORT const char* siftdb_options_get_prefix_delimiter(const siftdb_options* options);
SIFTDB_EXPORT siftdb_compression siftdb_options_get_compression(const siftdb_options* options);
SIFTDB_EXPORT siftdb_compression
siftdb_options_get_last_level_compression(const siftdb_options* options);
SIFTDB_EXPORT int64_t siftdb_options_get_time_to_live(const siftdb_options* options);
SIFTDB_EXPORT size_t siftdb_options_get_large_value_size(const siftdb_options* options);
// With no NUL after it. NULL if the options have no operator.
SIFTDB_EXPORT const char* siftdb_options_get_merge_operator_name(const siftdb_options* options,
                                                                 size_t* size);
SIFTDB_EXPORT uint64_t siftdb_options_get_history_bytes(const siftdb_options* options);
SIFTDB_EXPORT int64_t siftdb_options_get_history_age(const siftdb_options* options);

// ---- What several databases may share.

SIFTDB_EXPORT siftdb_error* siftdb_memory_budget_new(size_t limit_bytes,
                                                     siftdb_memory_budget** budget);
SIFTDB_EXPORT void siftdb_memory_budget_free(siftdb_memory_budget* budget);
SIFTDB_EXPORT size_t siftdb_memory_budget_limit(const siftdb_memory_budget* budget);

SIFTDB_EXPORT siftdb_error* siftdb_memory_file_system_new(siftdb_memory_file_system** files);
SIFTDB_EXPORT void siftdb_memory_file_system_free(siftdb_memory_file_system* files);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // SIFTDB_C_OPTIONS_H_
