// Changes that `DB::Write` applies in order, all or nothing.
//
// A batch copies its arguments and belongs to no database. Several threads may read or write out
// one batch at a time; changing it needs a single thread.

#ifndef SIFTDB_WRITE_BATCH_H_
#define SIFTDB_WRITE_BATCH_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace siftdb {

namespace internal {
struct Change;
}

class WriteBatch {
 public:
  WriteBatch() = default;
  WriteBatch(const WriteBatch&) = default;
  WriteBatch& operator=(const WriteBatch&) = default;
  // These leave `other` empty.
  WriteBatch(WriteBatch&& other) noexcept;
  WriteBatch& operator=(WriteBatch&& other) noexcept;

  // A change that exceeds a limit in <siftdb/limits.h> is not copied. It makes `DB::Write` refuse
  // the whole batch until `Clear` is called.
  void Put(std::string_view key, std::string_view value);
  void Delete(std::string_view key);

  void Clear();

  size_t Count() const { return count_; }

  // The bytes that count towards `kMaxBatchBytes`: keys, values and a few more for each change.
  size_t ApproximateSize() const { return encoded_.size(); }

 private:
  friend class DB;

  void Add(const internal::Change& change);

  std::string encoded_;
  size_t count_ = 0;
  absl::Status refusal_;
};

}  // namespace siftdb

#endif  // SIFTDB_WRITE_BATCH_H_
