// How one reader of tables uses the cache, and where its reads are counted.

#ifndef SIFTDB_TABLE_READ_BLOCK_ACCESS_H_
#define SIFTDB_TABLE_READ_BLOCK_ACCESS_H_

#include "util/cache/block_cache.h"
#include "util/sync/counters.h"

namespace siftdb::internal {

enum class ReadEvent {
  kCacheHit,
  kCacheMiss,
  kPrefixFilterCheck,
  kPrefixFilterNegative,
  kLargeValue,
  // Work that a flush or a compaction would have saved.
  kDeadKey,
  kOperand,
  kLevel0Seek,
  kCount,
};

using ReadCounters = Counters<ReadEvent>;

enum class CacheUse {
  kNone,  // for compactions and checks, which read each block once and must see the file
  kLookOnly,
  kFill,
};

struct BlockAccess {
  CacheUse cache_use = CacheUse::kNone;
  ReadCounters* counters = nullptr;   // may be null
  ScanHistory* value_scan = nullptr;  // if a large value is read for one

  void Count(ReadEvent event, uint64_t amount = 1) const {
    if (counters != nullptr) counters->Add(event, amount);
  }
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_READ_BLOCK_ACCESS_H_
