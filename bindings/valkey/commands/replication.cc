// The commands that serve replication and the append-only file.

#include "bindings/valkey/commands/handlers.h"
#include "bindings/valkey/module.h"
#include "bindings/valkey/status.h"
#include "bindings/valkey/storage/change.h"

namespace siftdb::valkey {
namespace {

absl::Status ApplyEffect(Context* context, Collection& collection, std::string_view encoded) {
  SIFT_ASSIGN_OR_RETURN(const Effect effect, Effect::Decode(encoded));
  const Stamp present = collection.summary().stamp;
  collection.set_stamp(effect.after);  // also after a fault, which is all that skimming does
  if (present != effect.before)
    return absl::FailedPreconditionError("it has missed a write, or had one of its own");
  absl::Status stored = ApplyMakingRoom(collection, effect.changes);
  // The replica will acknowledge this write whatever happens, though no later one until it has
  // room.
  const bool is_replicating = (api.context_flags(context) & (kOnReplica | kLoading)) == kOnReplica;
  if (!is_replicating || !absl::IsResourceExhausted(stored)) return stored;
  loaded->primary_link.NoteFullDisk(stored);
  return collection.ApplyInMemory(effect.changes);
}

}  // namespace

absl::Status ApplyCommand(const Request& request) {
  if (!MustObey(request.context))
    return absl::PermissionDeniedError("SIFT.APPLY is only for replication; use SIFT.ADD");
  SIFT_ASSIGN_OR_RETURN(OpenKey key, OpenKey::Open(request.context, request.key_name, kReadWrite));
  if (key.collection() == nullptr) key.Set(loaded->restart.NewCollection());
  Collection& collection = *key.collection();
  const bool had_fault = !collection.fault().ok();
  const absl::Status applied =
      Guarded([&] { return ApplyEffect(request.context, collection, request.arguments[0]); });
  if (!applied.ok()) MarkOutOfStep(collection, applied);
  if (applied.ok() && collection.summary().count == 0) loaded->sweeper.RequestRound();

  // Also after a failure: this server's append-only file can then still rebuild the key.
  api.replicate_verbatim(request.context);
  api.signal_change(request.context, request.key_name);
  api.notify(request.context, kModuleEvents, "sift.apply", request.key_name);
  // The server logs each error that it would send its primary, so one for a key is enough.
  if (!had_fault) SIFT_RETURN_IF_ERROR(applied);
  api.reply_status(request.context, "OK");
  return absl::OkStatus();
}

// `WAIT` covers only what its own connection has written. An add that finds all its members there
// writes nothing, though no replica may have them yet. And a replica that is out of step stops
// here.
absl::Status FenceCommand(const Request& request) {
  api.replicate_verbatim(request.context);
  api.reply_status(request.context, "OK");
  return absl::OkStatus();
}

}  // namespace siftdb::valkey
