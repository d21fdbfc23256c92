// Changes that `Write` applies in order, all or nothing.
//
//   siftdb::WriteBatch batch;
//   batch.Put("user/7", name);
//   batch.In(by_name).Put(name, "user/7");
//   absl::Status written = db->Write(batch);
//
// A batch copies its arguments. Several threads may read or write out one batch at a time; changing
// it needs a single thread.

#ifndef SIFTDB_WRITE_BATCH_H_
#define SIFTDB_WRITE_BATCH_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "siftdb/export.h"
#include "siftdb/mutation.h"

namespace siftdb {

class KeySpace;

namespace internal {
struct Change;
class ColumnFamily;

struct BatchRefusal {
  absl::Status cause;
  std::string key;
  std::optional<std::string> family;
};
}  // namespace internal

class SIFTDB_EXPORT WriteBatch {
 public:
  // Adds changes to one family. Like a reference, it stays with its batch object, whatever that
  // is cleared of, assigned or moved from. Once the batch is destroyed it does nothing.
  class Part {
   public:
    void Put(std::string_view key, std::string_view value);
    void Delete(std::string_view key);
    void DeleteRange(std::string_view lower_bound, std::string_view upper_bound);
    void Merge(std::string_view key, std::string_view operand);
    void Add(const Mutation& mutation);

   private:
    friend class WriteBatch;

    Part(std::shared_ptr<WriteBatch*> batch, std::shared_ptr<internal::ColumnFamily> family)
        : batch_(std::move(batch)), family_(std::move(family)) {}
    void AddChange(internal::Change change);

    std::shared_ptr<WriteBatch*> batch_;
    std::shared_ptr<internal::ColumnFamily> family_;
  };

  WriteBatch() = default;
  WriteBatch(const WriteBatch& other);
  WriteBatch& operator=(const WriteBatch& other);
  ~WriteBatch();
  // These leave `other` empty.
  WriteBatch(WriteBatch&& other) noexcept;
  WriteBatch& operator=(WriteBatch&& other) noexcept;

  // These go to the key space that writes the batch. A change that is invalid, or exceeds a limit
  // in <siftdb/limits.h>, is not copied. It makes `Write` refuse the whole batch until `Clear`.
  void Put(std::string_view key, std::string_view value);
  void Delete(std::string_view key);
  void DeleteRange(std::string_view lower_bound, std::string_view upper_bound);
  void Merge(std::string_view key, std::string_view operand);

  // Any of the four, with a deadline of its own if it has one. Its `family` is ignored.
  void Add(const Mutation& mutation);

  // Adds all the changes of `other`, in their families.
  void Append(const WriteBatch& other);

  // Visits the changes in order, but for empty ranges. `visit` may not change the batch.
  void ForEach(absl::FunctionRef<void(const Mutation&)> visit) const;

  // `family` must be of the open database that writes the batch.
  Part In(const KeySpace& family);

  void Clear();

  size_t Count() const { return count_; }

  // The bytes that count towards `kMaxBatchBytes`: keys, values and a few more for each change.
  size_t ApproximateSize() const { return encoded_.size(); }

 private:
  friend class KeySpace;

  void AddChange(const internal::Change& change, const std::string* family);
  void AddFamily(const std::shared_ptr<internal::ColumnFamily>& family);

  std::shared_ptr<WriteBatch*> self_;  // for its parts
  // In place of its family's id, a change has that plus one, or 0 for none.
  std::string encoded_;
  std::vector<std::shared_ptr<internal::ColumnFamily>> families_;
  size_t count_ = 0;
  size_t largest_value_bytes_ = 0;
  bool is_unusual_ = false;  // it has merges, or deadlines
  std::optional<internal::BatchRefusal> refusal_;
};

}  // namespace siftdb

#endif  // SIFTDB_WRITE_BATCH_H_
