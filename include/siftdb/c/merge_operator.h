// Part of <siftdb/c.h>: the operators of <siftdb/merge_operator.h>, built in or your own.

#ifndef SIFTDB_C_MERGE_OPERATOR_H_
#define SIFTDB_C_MERGE_OPERATOR_H_

#include "siftdb/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

// They run in any thread, several at once. Their results must depend on their arguments alone, and
// they may not use any database.
typedef struct siftdb_merge_callbacks {
  // Applies `operand` to `value`, which is empty and `exists` false if the key had none.
  siftdb_error* (*apply)(void* context, const char* key, size_t key_size, const char* operand,
                         size_t operand_size, bool exists, siftdb_buffer* value);

  // The rest may be NULL.
  // Refuses a bad operand before it is written.
  siftdb_error* (*check)(void* context, const char* operand, size_t operand_size);
  // Makes `earlier` do the work of itself and then `later`, or returns false and leaves it alone.
  bool (*combine)(void* context, siftdb_buffer* earlier, const char* later, size_t later_size);
  // Runs once, when no handle, options or database has the operator any more.
  void (*release)(void* context);
} siftdb_merge_callbacks;

// Copies `name` and `callbacks`. If it fails, `release` is not run.
SIFTDB_EXPORT siftdb_error* siftdb_merge_operator_new(const char* name,
                                                      const siftdb_merge_callbacks* callbacks,
                                                      void* context, siftdb_merge_operator** merge);
SIFTDB_EXPORT siftdb_error* siftdb_merge_operator_counter(siftdb_merge_operator** merge);
SIFTDB_EXPORT siftdb_error* siftdb_merge_operator_append(const char* separator,
                                                         size_t separator_size,
                                                         siftdb_merge_operator** merge);
SIFTDB_EXPORT void siftdb_merge_operator_free(siftdb_merge_operator* merge);

// ---- The bytes that a callback changes. It has them only until it returns.

// They may be changed in place. Good until the next of the two calls below, and followed by a NUL.
SIFTDB_EXPORT char* siftdb_buffer_bytes(siftdb_buffer* buffer, size_t* size);
SIFTDB_EXPORT siftdb_error* siftdb_buffer_assign(siftdb_buffer* buffer, const char* bytes,
                                                 size_t size);
SIFTDB_EXPORT siftdb_error* siftdb_buffer_append(siftdb_buffer* buffer, const char* bytes,
                                                 size_t size);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // SIFTDB_C_MERGE_OPERATOR_H_
