// What readers have worked out for keys with many operands, so that a counter which is read as
// often as it is merged does not add them all up each time.
//
// A note is about an operand and all that lies under it. Whoever sees that operand also sees every
// deletion under it, so only expiry can make two such readers differ. Safe to share between
// threads.

#ifndef SIFTDB_DB_VERSION_MERGE_MEMO_H_
#define SIFTDB_DB_VERSION_MERGE_MEMO_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "db/version/hints.h"
#include "db/version/operand_window.h"
#include "util/base/clock.h"
#include "util/base/hash.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

// What a key's entries up to the operand `from.sequence` come to.
struct MergeResult {
  std::string value;
  Vantage from;
  WallTime until;  // the first deadline among them
};

class MergeMemo {
 public:
  // Fewer are cheaper to apply again.
  static constexpr size_t kMinOperands = 16;

  // The pointers may be null.
  struct Notes {
    std::shared_ptr<const MergeResult> result;  // the newest that holds for the reader
    std::shared_ptr<OperandWindow> window;
    bool is_expiring = false;  // a deadline has made an earlier result useless
  };

  Notes Find(std::string_view key, const Vantage& reader);

  // These drop other notes if all would take more than `limit_bytes`.
  void Add(std::string_view key, MergeResult result, size_t limit_bytes);
  // Also to be called when the key's window has changed in size.
  void Add(std::string_view key, std::shared_ptr<OperandWindow> window, size_t limit_bytes);
  void Prune(size_t limit_bytes);

  size_t memory_bytes() const { return memory_bytes_.load(std::memory_order_relaxed); }

 private:
  struct KeyNotes {
    std::string key;
    // Oldest first. All but the last are for readers that are behind, such as snapshots.
    std::vector<std::shared_ptr<const MergeResult>> results;
    std::shared_ptr<OperandWindow> window;
    size_t window_bytes = 0;
    size_t charged_bytes = 0;
    bool was_used = true;  // since the last pruning
  };

  // Readers of different keys seldom share a lock, and take none while there are no notes.
  struct Shard {
    std::atomic<bool> has_notes = false;
    Mutex mutex;
    std::unordered_map<KeyHash, KeyNotes> notes ABSL_GUARDED_BY(mutex);
  };

  Shard& ShardOf(KeyHash hash) { return shards_[(Raw(hash) >> 32) % shards_.size()]; }
  // `change` returns the bytes that it has added, less those that it has freed.
  template <typename Change>
  void Update(std::string_view key, size_t limit_bytes, Change change);

  std::array<Shard, 16> shards_;
  std::atomic<size_t> memory_bytes_ = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_MERGE_MEMO_H_
