// Part of <siftdb/c.h>: the handles, errors, and the callbacks that several parts take.

#ifndef SIFTDB_C_BASE_H_
#define SIFTDB_C_BASE_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "siftdb/export.h"
#include "siftdb/version.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

typedef struct siftdb_backups siftdb_backups;
typedef struct siftdb_batch siftdb_batch;
typedef struct siftdb_buffer siftdb_buffer;
typedef struct siftdb_db siftdb_db;
typedef struct siftdb_error siftdb_error;
typedef struct siftdb_feed siftdb_feed;
typedef struct siftdb_filter siftdb_filter;
typedef struct siftdb_iterator siftdb_iterator;
typedef struct siftdb_memory_budget siftdb_memory_budget;
typedef struct siftdb_memory_file_system siftdb_memory_file_system;
typedef struct siftdb_merge_operator siftdb_merge_operator;
typedef struct siftdb_options siftdb_options;
typedef struct siftdb_pinned siftdb_pinned;
typedef struct siftdb_read_options siftdb_read_options;
typedef struct siftdb_snapshot siftdb_snapshot;
typedef struct siftdb_table_reader siftdb_table_reader;
typedef struct siftdb_table_writer siftdb_table_writer;
typedef struct siftdb_trace siftdb_trace;
typedef struct siftdb_transaction siftdb_transaction;
typedef struct siftdb_write_options siftdb_write_options;

// As in <siftdb/db.h>, with Abseil's numbers. An absent key is no error.
typedef int32_t siftdb_code;
enum {
  SIFTDB_OK = 0,
  SIFTDB_CANCELLED = 1,
  SIFTDB_INVALID_ARGUMENT = 3,
  SIFTDB_ALREADY_EXISTS = 6,
  SIFTDB_PERMISSION_DENIED = 7,
  SIFTDB_RESOURCE_EXHAUSTED = 8,  // also for lack of memory
  SIFTDB_FAILED_PRECONDITION = 9,
  SIFTDB_ABORTED = 10,
  SIFTDB_OUT_OF_RANGE = 11,
  SIFTDB_UNIMPLEMENTED = 12,
  SIFTDB_INTERNAL = 13,
  SIFTDB_UNAVAILABLE = 14,
  SIFTDB_DATA_LOSS = 15
};

// Is given each key and value of a scan, and ends it by returning false.
typedef bool (*siftdb_scan_visitor)(void* context, const char* key, size_t key_size,
                                    const char* value, size_t value_size);

// Is told how far a long call has come, and makes it `SIFTDB_CANCELLED` by returning false. A call
// that takes one also takes NULL.
typedef bool (*siftdb_progress_listener)(void* context, uint64_t done_bytes, uint64_t total_bytes);

// The `SIFTDB_VERSION` of the library that is running.
SIFTDB_EXPORT const char* siftdb_version(void);

SIFTDB_EXPORT void siftdb_free(char* bytes);

// ---- Errors. For NULL, the code is `SIFTDB_OK` and the message is empty.

SIFTDB_EXPORT siftdb_code siftdb_error_code(const siftdb_error* error);
// Good until the error is freed.
SIFTDB_EXPORT const char* siftdb_error_message(const siftdb_error* error);
SIFTDB_EXPORT void siftdb_error_free(siftdb_error* error);

// For a callback to return, which gives it to the library. Never NULL, so `SIFTDB_OK` or a number
// that is no code becomes `SIFTDB_INTERNAL`.
SIFTDB_EXPORT siftdb_error* siftdb_error_new(siftdb_code code, const char* message);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // SIFTDB_C_BASE_H_
