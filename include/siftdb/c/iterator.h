// Part of <siftdb/c.h>: iterators, each for one thread at a time. A move returns whether it has
// come to a key. If not, `siftdb_iterator_error` tells an error, which is final, from the end.

#ifndef SIFTDB_C_ITERATOR_H_
#define SIFTDB_C_ITERATOR_H_

#include "siftdb/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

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
SIFTDB_EXPORT bool siftdb_iterator_valid(const siftdb_iterator* iterator);
SIFTDB_EXPORT siftdb_error* siftdb_iterator_error(const siftdb_iterator* iterator);

// The iterator's own bytes, good until it moves, and with no NUL after them. NULL if at no key.
SIFTDB_EXPORT const char* siftdb_iterator_key(const siftdb_iterator* iterator, size_t* size);
// A large value is read only now. If that fails, the result is NULL and the iterator has an error.
SIFTDB_EXPORT const char* siftdb_iterator_value(const siftdb_iterator* iterator, size_t* size);
// These read no large value. At no key they are 0 or false.
SIFTDB_EXPORT uint64_t siftdb_iterator_value_size(const siftdb_iterator* iterator);
// False if the value never expires.
SIFTDB_EXPORT bool siftdb_iterator_deadline(const siftdb_iterator* iterator, int64_t* unix_ms);
SIFTDB_EXPORT bool siftdb_iterator_expires_in_parts(const siftdb_iterator* iterator);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // SIFTDB_C_ITERATOR_H_
