// The thread that does what would otherwise hold the server's: it deletes the data of keys that are
// gone, and fills copies. What fails, as on a full disk, it tries again. Any thread may make any
// call but `Stop`.

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_JANITOR_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_JANITOR_H_

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "bindings/valkey/storage/id_registry.h"
#include "bindings/valkey/storage/pending_copy.h"
#include "bindings/valkey/storage/pressure.h"
#include "siftdb/db.h"

namespace siftdb::valkey {

class Janitor {
 public:
  Janitor(DB& db, IdRegistry& ids, Pressure& pressure);
  ~Janitor();

  void Fill(std::shared_ptr<PendingCopy> copy);
  // Some may be over already.
  std::vector<std::shared_ptr<PendingCopy>> copies() const;

  // Returns once the data of every key that is gone has been deleted.
  absl::Status DeleteReleased();

  // Ends the thread, and does what is left in the caller's.
  absl::Status Stop();

 private:
  void Run();
  void Join();
  // Whether to go on at once. Filling at full speed would stall the server's own writes.
  bool StepCopies();

  DB& db_;
  IdRegistry& ids_;
  Pressure& pressure_;

  std::mutex deletion_mutex_;
  std::vector<IdRange> undeleted_;  // the last go first
  bool is_by_size_ = false;

  mutable std::mutex mutex_;
  std::condition_variable woken_;
  std::vector<std::shared_ptr<PendingCopy>> copies_;
  bool is_stopping_ = false;

  std::thread thread_;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_JANITOR_H_
