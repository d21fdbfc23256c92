// A `COPY` that is still being filled. The server wants the new key at once, so until then it is
// read from a snapshot of the original, and written to an overlay. Any thread may make any call
// but `MakeRoomFor`, which is for the server's.

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_PENDING_COPY_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_PENDING_COPY_H_

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bindings/valkey/storage/layout.h"
#include "bindings/valkey/storage/overlay.h"
#include "bindings/valkey/storage/view.h"

namespace siftdb::valkey {

class PendingCopy {
 public:
  static constexpr size_t kStepBytes = size_t{64} << 10;

  // `original` has a snapshot. If it is the target itself, only the overlay is left to store.
  PendingCopy(const View& original, CollectionId target);

  CollectionId target() const { return target_; }
  bool is_over() const { return is_over_; }
  bool has_step_failed() const { return has_step_failed_; }

  // What to read in place of the target; none once that is filled.
  std::optional<View> original() const;

  // Takes a write to the target, all or nothing. False once that is filled, and takes its own.
  absl::StatusOr<bool> Defer(std::string_view changes, const Tallies& tallies);
  // Whether so much is deferred that writers should wait, if they can.
  bool is_crowded() const;

  // Past four times that, a writer has to copy sixteen times what it adds, which bounds the memory.
  absl::Status MakeRoomFor(size_t size_bytes);

  // Copies a little more. After an error it can be tried again.
  absl::Status Step();
  absl::Status Finish();

  // Nothing is written to the target after this returns.
  void Cancel();

 private:
  size_t deferred_bytes() const;
  absl::Status CopyOriginal(const View& from);
  absl::Status StoreOverlay(DB& db);
  // Under both locks. Returns the overlay, which may take a while to free.
  std::shared_ptr<Overlay> End();

  const CollectionId target_;
  std::atomic<bool> is_over_ = false;
  std::atomic<bool> has_step_failed_ = false;
  size_t owed_bytes_ = 0;  // by writers, which are all in the server's thread

  std::mutex step_mutex_;
  std::string next_key_;      // empty once the original is copied
  size_t stored_writes_ = 0;  // of the overlay's log

  // Apart from `step_mutex_`, so that the server does not wait for a step.
  mutable std::mutex original_mutex_;
  std::optional<View> original_;      // without the overlay
  std::shared_ptr<Overlay> overlay_;  // null once it is over
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_PENDING_COPY_H_
