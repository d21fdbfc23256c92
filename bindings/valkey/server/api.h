// The part of the server's module API that siftdb uses, as described in the "Modules API
// reference". No package ships the server's header. The numbers and layouts here are its binary
// interface, which Valkey and Redis share.

#ifndef SIFTDB_BINDINGS_VALKEY_SERVER_API_H_
#define SIFTDB_BINDINGS_VALKEY_SERVER_API_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"

namespace siftdb::valkey {

// Opaque, and owned by the server.
struct BlockedClient;
struct CallReply;
struct CommandHandle;
struct Context;
struct InfoContext;
struct KeyHandle;
struct PendingCommand;
struct ScanCursor;
struct ServerInfo;
struct Stream;
struct String;
struct TypeHandle;

struct CommandInfo;  // in command_info.h

inline constexpr int kOk = 0;
inline constexpr int kFailed = 1;

enum KeyMode : int { kRead = 1, kReadWrite = 3 };
inline constexpr int kAbsentKey = 0;  // from `key_type`

enum ContextFlag : int {
  kInScript = 1 << 0,
  kInTransaction = 1 << 1,
  kOnReplica = 1 << 3,
  kFromPrimary = 1 << 12,
  kLoading = 1 << 13,
  kDeniesBlocking = 1 << 21,
};

inline constexpr int kNotOwnCalls = 1;  // for `filter_commands`

enum ModuleOption : int {
  kHandlesReadErrors = 1 << 0,
  kSignalsChangesItself = 1 << 1,
  kHandlesAtomicSlotMigration = 1 << 5,
};

enum NotificationClass : int { kGenericEvents = 1 << 2, kModuleEvents = 1 << 13 };

struct ServerEvent {
  uint64_t id;
  uint64_t data_version = 1;
};
inline constexpr ServerEvent kLoadingEvent = {3};
inline constexpr ServerEvent kShutdownEvent = {5};
enum LoadingStep : uint64_t { kAofLoadBegins = 1, kLoadEnded = 3 };

struct TypeCallbacks {
  uint64_t version = 3;  // which ends with `defragment`
  void* (*load)(Stream*, int encoding) = nullptr;
  void (*save)(Stream*, void* value) = nullptr;
  void (*rewrite)(Stream*, String* key, void* value) = nullptr;
  size_t (*memory_usage)(const void* value) = nullptr;
  void* digest = nullptr;
  void (*free)(void* value) = nullptr;
  void* load_auxiliary = nullptr;
  void* save_auxiliary = nullptr;
  int auxiliary_triggers = 0;
  void* free_effort = nullptr;
  void* unlink = nullptr;
  void* (*copy)(String* from, String* to, const void* value) = nullptr;
  void* defragment = nullptr;
};

using CommandCallback = int (*)(Context*, String** arguments, int count);
using EventCallback = void (*)(Context*, ServerEvent, uint64_t step, void* data);
using ScanCallback = void (*)(Context*, String* name, KeyHandle*, void* data);

struct Api {
  void (*describe_module)(Context*, const char* name, int version, int api_version);
  int (*is_module_loaded)(const char* name);
  void (*set_options)(Context*, int options);
  void (*log)(Context*, const char* level, const char* format, ...);
  int (*context_flags)(Context*);
  int (*subscribe)(Context*, ServerEvent, EventCallback);
  uint64_t (*create_timer)(Context*, long long delay_ms, void (*)(Context*, void*), void* data);
  int (*are_writes_paused)();
  int (*server_version)();  // 0x00MMmmpp

  int (*create_command)(Context*, const char* name, CommandCallback, const char* flags,
                        int first_key, int last_key, int key_step);
  CommandHandle* (*find_command)(Context*, const char* name);
  int (*describe_command)(CommandHandle*, const CommandInfo*);
  TypeHandle* (*create_type)(Context*, const char* name, int encoding, TypeCallbacks*);

  const char* (*string_bytes)(const String*, size_t* size);
  void (*free)(void*);

  KeyHandle* (*open_key)(Context*, String* name, int mode);
  void (*close_key)(KeyHandle*);
  int (*key_type)(KeyHandle*);
  long long (*key_deadline)(KeyHandle*);  // -1 for none
  int (*delete_key)(KeyHandle*);
  TypeHandle* (*module_type)(KeyHandle*);
  void* (*module_value)(KeyHandle*);
  int (*set_module_value)(KeyHandle*, TypeHandle*, void* value);
  int (*signal_change)(Context*, String* name);
  int (*notify)(Context*, int event_class, const char* event, String* name);
  int (*replicate)(Context*, const char* command, const char* format, ...);
  int (*replicate_verbatim)(Context*);

  int (*select_database)(Context*, int number);
  ScanCursor* (*create_cursor)();
  void (*restart_cursor)(ScanCursor*);
  void (*destroy_cursor)(ScanCursor*);
  int (*scan)(Context*, ScanCursor*, ScanCallback, void* data);

  int (*reply_error)(Context*, const char* text);
  int (*reply_status)(Context*, const char* text);
  int (*reply_integer)(Context*, long long);
  int (*reply_bytes)(Context*, const char*, size_t);
  int (*reply_null)(Context*);
  int (*reply_array)(Context*, long size);

  // Null if Valkey will not have this client wait.
  BlockedClient* (*block_client)(Context*, CommandCallback on_unblock, CommandCallback on_timeout,
                                 void (*free_data)(Context*, void*), long long timeout_ms);
  int (*unblock_client)(BlockedClient*, void* data);
  Context* (*context_of_blocked)(BlockedClient*);
  Context* (*lasting_context)(Context*);
  void (*free_context)(Context*);

  void* (*filter_commands)(Context*, void (*)(PendingCommand*), int flags);
  const String* (*pending_argument)(PendingCommand*, int position);

  CallReply* (*call)(Context*, const char* command, const char* format, ...);
  CallReply* (*call_element)(CallReply*, size_t index);
  const char* (*call_bytes)(CallReply*, size_t* size);
  void (*free_call)(CallReply*);

  void (*save_number)(Stream*, uint64_t);
  uint64_t (*load_number)(Stream*);
  void (*save_bytes)(Stream*, const char*, size_t);
  char* (*load_bytes)(Stream*, size_t* size);
  int (*has_read_failed)(Stream*);
  const String* (*key_of_stream)(Stream*);  // may be null
  void (*emit_command)(Stream*, const char* command, const char* format, ...);

  int (*register_info)(Context*, void (*)(InfoContext*, int is_crash_report));
  int (*info_section)(InfoContext*, const char* name);
  int (*info_number)(InfoContext*, const char* field, unsigned long long);
  int (*info_text)(InfoContext*, const char* field, const char*);
  ServerInfo* (*server_info)(Context*, const char* section);
  const char* (*server_info_field)(ServerInfo*, const char* field);
  void (*free_server_info)(Context*, ServerInfo*);

  // Null in servers that are too old for them.
  int (*set_acl_categories)(CommandHandle*, const char* categories);
  int (*must_obey_client)(Context*);

  bool is_valkey;
};

inline constinit Api api = {};

// Fills `api`. On an error, the calls that the server does have are there all the same.
absl::Status BindApi(Context* context);

inline std::string_view BytesOf(const String* string) {
  size_t size = 0;
  const char* const bytes = api.string_bytes(string, &size);
  return {bytes, size};
}

// Whether the command is from the primary, the append-only file, or a server that hands over a
// slot.
bool MustObey(Context* context);

// A field of `INFO`, or 0.
int64_t ServerNumber(Context* context, const char* section, const char* field);

// To the server's log, from any thread.
void LogNotice(std::string_view text);
void LogFailure(std::string_view action, const absl::Status& cause);

// The message of `status`, which is never empty.
std::string_view CauseOf(const absl::Status& status);

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_SERVER_API_H_
