// The value of one server key: members on disk, and a few numbers about them in memory. It belongs
// to the server's thread, but any thread may destroy it, which has its data deleted.
//
// The database drops expired members without telling anyone. To keep the count exact all the same,
// each deadline has a tally of its members, which is taken off the count when that time has come.

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_COLLECTION_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_COLLECTION_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bindings/valkey/storage/change_batch.h"
#include "bindings/valkey/storage/layout.h"
#include "bindings/valkey/storage/pending_copy.h"
#include "bindings/valkey/storage/stamp.h"
#include "bindings/valkey/storage/store.h"
#include "bindings/valkey/storage/view.h"

namespace siftdb::valkey {

struct Summary {
  CollectionId id{};
  Stamp stamp = {};
  int64_t count = 0;                     // with the expired members whose tallies are still there
  Deadline next_deadline = kNoDeadline;  // no tally is earlier
};

class Collection {
 public:
  explicit Collection(Store& store);
  Collection(const Collection&) = delete;
  Collection& operator=(const Collection&) = delete;
  ~Collection();

  const Summary& summary() const { return summary_; }
  void set_stamp(Stamp stamp) { summary_.stamp = stamp; }

  // Why the data here is not what the server's history says, if it is not. Every read and write
  // then fails with that, since any answer could be wrong.
  const absl::Status& fault() const { return fault_; }
  void Fail(const absl::Status& cause);

  // Becomes the collection that an earlier run left on disk, whose id is reserved. Ends a fault.
  void Adopt(const Summary& kept);

  absl::StatusOr<View> Read() const;

  // All or nothing.
  absl::Status Apply(std::string_view changes);
  // The same, for a write that cannot be refused. It is stored when the disk has room.
  absl::Status ApplyInMemory(std::string_view changes);

  // Takes up to `limit` tallies that are due off the count. True if no more are due.
  absl::StatusOr<bool> Settle(size_t limit);
  absl::StatusOr<int64_t> Count();

  // Takes the same time however many members there are.
  std::unique_ptr<Collection> Copy() const;
  // Null unless this is a copy or had a write in memory. It may be over by now.
  std::shared_ptr<const PendingCopy> filling() const { return filling_; }

 private:
  struct DueTallies;

  absl::StatusOr<DueTallies> FindDueTallies(size_t limit) const;
  // False if nothing is being filled, so that the changes have to be stored.
  absl::StatusOr<bool> Defer(std::string_view changes, const ChangeBatch& batch);
  void AddToSummary(const ChangeBatch& batch);
  void SetNextDeadline(Deadline deadline);

  Store& store_;
  Summary summary_;
  absl::Status fault_;
  std::shared_ptr<PendingCopy> filling_;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_COLLECTION_H_
