// The results of long merges, so that a counter which is read as often as it is merged does not
// add up all of its operands again each time. Safe to share between threads.

#ifndef SIFTDB_DB_VERSION_MERGE_MEMO_H_
#define SIFTDB_DB_VERSION_MERGE_MEMO_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "util/base/clock.h"
#include "util/base/coding.h"
#include "util/base/hash.h"
#include "util/kv/entry.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

// What a key's entries up to `newest` come to.
struct MergeResult {
  std::string key;
  std::string value;
  Sequence newest;
  // It holds for a reader who finds the same range deletion over the key, and whose time is from
  // `from` up to the first deadline among the entries.
  Sequence tombstone;
  WallTime from;
  WallTime until;
};

class MergeMemo {
 public:
  static constexpr size_t kMinOperands = 16;
  static constexpr size_t kMaxBytes = 4096;

  void Add(MergeResult result) {
    const KeyHash hash = HashKey(result.key);
    auto shared = std::make_shared<const MergeResult>(std::move(result));
    const MutexLock lock(mutex_);
    results_[Raw(hash) % kSlots] = std::move(shared);
    hashes_[Raw(hash) % kSlots].store(hash, std::memory_order_relaxed);
  }

  // Null if there is none, which takes no lock.
  std::shared_ptr<const MergeResult> Find(std::string_view key) const {
    const KeyHash hash = HashKey(key);
    if (hashes_[Raw(hash) % kSlots].load(std::memory_order_relaxed) != hash) return nullptr;
    const MutexLock lock(mutex_);
    const std::shared_ptr<const MergeResult>& result = results_[Raw(hash) % kSlots];
    return result != nullptr && result->key == key ? result : nullptr;
  }

 private:
  static constexpr size_t kSlots = 256;

  std::array<std::atomic<KeyHash>, kSlots> hashes_ = {};
  mutable Mutex mutex_;
  std::array<std::shared_ptr<const MergeResult>, kSlots> results_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_MERGE_MEMO_H_
