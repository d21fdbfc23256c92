// What an `Iterator` is made of: the keys of a view that have a value as of one moment, within
// bounds. The calls mean what they do there.

#ifndef SIFTDB_DB_READ_VIEW_CURSOR_H_
#define SIFTDB_DB_READ_VIEW_CURSOR_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "db/read/lookup.h"
#include "db/read/merge_cursor.h"
#include "siftdb/options.h"

namespace siftdb::internal {

// A prefix and two bounds, as one range.
struct KeyBounds {
  explicit KeyBounds(const ReadOptions& options);

  std::string lower;                 // inclusive
  std::optional<std::string> upper;  // exclusive
};

class ViewCursor {
 public:
  ViewCursor(std::shared_ptr<const View> view, const ReadSettings& settings, KeyBounds bounds);

  void Seek(std::string_view key);
  // To the last key before `key`, or the last of all.
  void SeekBefore(std::optional<std::string_view> key);
  void Next();
  void Prev();

  bool valid() const { return valid_; }
  std::string_view key() const { return merge_.key(); }
  std::string_view value() const { return value_; }
  const absl::Status& status() const { return merge_.status(); }

 private:
  bool IsPastBound() const;
  // Stays at the merge's key if that has a value, and otherwise goes on to one that does.
  void Settle();

  const std::shared_ptr<const View> view_;
  const Sequence limit_;
  const KeyBounds bounds_;
  MergeCursor merge_;
  std::string target_;  // a seek's key, copied in case it is this cursor's own
  std::string_view value_;
  bool valid_ = false;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_VIEW_CURSOR_H_
