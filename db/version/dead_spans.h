// Long stretches of keys that iterators have lately found dead, so that the next need not walk
// them.
//
// A queue deletes at its head, and each `SeekToFirst` would step over every key deleted since the
// last compaction. Safe to share between threads.

#ifndef SIFTDB_DB_VERSION_DEAD_SPANS_H_
#define SIFTDB_DB_VERSION_DEAD_SPANS_H_

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/base/thread_annotations.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

// No key in it had a value at the moment `as_of`. That stays true; only later puts need checking.
struct DeadSpan {
  std::string begin;
  std::optional<std::string> end;  // exclusive
  ReadPoint as_of;

  KeySpan keys() const { return {begin, end}; }
};

class DeadSpans {
 public:
  // Takes the place of an older one that it overlaps, or else of the one added longest ago.
  void Add(DeadSpan span);

  // The newest that holds `key` and is no later than `reader`, or null.
  std::shared_ptr<const DeadSpan> Find(std::string_view key, ReadPoint reader) const;

 private:
  mutable Mutex mutex_;
  std::array<std::shared_ptr<const DeadSpan>, 16> spans_ ABSL_GUARDED_BY(mutex_);  // newest first
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_DEAD_SPANS_H_
