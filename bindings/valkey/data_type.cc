#include "bindings/valkey/data_type.h"

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "bindings/valkey/fork_bridge.h"
#include "bindings/valkey/keyspace.h"
#include "bindings/valkey/module.h"
#include "bindings/valkey/status.h"
#include "bindings/valkey/storage/change.h"

namespace siftdb::valkey {
namespace {

constexpr int kEncoding = 1;

enum Marker : uint64_t { kEndMarker = 0, kChunkMarker = 1, kFailureMarker = 2 };

absl::Status ExportCollection(const Collection& collection, ChunkSink sink) {
  SIFT_RETURN_IF_ERROR(collection.fault());
  if (IsForkedChild()) return ExportFromParent(collection.summary().id, sink);
  SIFT_ASSIGN_OR_RETURN(const View view, collection.Read());
  return view.Export(sink);
}

// The API gives a save no way to fail, but a file that lacks members must not replace a good one.
// So a child exits, which the server reports as a failed save. The server itself loses the file
// that it is writing, if any, so that renaming it into place fails.
void AbandonSave(Stream* stream, const absl::Status& cause) {
  std::string action = "save a key";
  if (const String* const key = api.key_of_stream(stream)) {
    Guarded([&] {
      action = absl::StrCat("save the key \"", absl::CHexEscape(std::string(BytesOf(key))), "\"");
      return absl::OkStatus();
    }).IgnoreError();
  }
  LogFailure(action, cause);
  if (IsForkedChild()) _exit(EXIT_FAILURE);
  NoteError(cause);
  char name[32];
  std::snprintf(name, sizeof name, "temp-%d.rdb", static_cast<int>(getpid()));
  unlink(name);
}

void SaveCollection(Stream* stream, void* value) {
  const auto& collection = *static_cast<const Collection*>(value);
  api.save_number(stream, collection.summary().stamp.series);
  api.save_number(stream, collection.summary().stamp.serial);
  const absl::Status status = Guarded([&] {
    return ExportCollection(collection, [&](std::string_view chunk) {
      api.save_number(stream, kChunkMarker);
      api.save_bytes(stream, chunk.data(), chunk.size());
      return absl::OkStatus();
    });
  });
  if (!status.ok()) AbandonSave(stream, status);
  api.save_number(stream, status.ok() ? kEndMarker : kFailureMarker);
}

void RewriteCollection(Stream* stream, String* key, void* value) {
  const auto& collection = *static_cast<const Collection*>(value);
  Stamp reached;
  std::string held;  // a chunk waits until it is known whether it is the last
  const auto emit_held = [&](Stamp after) {
    const std::string effect = Effect{std::exchange(reached, after), after, held}.Encode();
    api.emit_command(stream, "SIFT.APPLY", "sb", key, effect.data(), effect.size());
  };
  const absl::Status status = Guarded([&] {
    SIFT_RETURN_IF_ERROR(ExportCollection(collection, [&](std::string_view chunk) {
      // A part of the collection must not have the stamp of the whole.
      if (!held.empty()) emit_held(Stamp::Random());
      held = chunk;
      return absl::OkStatus();
    }));
    emit_held(collection.summary().stamp);
    return absl::OkStatus();
  });
  if (!status.ok()) AbandonSave(stream, status);
}

// Anyone may `RESTORE` anything, and the count is right only if each change adds a new member.
absl::Status CheckChunk(std::string_view chunk, std::optional<std::string>& last_member) {
  std::optional<std::string_view> previous = last_member;
  bool is_sound = true;
  SIFT_RETURN_IF_ERROR(ForEachChange(chunk, [&](const Change& change) {
    is_sound &= change.record.has_value() && !change.replaces && previous < change.member;
    previous = change.member;
  }));
  if (!is_sound) return absl::InvalidArgumentError("its members are not in order");
  if (previous.has_value()) last_member = std::string(*previous);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Collection>> ReadCollection(Stream* stream) {
  std::unique_ptr<Collection> collection = loaded->restart.NewCollection();
  collection->set_stamp({api.load_number(stream), api.load_number(stream)});
  const bool is_reused = loaded->restart.Reuse(*collection);
  // Only a client's `RESTORE` can be refused. Refusing a file would end the server, and refusing
  // the primary would leave a replica without the key.
  const bool may_refuse = (api.context_flags(nullptr) & (kLoading | kOnReplica)) == 0;

  std::optional<std::string> last_member;
  uint64_t marker = kEndMarker;
  while ((marker = api.load_number(stream)) == kChunkMarker) {
    size_t size = 0;
    const std::unique_ptr<char, void (*)(void*)> bytes(api.load_bytes(stream, &size), api.free);
    if (bytes == nullptr) break;
    if (is_reused || !collection->fault().ok()) continue;
    const std::string_view chunk(bytes.get(), size);
    SIFT_RETURN_IF_ERROR(CheckChunk(chunk, last_member));
    const absl::Status stored = Guarded([&] { return ApplyMakingRoom(*collection, chunk); });
    if (may_refuse) SIFT_RETURN_IF_ERROR(stored);
    if (!stored.ok()) MarkOutOfStep(*collection, stored);
  }
  if (api.has_read_failed(stream) != 0 || marker != kEndMarker)
    return absl::InvalidArgumentError("it was not saved whole");
  if (collection->summary().count == 0) loaded->sweeper.RequestRound();
  return collection;
}

void* LoadCollection(Stream* stream, int encoding) {
  std::unique_ptr<Collection> collection;
  const absl::Status status = Guarded([&] {
    if (encoding != kEncoding) return absl::UnimplementedError("a newer siftdb has saved it");
    SIFT_ASSIGN_OR_RETURN(collection, ReadCollection(stream));
    return absl::OkStatus();
  });
  if (!status.ok()) LogFailure("load a key", status);
  return collection.release();
}

void* CopyCollection(String* /*from*/, String* /*to*/, const void* value) {
  std::unique_ptr<Collection> copy;
  const absl::Status status = Guarded([&] {
    copy = static_cast<const Collection*>(value)->Copy();
    return absl::OkStatus();
  });
  if (!status.ok()) LogFailure("copy a key", status);
  return copy.release();
}

void FreeCollection(void* value) {
  // In a child, the locks that this takes may be held by threads that are not there.
  if (!IsForkedChild()) delete static_cast<Collection*>(value);
}

// Its own bytes, and its share of the filters.
size_t MemoryOfCollection(const void* value) {
  const int64_t count = static_cast<const Collection*>(value)->summary().count;
  return sizeof(Collection) + std::max<int64_t>(count, 0) * loaded->settings.filter_bits / 8;
}

}  // namespace

absl::Status RegisterDataType(Context* context) {
  TypeCallbacks callbacks = {.load = LoadCollection,
                             .save = SaveCollection,
                             .rewrite = RewriteCollection,
                             .memory_usage = MemoryOfCollection,
                             .free = FreeCollection,
                             .copy = CopyCollection};
  // The server wants exactly nine characters.
  collection_type = api.create_type(context, "siftdbset", kEncoding, &callbacks);
  if (collection_type == nullptr) return absl::AlreadyExistsError("the type siftdbset is taken");
  return absl::OkStatus();
}

}  // namespace siftdb::valkey
