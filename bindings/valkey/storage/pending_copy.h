// A `COPY` that is still being filled. The server wants the new key at once, so until then it is
// read from a snapshot of the original. Any thread may make any call.

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_PENDING_COPY_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_PENDING_COPY_H_

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "bindings/valkey/storage/layout.h"
#include "bindings/valkey/storage/view.h"

namespace siftdb::valkey {

class PendingCopy {
 public:
  // `original` has a snapshot.
  PendingCopy(const View& original, CollectionId target);

  CollectionId target() const { return target_; }
  bool is_over() const { return is_over_; }

  // What to read in place of the target; none once that is filled.
  std::optional<View> original() const;

  // Copies a little more. After an error it can be tried again.
  absl::Status Step();
  absl::Status Finish();

  // Nothing is written to the target after this returns.
  void Cancel();

 private:
  void End();

  const CollectionId target_;
  std::atomic<bool> is_over_ = false;

  std::mutex step_mutex_;
  std::string next_key_;

  // Apart from `step_mutex_`, so that a reader does not wait for a step.
  mutable std::mutex original_mutex_;
  std::optional<View> original_;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_PENDING_COPY_H_
