// siftdb's calls, as a `CheckedSession` makes them. For one thread, and the database must outlive
// it.

#ifndef SIFTDB_BENCH_ENGINES_SIFTDB_CLIENT_H_
#define SIFTDB_BENCH_ENGINES_SIFTDB_CLIENT_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "bench/compare/checked_session.h"
#include "siftdb/db.h"

namespace siftdb::bench {

class SiftDbClient {
 public:
  SiftDbClient(DB& db, ReadOptions read_options, const WriteOptions& write_options)
      : db_(db), read_options_(std::move(read_options)), write_options_(write_options) {}

  void Put(std::string_view key, std::string_view value) {
    iterator_.reset();
    CheckOk(db_.Put(key, value, write_options_));
  }

  bool PutIfAbsent(std::string_view key, std::string_view value) {
    iterator_.reset();
    return ValueOrFail(db_.PutIfAbsent(key, value, write_options_));
  }

  template <typename Found>
  void MultiGet(std::span<const std::string_view> keys, Found found) {
    CheckOk(db_.MultiGet(keys, found, read_options_));
  }

  bool HasKeyInRange(std::string_view lower_bound, std::string_view upper_bound) {
    range_options_.upper_bound = upper_bound;
    Iterator iterator = db_.NewIterator(range_options_);
    iterator.Seek(lower_bound);
    return HasEntry(iterator);
  }

  std::optional<std::string_view> Get(std::string_view key) {
    const absl::Status status = db_.Get(key, &value_, read_options_);
    if (status.ok()) return value_;
    if (!absl::IsNotFound(status)) CheckOk(status);
    return std::nullopt;
  }

  bool Seek(std::string_view key) {
    if (!iterator_) iterator_ = db_.NewIterator(read_options_);
    iterator_->Seek(key);
    return HasEntry(*iterator_);
  }

  // NOLINTBEGIN(bugprone-unchecked-optional-access): a script seeks before it uses these.
  bool Next() {
    iterator_->Next();
    return HasEntry(*iterator_);
  }

  std::string_view key() const { return iterator_->key(); }
  std::string_view value() const { return iterator_->value(); }
  // NOLINTEND(bugprone-unchecked-optional-access)

 private:
  DB& db_;
  ReadOptions read_options_;
  ReadOptions range_options_ = read_options_;
  WriteOptions write_options_;
  std::string value_;
  std::optional<Iterator> iterator_;
};

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_ENGINES_SIFTDB_CLIENT_H_
