// Part of <siftdb/c.h>: the filters of <siftdb/filter.h>, which need no database. Threads may share
// the calls that take a const filter, and for a Bloom filter `siftdb_filter_add` and `_add_batch`
// too. A call that a kind lacks is `SIFTDB_INVALID_ARGUMENT`.

#ifndef SIFTDB_C_FILTER_H_
#define SIFTDB_C_FILTER_H_

#include "siftdb/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

typedef int32_t siftdb_filter_kind;
enum {
  SIFTDB_FILTER_BLOOM,
  SIFTDB_FILTER_COUNTING,
  SIFTDB_FILTER_CUCKOO,
  SIFTDB_FILTER_SCALABLE,
  SIFTDB_FILTER_RIBBON
};

// Of any kind but Ribbon. `rate` is the share of absent keys that it lets through at `capacity`.
SIFTDB_EXPORT siftdb_error* siftdb_filter_new(siftdb_filter_kind kind, uint64_t capacity,
                                              double rate, uint64_t seed, siftdb_filter** filter);
SIFTDB_EXPORT siftdb_error* siftdb_filter_build_ribbon(size_t count, const char* const* keys,
                                                       const size_t* key_sizes, double rate,
                                                       uint64_t seed, siftdb_filter** filter);
// The same two by their memory: a Bloom filter, and a Ribbon.
SIFTDB_EXPORT siftdb_error* siftdb_filter_new_with_bits(uint64_t capacity, double bits_per_key,
                                                        uint64_t seed, siftdb_filter** filter);
SIFTDB_EXPORT siftdb_error* siftdb_filter_build_ribbon_with_bits(size_t count,
                                                                 const char* const* keys,
                                                                 const size_t* key_sizes,
                                                                 double bits_per_key, uint64_t seed,
                                                                 siftdb_filter** filter);
// The size that a filter of any kind would have.
SIFTDB_EXPORT siftdb_error* siftdb_filter_bytes_for(siftdb_filter_kind kind, uint64_t capacity,
                                                    double rate, size_t* bytes);
// From a counting filter, a Bloom filter with the same answers.
SIFTDB_EXPORT siftdb_error* siftdb_filter_to_bloom(const siftdb_filter* filter,
                                                   siftdb_filter** bloom);

SIFTDB_EXPORT siftdb_error* siftdb_filter_load(const char* bytes, size_t size,
                                               siftdb_filter** filter);
SIFTDB_EXPORT siftdb_error* siftdb_filter_save(const siftdb_filter* filter, char** bytes,
                                               size_t* size);
SIFTDB_EXPORT void siftdb_filter_free(siftdb_filter* filter);

// Not for Ribbon. `was_new`, which may be NULL, is true if the key was certainly new.
SIFTDB_EXPORT siftdb_error* siftdb_filter_add(siftdb_filter* filter, const char* key,
                                              size_t key_size, bool* was_new);
// The same for `count` keys. After a failure, the keys before it stay added. `new_keys` may be
// NULL.
SIFTDB_EXPORT siftdb_error* siftdb_filter_add_batch(siftdb_filter* filter, size_t count,
                                                    const char* const* keys,
                                                    const size_t* key_sizes, size_t* new_keys);
// For a Bloom filter that no other thread is using, and faster.
SIFTDB_EXPORT siftdb_error* siftdb_filter_add_exclusive(siftdb_filter* filter, const char* key,
                                                        size_t key_size, bool* was_new);
// For a cuckoo filter: adds only a key that is certainly new.
SIFTDB_EXPORT siftdb_error* siftdb_filter_add_if_absent(siftdb_filter* filter, const char* key,
                                                        size_t key_size, bool* was_new);
// For counting and cuckoo filters, and only of a key that was added: removing another may make the
// filter deny keys that it holds. `removed` may be NULL.
SIFTDB_EXPORT siftdb_error* siftdb_filter_remove(siftdb_filter* filter, const char* key,
                                                 size_t key_size, bool* removed);
// For Bloom filters that were made with the same arguments.
SIFTDB_EXPORT siftdb_error* siftdb_filter_merge(siftdb_filter* filter, const siftdb_filter* other);
SIFTDB_EXPORT bool siftdb_filter_can_merge(const siftdb_filter* filter, const siftdb_filter* other);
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
SIFTDB_EXPORT uint64_t siftdb_filter_seed(const siftdb_filter* filter);
// How many keys it seems to hold, and the share of others that it lets through now.
SIFTDB_EXPORT siftdb_error* siftdb_filter_estimate(const siftdb_filter* filter, uint64_t* count,
                                                   double* rate);
// For counting and cuckoo filters: at least how often the key is in it, or 15 in a counting one.
SIFTDB_EXPORT siftdb_error* siftdb_filter_count(const siftdb_filter* filter, const char* key,
                                                size_t key_size, int* count);
// For a cuckoo filter: the share of its slots in use.
SIFTDB_EXPORT siftdb_error* siftdb_filter_load_factor(const siftdb_filter* filter, double* share);
// For a scalable filter.
SIFTDB_EXPORT siftdb_error* siftdb_filter_layer_count(const siftdb_filter* filter, int* count);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // SIFTDB_C_FILTER_H_
