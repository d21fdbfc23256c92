// Long stretches of keys that iterators have found dead, so that the next need not walk them.
//
// A queue deletes at its head, and each `SeekToFirst` would step over every key deleted since the
// last compaction. A span states a fact about the past, so writers need not know of it: a later
// reader asks the memtables what has been written into the span since, and a flush asks the same of
// the memtables that it takes away.
//
// Spans lie in layers, within each of which they do not overlap. Readers of the present use the
// first. A reader that is behind them, such as a snapshot's, leaves its span in the first layer
// where it displaces no newer one. Safe to share between threads.

#ifndef SIFTDB_DB_VERSION_DEAD_SPANS_H_
#define SIFTDB_DB_VERSION_DEAD_SPANS_H_

#include <atomic>
#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "db/version/hints.h"
#include "memtable/memtable.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

// No key in it has a value for a reader that is at or after `from`, and not after `through`.
struct DeadSpan {
  std::string begin;
  std::optional<std::string> end;  // exclusive
  Vantage from;
  Sequence through;

  KeySpan keys() const { return {begin, end}; }
};

class DeadSpans {
 public:
  // A shorter stretch is cheaper to walk.
  static constexpr size_t kMinKeys = 32;

  // `most_dead_keys` is how many the family can have, which bounds the spans that are kept.
  void Add(const DeadSpan& span, size_t most_dead_keys);

  // One that holds `key`, and that `reader` can use if it checks the writes after `flushed`.
  std::optional<DeadSpan> Find(std::string_view key, const Vantage& reader, Sequence flushed) const;

  // Where the spans for readers of the present begin, in order.
  std::vector<std::string> BeginsWithin(const KeyRange& range) const;

  // The writes after `from` and up to `to` are about to be in tables. They are those of `leaving`,
  // and any in the ranges `ingested`. Takes the spans that they miss, or parts of them, up to `to`.
  void CarryOver(Sequence from, Sequence to, Memtables leaving, std::span<const KeyRange> ingested,
                 size_t most_dead_keys);

  // Forgets them all if they are far more than the family can need.
  void Prune(size_t most_dead_keys);

  bool empty() const { return memory_bytes() == 0; }
  size_t memory_bytes() const { return memory_bytes_.load(std::memory_order_relaxed); }

 private:
  struct ByBegin {
    using is_transparent = void;
    static std::string_view Of(const DeadSpan& span) { return span.begin; }
    static std::string_view Of(std::string_view key) { return key; }
    bool operator()(const auto& a, const auto& b) const { return CompareKeys(Of(a), Of(b)) < 0; }
  };
  using Layer = std::set<DeadSpan, ByBegin>;

  // The first span that ends after `key`.
  static Layer::const_iterator FirstReaching(const Layer& layer, std::string_view key);
  static bool HasNewer(const Layer& layer, const DeadSpan& span);

  void Overwrite(Layer& layer, const DeadSpan& span) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Insert(Layer& layer, Layer::const_iterator before, DeadSpan span)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Moves `place` on to the next.
  DeadSpan Remove(Layer& layer, Layer::const_iterator& place) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void PruneLocked(size_t most_dead_keys) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable Mutex mutex_;
  std::vector<Layer> layers_ ABSL_GUARDED_BY(mutex_);
  size_t span_count_ ABSL_GUARDED_BY(mutex_) = 0;
  std::atomic<size_t> memory_bytes_ = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_DEAD_SPANS_H_
