// Part of <siftdb/c.h>: the reads and writes of <siftdb/key_space.h>, in a handle's family.

#ifndef SIFTDB_C_KEY_SPACE_H_
#define SIFTDB_C_KEY_SPACE_H_

#include "siftdb/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

// ---- Writes.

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
SIFTDB_EXPORT siftdb_error* siftdb_merge(siftdb_db* db, const siftdb_write_options* options,
                                         const char* key, size_t key_size, const char* operand,
                                         size_t operand_size);

// `siftdb_put_if_absent` for each of `count` keys, in one commit. If `values` is NULL, all are
// empty.
SIFTDB_EXPORT siftdb_error* siftdb_multi_put_if_absent(
    siftdb_db* db, const siftdb_write_options* options, size_t count, const char* const* keys,
    const size_t* key_sizes, const char* const* values, const size_t* value_sizes, bool* wrote);
// An `expected` of NULL is an absent key, as from `siftdb_get`. An empty value is "".
SIFTDB_EXPORT siftdb_error* siftdb_compare_and_swap(
    siftdb_db* db, const siftdb_write_options* options, const char* key, size_t key_size,
    const char* expected, size_t expected_size, const char* value, size_t value_size, bool* wrote);
SIFTDB_EXPORT siftdb_error* siftdb_compare_and_delete(siftdb_db* db,
                                                      const siftdb_write_options* options,
                                                      const char* key, size_t key_size,
                                                      const char* expected, size_t expected_size,
                                                      bool* deleted);

// ---- Reads of one key.

// `*value` is NULL if the key is absent, and never for an empty value.
SIFTDB_EXPORT siftdb_error* siftdb_get(siftdb_db* db, const siftdb_read_options* options,
                                       const char* key, size_t key_size, char** value,
                                       size_t* value_size);
// The same for up to `size` bytes from `offset` on.
SIFTDB_EXPORT siftdb_error* siftdb_get_part(siftdb_db* db, const siftdb_read_options* options,
                                            const char* key, size_t key_size, uint64_t offset,
                                            uint64_t size, char** part, size_t* part_size);
SIFTDB_EXPORT siftdb_error* siftdb_get_size(siftdb_db* db, const siftdb_read_options* options,
                                            const char* key, size_t key_size, bool* present,
                                            uint64_t* value_size);
SIFTDB_EXPORT siftdb_error* siftdb_contains(siftdb_db* db, const siftdb_read_options* options,
                                            const char* key, size_t key_size, bool* present);
// From memory alone. False means certainly absent.
SIFTDB_EXPORT bool siftdb_may_contain(const siftdb_db* db, const char* key, size_t key_size);

// `siftdb_get` without the copy. `*pinned` is NULL if the key is absent.
SIFTDB_EXPORT siftdb_error* siftdb_get_pinned(siftdb_db* db, const siftdb_read_options* options,
                                              const char* key, size_t key_size,
                                              siftdb_pinned** pinned);
// Good until `pinned` is freed, also past `siftdb_close`, and with no NUL after it.
SIFTDB_EXPORT const char* siftdb_pinned_value(const siftdb_pinned* pinned, size_t* size);
SIFTDB_EXPORT void siftdb_pinned_free(siftdb_pinned* pinned);

// ---- Reads of many keys, as of one moment. Each array has `count` elements.

SIFTDB_EXPORT siftdb_error* siftdb_multi_get(siftdb_db* db, const siftdb_read_options* options,
                                             size_t count, const char* const* keys,
                                             const size_t* key_sizes, char** values,
                                             size_t* value_sizes);
// Without the copies: `found` gets each present key's position and value, in no particular order.
SIFTDB_EXPORT siftdb_error* siftdb_multi_visit(siftdb_db* db, const siftdb_read_options* options,
                                               size_t count, const char* const* keys,
                                               const size_t* key_sizes,
                                               void (*found)(void* context, size_t index,
                                                             const char* value, size_t value_size),
                                               void* context);
SIFTDB_EXPORT siftdb_error* siftdb_multi_contains(siftdb_db* db, const siftdb_read_options* options,
                                                  size_t count, const char* const* keys,
                                                  const size_t* key_sizes, bool* present);
SIFTDB_EXPORT siftdb_error* siftdb_scan(siftdb_db* db, const siftdb_read_options* options,
                                        siftdb_scan_visitor visit, void* context);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // SIFTDB_C_KEY_SPACE_H_
