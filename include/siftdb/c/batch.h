// Part of <siftdb/c.h>: changes that `siftdb_write` makes in order, all or nothing. One that is
// invalid or over a limit makes it refuse the whole batch. A call here that returns an error has
// left the batch as it was.

#ifndef SIFTDB_C_BATCH_H_
#define SIFTDB_C_BATCH_H_

#include "siftdb/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

typedef int32_t siftdb_mutation_kind;
enum {
  SIFTDB_MUTATION_PUT,
  SIFTDB_MUTATION_DELETE,
  SIFTDB_MUTATION_DELETE_RANGE,
  SIFTDB_MUTATION_MERGE
};

// One change in a batch or in the change feed. It owns none of its bytes, and no NUL follows them.
typedef struct siftdb_mutation {
  siftdb_mutation_kind kind;
  const char* key;  // or a range's lower bound
  size_t key_size;
  const char* value;  // or the operand, or a range's upper bound
  size_t value_size;
  bool has_deadline;
  int64_t deadline_unix_ms;
  const char* family;  // empty in a batch that leaves it to whoever writes it
  size_t family_size;
} siftdb_mutation;

SIFTDB_EXPORT siftdb_error* siftdb_batch_new(siftdb_batch** batch);
SIFTDB_EXPORT void siftdb_batch_free(siftdb_batch* batch);

// These go to the family of the handle that writes the batch.
SIFTDB_EXPORT siftdb_error* siftdb_batch_put(siftdb_batch* batch, const char* key, size_t key_size,
                                             const char* value, size_t value_size);
SIFTDB_EXPORT siftdb_error* siftdb_batch_delete(siftdb_batch* batch, const char* key,
                                                size_t key_size);
SIFTDB_EXPORT siftdb_error* siftdb_batch_delete_range(siftdb_batch* batch, const char* lower_bound,
                                                      size_t lower_size, const char* upper_bound,
                                                      size_t upper_size);
SIFTDB_EXPORT siftdb_error* siftdb_batch_merge(siftdb_batch* batch, const char* key,
                                               size_t key_size, const char* operand,
                                               size_t operand_size);

// These go to `family`, or for NULL where those above go.
SIFTDB_EXPORT siftdb_error* siftdb_batch_put_in(siftdb_batch* batch, const siftdb_db* family,
                                                const char* key, size_t key_size, const char* value,
                                                size_t value_size);
SIFTDB_EXPORT siftdb_error* siftdb_batch_delete_in(siftdb_batch* batch, const siftdb_db* family,
                                                   const char* key, size_t key_size);
SIFTDB_EXPORT siftdb_error* siftdb_batch_delete_range_in(siftdb_batch* batch,
                                                         const siftdb_db* family,
                                                         const char* lower_bound, size_t lower_size,
                                                         const char* upper_bound,
                                                         size_t upper_size);
SIFTDB_EXPORT siftdb_error* siftdb_batch_merge_in(siftdb_batch* batch, const siftdb_db* family,
                                                  const char* key, size_t key_size,
                                                  const char* operand, size_t operand_size);
// Any of the four, with its deadline. The mutation's own `family` is ignored.
SIFTDB_EXPORT siftdb_error* siftdb_batch_add(siftdb_batch* batch, const siftdb_db* family,
                                             const siftdb_mutation* mutation);

SIFTDB_EXPORT siftdb_error* siftdb_batch_append(siftdb_batch* batch, const siftdb_batch* other);
// `visit` may not change the batch.
SIFTDB_EXPORT siftdb_error* siftdb_batch_for_each(const siftdb_batch* batch,
                                                  void (*visit)(void* context,
                                                                const siftdb_mutation* mutation),
                                                  void* context);
SIFTDB_EXPORT void siftdb_batch_clear(siftdb_batch* batch);
SIFTDB_EXPORT size_t siftdb_batch_count(const siftdb_batch* batch);
SIFTDB_EXPORT size_t siftdb_batch_size_bytes(const siftdb_batch* batch);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // SIFTDB_C_BATCH_H_
