// What an `Iterator` is made of: the keys of a state that have a value as of one point, within
// bounds. The calls mean what they do there.

#ifndef SIFTDB_DB_READ_DB_ITERATOR_H_
#define SIFTDB_DB_READ_DB_ITERATOR_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "db/read/get_context.h"
#include "db/read/key_bounds.h"
#include "db/read/lookup.h"
#include "db/read/merging_iterator.h"
#include "db/read/value_read_ahead.h"
#include "db/version/read_state.h"
#include "siftdb/options.h"
#include "util/base/clock.h"
#include "util/kv/entry.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {

class DbIterator {
 public:
  // `state` is the context's.
  DbIterator(std::shared_ptr<const ReadState> state, const ReadContext& context,
             const ReadOptions& options);

  void Seek(std::string_view key);
  // To the last key before `key`, or the last of all.
  void SeekBefore(std::optional<std::string_view> key);
  void Next() { Step(Direction::kForward); }
  void Prev() { Step(Direction::kBackward); }

  bool valid() const { return valid_; }
  std::string_view key() const { return get_.key(); }
  // These two may have to read a large value, and if that fails are empty and end the iteration.
  std::string_view value() { return get_.is_loaded() ? get_.value() : LoadValue(); }
  uint64_t value_size() {
    const std::optional<ValueRef> ref = get_.plain_ref();
    return ref.has_value() ? ref->size_bytes : value().size();
  }
  WallTime deadline() const { return get_.deadline(); }
  bool expires_in_parts() const { return get_.expires_in_parts(); }
  const absl::Status& status() const { return merge_.status(); }

 private:
  // Stepping over a few dead keys is cheaper than asking how many follow.
  static constexpr size_t kMostStepsBeforeLeap = 8;

  void Step(Direction direction);
  void Turn(Direction direction);
  std::string_view LoadValue();
  void ReadValuesAhead();
  void BeginSeek();
  bool IsPastBound(std::string_view key) const;
  // True if there is no need to go on: the merge's key has a value, or there is no key.
  bool Resolve();
  void ApplyOperands();
  // Stays at the merge's key if that has a value, and otherwise goes on to one that does.
  void Settle();
  void PassDeadKeys();
  // For the merge's key, which is dead. These are false if it has not moved.
  bool LeapOverKnownSpan();
  bool LeapOverRangeTombstone(const Coverage& coverage);
  // No key of `dead` had a value as of `through`, and any later writes are in the memtables.
  void Leap(KeySpan dead, Sequence through);
  Sequence LastSeenSequence() const;
  void RememberDeadSpan() const;

  const std::shared_ptr<const ReadState> state_;
  const ReadPoint point_;
  const BlockAccess access_;
  const KeyBounds bounds_;
  const RangeTombstones range_tombstones_;
  CoverageCursor coverage_{range_tombstones_, point_.sequence};
  size_t level0_count_ = 0;
  MergingIterator merge_;
  GetContext get_{*state_, point_};
  std::string target_;  // a seek's key, copied in case it is this iterator's own
  std::string first_dead_key_;
  size_t steps_before_leap_ = kMostStepsBeforeLeap;
  bool valid_ = false;

  // For a scan that asks for one large value after another.
  struct Scout {
    explicit Scout(std::unique_ptr<DbIterator> own)
        : iterator(std::move(own)), values(*iterator->state_, iterator->access_.cache_use) {}

    std::unique_ptr<DbIterator> iterator;  // at the first key that has not been read ahead
    ValueReadAhead values;
  };
  BlockRef cached_value_;        // the last that was found in the cache
  size_t loads_since_seek_ = 0;  // from their files
  ScanHistory value_scan_;
  std::unique_ptr<Scout> scout_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_DB_ITERATOR_H_
