// The state of the loaded module. The server's callbacks carry no pointer of ours, so there is one
// global, which is never destroyed: the server may free values until the process ends.

#ifndef SIFTDB_BINDINGS_VALKEY_MODULE_H_
#define SIFTDB_BINDINGS_VALKEY_MODULE_H_

#include <atomic>
#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "bindings/valkey/primary_link.h"
#include "bindings/valkey/restart.h"
#include "bindings/valkey/settings.h"
#include "bindings/valkey/storage/handover.h"
#include "bindings/valkey/storage/stamp.h"
#include "bindings/valkey/storage/store.h"
#include "bindings/valkey/sweeper.h"
#include "bindings/valkey/throttle.h"

namespace siftdb::valkey {

struct Module {
  Module(const Settings& given, std::unique_ptr<DB> db, const Handover& handover)
      : settings(given),
        store(std::move(db), size_t{given.write_buffer_mb} << 20),
        restart(store, handover) {}

  Stamp NewStamp() {
    ++last_stamp.serial;
    return last_stamp;
  }

  const Settings settings;
  Store store;
  Restart restart;
  Sweeper sweeper{store};
  Throttle throttle{store.pressure, settings.delay_replies != 0};
  PrimaryLink primary_link{store};
  Stamp last_stamp = Stamp::Random();
};

inline constinit Module* loaded = nullptr;

// Damaged files are not kept for the next start, which then builds them again.
inline constinit std::atomic<bool> has_seen_damage = false;

// For every error that may have come from the database, in any thread.
inline void NoteError(const absl::Status& error) {
  if (absl::IsDataLoss(error)) has_seen_damage = true;
}

// `Collection::Apply`, but a load, which can be neither refused nor put off, takes back the room of
// the keys that are gone if the disk is full. At any other time that would hold up the clients.
absl::Status ApplyMakingRoom(Collection& collection, std::string_view changes);

// For a write that the server has to obey but could not store. On a replica a full sync follows.
void MarkOutOfStep(Collection& collection, const absl::Status& cause);

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_MODULE_H_
