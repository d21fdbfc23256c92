// Read-modify-write without the read: `Merge` stores an operand, and reads and compactions apply
// it.

#ifndef SIFTDB_MERGE_OPERATOR_H_
#define SIFTDB_MERGE_OPERATOR_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "siftdb/export.h"

namespace siftdb {

// Called from any thread, several at once. The results must depend on the arguments alone. It must
// not throw, nor use any database.
class SIFTDB_EXPORT MergeOperator {
 public:
  virtual ~MergeOperator() = default;

  // Stored with the family, so it must change if the meaning of operands does. Not empty. Names
  // that start with "siftdb." are the built-in operators'.
  virtual std::string_view name() const = 0;

  // Applies `operand` to `value`, which is empty and `exists` false if the key had none. An error
  // is returned by every read of the key until it is put or deleted; nothing is lost by it.
  virtual absl::Status Apply(std::string_view key, std::string_view operand, bool exists,
                             std::string& value) const = 0;

  // Optional: refuses a bad operand before it is written.
  virtual absl::Status Check(std::string_view /*operand*/) const { return absl::OkStatus(); }

  // Optional: makes `earlier` do the work of itself and then `later`, or returns false and leaves
  // it alone. Lets a compaction shorten a list of operands whose value lies in an older table.
  virtual bool Combine(std::string& /*earlier*/, std::string_view /*later*/) const { return false; }
};

// Adds signed 64-bit numbers written in decimal, such as "1" and "-20". An absent key counts as 0,
// and sums wrap around.
SIFTDB_EXPORT std::shared_ptr<const MergeOperator> CounterOperator();

// Appends the operand, after `separator` if the key has a value.
SIFTDB_EXPORT std::shared_ptr<const MergeOperator> AppendOperator(std::string_view separator = "");

}  // namespace siftdb

#endif  // SIFTDB_MERGE_OPERATOR_H_
