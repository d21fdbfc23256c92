// Loading the module, and following the server's life from then on.

#include "bindings/valkey/module.h"

#include <cerrno>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "bindings/valkey/commands/table.h"
#include "bindings/valkey/data_type.h"
#include "bindings/valkey/descriptors.h"
#include "bindings/valkey/fork_bridge.h"
#include "bindings/valkey/info.h"
#include "bindings/valkey/server/api.h"
#include "bindings/valkey/status.h"
#include "siftdb/db.h"

namespace siftdb::valkey {
namespace {

constexpr const char* kModuleName = "siftdb";
constexpr const char* kDirectory = "siftdb";  // in the server's own, which is the current one
constexpr long long kTickMs = 100;

void TryTo(std::string_view action, absl::FunctionRef<absl::Status()> work) {
  if (const absl::Status status = Guarded(work); !status.ok()) LogFailure(action, status);
}

void OnTick(Context* context, void* /*data*/) {
  // Timers do not run while the server loads, so by now it has, or had nothing to load.
  TryTo("finish loading", [&] { return loaded->restart.Finish(context); });
  TryTo("sweep", [&] { return loaded->sweeper.Step(context); });
  TryTo("follow the primary", [&] { return loaded->primary_link.Step(context); });
  api.create_timer(context, kTickMs, OnTick, nullptr);
}

void OnLoading(Context* context, ServerEvent /*event*/, uint64_t step, void* /*data*/) {
  TryTo("reuse the local files", [&] {
    if (step == kAofLoadBegins) loaded->restart.OnAofLoad(context);
    return step == kLoadEnded ? loaded->restart.Finish(context) : absl::OkStatus();
  });
}

// The server has saved by now, and will exit whatever happens.
void OnShutdown(Context* context, ServerEvent /*event*/, uint64_t /*step*/, void* /*data*/) {
  TryTo("keep the local files", [&] {
    if (has_seen_damage) return absl::DataLossError("they are damaged, and will be rebuilt");
    return loaded->restart.HandOver(context);
  });
  TryTo("close the database", [] { return loaded->store.db->Close(); });
}

void OnDatabaseEvent(const Event& event) {
  if (event.kind != Event::Kind::kBackgroundError) return;
  NoteError(event.error);
  LogFailure("flush or compact", event.error);
}

absl::StatusOr<std::unique_ptr<Module>> OpenModule(Context* context, std::span<String*> arguments) {
  std::vector<std::string_view> words;
  for (const String* argument : arguments) words.push_back(BytesOf(argument));
  SIFT_ASSIGN_OR_RETURN(const Settings settings, Settings::Parse(words));
  Options options = settings.ToOptions();
  options.on_event = OnDatabaseEvent;
  options.max_open_files = MakeRoomForOpenFiles(context);

  const std::filesystem::path path = std::filesystem::absolute(kDirectory);
  Handover handover;
  absl::StatusOr<std::unique_ptr<DB>> db = OpenAndTakeHandover(path, options, handover);
  if (absl::IsUnavailable(db.status())) {
    return absl::UnavailableError(absl::StrCat(
        path.native(), " is in use by another server; give each server a `dir` of its own"));
  }
  SIFT_RETURN_IF_ERROR(db.status());
  has_seen_damage = false;  // any so far was in files that are now gone
  return std::make_unique<Module>(settings, *std::move(db), handover);
}

// With no key it fails either way, but for another reason.
bool HasDelCommand(Context* context) {
  CallReply* const reply = api.call(context, "DEL", "");
  if (reply == nullptr) return errno != ENOENT;
  api.free_call(reply);
  return true;
}

absl::Status Load(Context* context, std::span<String*> arguments) {
  SIFT_RETURN_IF_ERROR(BindApi(context));
  if (api.is_module_loaded(kModuleName) != 0) return absl::AlreadyExistsError("it already is");
  api.describe_module(
      context, kModuleName,
      SIFTDB_VERSION_MAJOR * 10'000 + SIFTDB_VERSION_MINOR * 100 + SIFTDB_VERSION_PATCH, 1);
  // Asynchronous loading is not offered, so the server puts a full sync in a file before it drops
  // its keys, and keeps them if that fails. Redis may give Valkey's bit another meaning.
  api.set_options(context, kHandlesReadErrors | kSignalsChangesItself |
                               (api.is_valkey ? kHandlesAtomicSlotMigration : 0));

  if (!HasDelCommand(context))
    return absl::FailedPreconditionError("DEL is renamed, so no emptied key could be removed");
  SIFT_ASSIGN_OR_RETURN(std::unique_ptr<Module> opened, OpenModule(context, arguments));
  SIFT_RETURN_IF_ERROR(RegisterDataType(context));
  SIFT_RETURN_IF_ERROR(RegisterCommands(context));
  SIFT_RETURN_IF_ERROR(BridgeForks(opened->store, NoteError));
  loaded = opened.release();
  loaded->primary_link.Watch(context);
  api.register_info(context, ReportInfo);
  api.subscribe(context, kLoadingEvent, OnLoading);
  api.subscribe(context, kShutdownEvent, OnShutdown);
  api.create_timer(context, kTickMs, OnTick, nullptr);
  return absl::OkStatus();
}

}  // namespace

absl::Status ApplyMakingRoom(Collection& collection, std::string_view changes) {
  absl::Status stored = collection.Apply(changes);
  if (!absl::IsResourceExhausted(stored) || (api.context_flags(nullptr) & kLoading) == 0)
    return stored;
  // The server may be freeing its old keys on another thread.
  while (ServerNumber(nullptr, "memory", "lazyfree_pending_objects") > 0)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  // A key is lost already, and another attempt for each of the rest would cost a flush.
  if (loaded->store.faulty_count > 0) return stored;
  SIFT_RETURN_IF_ERROR(loaded->store.janitor.DeleteReleased());
  DB& db = *loaded->store.db;
  SIFT_RETURN_IF_ERROR(db.Resume());
  // That frees only what it needs itself. A merge that does not fit need not stop the write.
  SIFT_RETURN_IF_ERROR(db.Flush());
  db.WaitForCompactions().IgnoreError();
  return collection.Apply(changes);
}

void MarkOutOfStep(Collection& collection, const absl::Status& cause) {
  if (!collection.fault().ok()) return;
  NoteError(cause);
  LogFailure("keep a key in step", cause);
  collection.Fail(absl::FailedPreconditionError(
      absl::StrCat("this server's copy of the key is out of step: ", std::string(CauseOf(cause)))));
}

}  // namespace siftdb::valkey

// Valkey also looks for this name.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int RedisModule_OnLoad(siftdb::valkey::Context* context,
                                                                 siftdb::valkey::String** arguments,
                                                                 int count) {
  namespace valkey = siftdb::valkey;
  const absl::Status status = valkey::Guarded([&] {
    return valkey::Load(context, {arguments, arguments + count});
  });
  if (status.ok()) return valkey::kOk;
  if (valkey::api.log != nullptr) valkey::LogFailure("be loaded", status);
  return valkey::kFailed;
}
