// Filters as a library: compact sets that answer "certainly absent" or "maybe present". They need
// no database; link `siftdb::filter`, or `siftdb::siftdb`, which contains it.
//
//   auto seen = siftdb::BloomFilter::Create(/*capacity=*/1'000'000, /*rate=*/0.01).value();
//   seen.Add("apple");
//   seen.MayContain("apple");  // true
//   seen.MayContain("pear");   // false, but for 1% of such keys once the filter is full
//
//   BloomFilter          the fastest; merges; takes adds from several threads
//   RibbonFilter         the smallest, for keys that are all known at the start
//   CuckooFilter         removes keys
//   CountingBloomFilter  removes keys, however often each was added, and never refuses one
//   ScalableBloomFilter  grows, for a number of keys that is not known in advance
//
// docs/filters.md compares them.

#ifndef SIFTDB_FILTER_H_
#define SIFTDB_FILTER_H_

#include "siftdb/filter/bloom_filter.h"
#include "siftdb/filter/counting_bloom_filter.h"
#include "siftdb/filter/cuckoo_filter.h"
#include "siftdb/filter/filter.h"
#include "siftdb/filter/keys.h"
#include "siftdb/filter/ribbon_filter.h"
#include "siftdb/filter/scalable_bloom_filter.h"
#include "siftdb/version.h"

#endif  // SIFTDB_FILTER_H_
