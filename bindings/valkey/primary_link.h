// Keeps a replica from acknowledging writes that it lacks. For the server's thread.
//
// The server counts a command from its primary as done even if it fails, and Valkey lets no module
// block that link. So a replica whose disk is full, or that has a key out of step, *holds* the link
// by pausing writes: the next one waits unread, and the offset that `WAIT` and elections go by
// stays before it. If waiting cannot help, the link is closed. The server never resumes a link that
// was waiting, so a full sync follows.

#ifndef SIFTDB_BINDINGS_VALKEY_PRIMARY_LINK_H_
#define SIFTDB_BINDINGS_VALKEY_PRIMARY_LINK_H_

#include <chrono>

#include "absl/status/status.h"
#include "bindings/valkey/server/api.h"
#include "bindings/valkey/storage/store.h"

namespace siftdb::valkey {

class PrimaryLink {
 public:
  explicit PrimaryLink(Store& store) : store_(store) {}

  // Has the server show it each command before that runs. A timer would be too late, since the
  // request for an acknowledgement arrives together with the write that fails.
  void Watch(Context* context);

  // The link is then held until the database takes writes again.
  void NoteFullDisk(const absl::Status& error) { full_disk_ = error; }

  bool is_held() const { return !refusal_.ok(); }
  // An error while the link is held, since every answer may then be stale.
  absl::Status CheckFollowing(Context* context) const;

  // Ends a hold whose time has come.
  absl::Status Step(Context* context);

 private:
  using Clock = std::chrono::steady_clock;

  bool must_hold() const { return store_.faulty_count > 0 || !full_disk_.ok(); }
  absl::Status BeforeCommand(PendingCommand* command);
  absl::Status Hold();
  absl::Status Close(Context* context);

  Store& store_;
  Context* context_ = nullptr;  // a command that has not begun has none of its own
  absl::Status full_disk_;
  absl::Status refusal_;
  Clock::time_point waiting_since_;   // the hold's start, or the last full sync's
  std::chrono::seconds patience_{0};  // how long to wait from then for the next
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_PRIMARY_LINK_H_
