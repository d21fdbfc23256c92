// Optimistic, serializable transactions across families.
//
//   absl::Status done = db->Transact([&](siftdb::Transaction& txn) {
//     absl::StatusOr<std::string> count = txn.Get("count");
//     return count.ok() ? txn.Put("count", *count + "|") : count.status();
//   });
//
// A transaction reads from one snapshot, under its own writes, and takes no lock. It and its parts
// and iterators are for one thread at a time, and are safe to destroy after their database.

#ifndef SIFTDB_TRANSACTION_H_
#define SIFTDB_TRANSACTION_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "siftdb/export.h"
#include "siftdb/iterator.h"
#include "siftdb/key_space.h"
#include "siftdb/options.h"

namespace siftdb {

namespace internal {
class TransactionState;
}

// A transaction's reads and writes in one family. They mean what they do in a `KeySpace`, and are
// `FailedPrecondition` once it has ended. After a write that was refused, `Commit` is refused too.
class SIFTDB_EXPORT TransactionPart {
 public:
  absl::StatusOr<std::string> Get(std::string_view key);
  absl::StatusOr<bool> Contains(std::string_view key);

  // It sees the transaction's writes up to its creation. Each stretch of keys that it passes counts
  // as read. The options may name no snapshot.
  Iterator NewIterator(const ReadOptions& options = {});
  absl::Status Scan(const ReadOptions& options,
                    absl::FunctionRef<bool(std::string_view key, std::string_view value)> visit);

  absl::Status Put(std::string_view key, std::string_view value);
  absl::Status Delete(std::string_view key);
  absl::Status Merge(std::string_view key, std::string_view operand);

 private:
  friend class DB;
  friend class Transaction;

  TransactionPart(std::shared_ptr<internal::TransactionState> state,
                  std::shared_ptr<internal::ColumnFamily> family);

  std::shared_ptr<internal::TransactionState> state_;
  std::shared_ptr<internal::ColumnFamily> family_;
};

// Its own reads and writes are in the default family. Destroying it abandons it.
class SIFTDB_EXPORT Transaction final : public TransactionPart {
 public:
  Transaction(Transaction&&) noexcept = default;
  Transaction& operator=(Transaction&& other) noexcept;
  ~Transaction();

  // `family` must be of the same open database.
  TransactionPart In(const KeySpace& family);

  // Makes all of its writes, or none, and ends it. `Aborted` if anything that it has read has since
  // been written, has expired or has been dropped: a key, present or absent, or any key in a range
  // that it has scanned. Writes alone never conflict.
  absl::Status Commit(const WriteOptions& options = {});

 private:
  friend class DB;

  Transaction(std::shared_ptr<internal::TransactionState> state,
              std::shared_ptr<internal::ColumnFamily> family);
};

}  // namespace siftdb

#endif  // SIFTDB_TRANSACTION_H_
