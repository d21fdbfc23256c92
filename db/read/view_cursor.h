// What an `Iterator` is made of: the keys of a view that have a value as of one moment, within
// bounds. The calls mean what they do there.

#ifndef SIFTDB_DB_READ_VIEW_CURSOR_H_
#define SIFTDB_DB_READ_VIEW_CURSOR_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "db/read/key_bounds.h"
#include "db/read/lookup.h"
#include "db/read/merge_cursor.h"
#include "db/read/resolution.h"
#include "db/tree/view.h"
#include "siftdb/options.h"
#include "util/kv/range_deletions.h"

namespace siftdb::internal {

class ViewCursor {
 public:
  // `view` is the reading's.
  ViewCursor(std::shared_ptr<const View> view, const Reading& reading, const ReadOptions& options);

  void Seek(std::string_view key);
  // To the last key before `key`, or the last of all.
  void SeekBefore(std::optional<std::string_view> key);
  void Next();
  void Prev();

  bool valid() const { return valid_; }
  std::string_view key() const { return merge_.key(); }
  std::string_view value() const { return resolution_.value(); }
  WallTime deadline() const { return resolution_.deadline(); }
  bool expires_in_parts() const { return resolution_.expires_in_parts(); }
  const absl::Status& status() const { return merge_.status(); }

 private:
  void CountSeek() const;
  bool IsPastBound() const;
  // True if there is no need to go on: the merge's key has a value, or there is no key.
  bool Resolve();
  // Stays at the merge's key if that has a value, and otherwise goes on to one that does.
  void Settle();
  void PassDeadKeys();
  bool LeapOverKnownSpan();
  void RememberDeadSpan() const;

  const std::shared_ptr<const View> view_;
  const Moment moment_;
  const KeyBounds bounds_;
  const RangeDeletions range_deletions_;
  CoverageCursor coverage_{range_deletions_, moment_.sequence};
  size_t level0_count_ = 0;
  MergeCursor merge_;
  Resolution resolution_{*view_, moment_};
  std::string target_;  // a seek's key, copied in case it is this cursor's own
  std::string first_dead_key_;
  bool valid_ = false;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_VIEW_CURSOR_H_
