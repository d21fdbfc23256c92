// Asks a Bloom filter that may be far larger than the processor's caches, with the hash and the
// probe compiled into one function.

#ifndef SIFTDB_UTIL_FILTER_LIBRARY_BLOOM_QUERIES_H_
#define SIFTDB_UTIL_FILTER_LIBRARY_BLOOM_QUERIES_H_

#include <string_view>
#include <vector>

#include "siftdb/filter/keys.h"
#include "util/filter/bloom.h"

namespace siftdb::internal {

bool QueryBloom(const Bloom& filter, KeyHash hash);
bool QueryBloom(const Bloom& filter, std::string_view key);
std::vector<bool> QueryBloom(const Bloom& filter, FilterKeys keys);

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_LIBRARY_BLOOM_QUERIES_H_
