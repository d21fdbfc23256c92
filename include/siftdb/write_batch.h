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
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "siftdb/export.h"

namespace siftdb {

class KeySpace;

namespace internal {
struct Change;
class Tree;
enum class FamilyId : uint32_t;
}  // namespace internal

class SIFTDB_EXPORT WriteBatch {
 public:
  // Adds changes to one family. Good until the batch is cleared, moved or destroyed.
  class Part {
   public:
    void Put(std::string_view key, std::string_view value);
    void Delete(std::string_view key);
    void DeleteRange(std::string_view lower_bound, std::string_view upper_bound);
    void Merge(std::string_view key, std::string_view operand);

   private:
    friend class WriteBatch;

    Part(WriteBatch& batch, internal::FamilyId place) : batch_(&batch), place_(place) {}

    WriteBatch* batch_;
    internal::FamilyId place_;
  };

  WriteBatch() = default;
  WriteBatch(const WriteBatch&) = default;
  WriteBatch& operator=(const WriteBatch&) = default;
  // These leave `other` empty.
  WriteBatch(WriteBatch&& other) noexcept;
  WriteBatch& operator=(WriteBatch&& other) noexcept;

  // These go to the key space that writes the batch. A change that is invalid, or exceeds a limit
  // in <siftdb/limits.h>, is not copied. It makes `Write` refuse the whole batch until `Clear`.
  void Put(std::string_view key, std::string_view value) { Unnamed().Put(key, value); }
  void Delete(std::string_view key) { Unnamed().Delete(key); }
  void DeleteRange(std::string_view lower_bound, std::string_view upper_bound) {
    Unnamed().DeleteRange(lower_bound, upper_bound);
  }
  void Merge(std::string_view key, std::string_view operand) { Unnamed().Merge(key, operand); }

  // `family` must be of the open database that writes the batch.
  Part In(const KeySpace& family);

  void Clear();

  size_t Count() const { return count_; }

  // The bytes that count towards `kMaxBatchBytes`: keys, values and a few more for each change.
  size_t ApproximateSize() const { return encoded_.size(); }

 private:
  friend class KeySpace;

  Part Unnamed() { return {*this, internal::FamilyId{}}; }
  void Add(const internal::Change& change);

  // In place of its family's id, a change has 0 for none, or its position in `families_` plus one.
  std::string encoded_;
  std::vector<std::shared_ptr<internal::Tree>> families_;
  size_t count_ = 0;
  bool has_merges_ = false;
  absl::Status refusal_;
};

}  // namespace siftdb

#endif  // SIFTDB_WRITE_BATCH_H_
