#include "bindings/valkey/server/api.h"

#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace siftdb::valkey {

absl::Status BindApi(Context* context) {
  // A context begins with the one function that finds all the others.
  const auto find = *reinterpret_cast<int (**)(const char* name, void* result)>(context);
  absl::Status status;
  const auto require = [&](const char* name, auto& function) {
    if (find(absl::StrCat("RedisModule_", name).c_str(), &function) == kOk) return;
    status.Update(absl::FailedPreconditionError(
        absl::StrCat("the server lacks the call ", name, "; use Valkey, or Redis 7.0 or later")));
  };
  require("SetModuleAttribs", api.describe_module);
  require("IsModuleNameBusy", api.is_module_loaded);
  require("SetModuleOptions", api.set_options);
  require("Log", api.log);
  require("GetContextFlags", api.context_flags);
  require("SubscribeToServerEvent", api.subscribe);
  require("CreateTimer", api.create_timer);
  require("AvoidReplicaTraffic", api.are_writes_paused);
  require("GetServerVersion", api.server_version);
  require("CreateCommand", api.create_command);
  require("GetCommand", api.find_command);
  require("SetCommandInfo", api.describe_command);
  require("CreateDataType", api.create_type);
  require("StringPtrLen", api.string_bytes);
  require("Free", api.free);
  require("OpenKey", api.open_key);
  require("CloseKey", api.close_key);
  require("KeyType", api.key_type);
  require("GetAbsExpire", api.key_deadline);
  require("DeleteKey", api.delete_key);
  require("ModuleTypeGetType", api.module_type);
  require("ModuleTypeGetValue", api.module_value);
  require("ModuleTypeSetValue", api.set_module_value);
  require("SignalModifiedKey", api.signal_change);
  require("NotifyKeyspaceEvent", api.notify);
  require("Replicate", api.replicate);
  require("ReplicateVerbatim", api.replicate_verbatim);
  require("SelectDb", api.select_database);
  require("ScanCursorCreate", api.create_cursor);
  require("ScanCursorRestart", api.restart_cursor);
  require("ScanCursorDestroy", api.destroy_cursor);
  require("Scan", api.scan);
  require("ReplyWithError", api.reply_error);
  require("ReplyWithSimpleString", api.reply_status);
  require("ReplyWithLongLong", api.reply_integer);
  require("ReplyWithStringBuffer", api.reply_bytes);
  require("ReplyWithNull", api.reply_null);
  require("ReplyWithArray", api.reply_array);
  require("BlockClient", api.block_client);
  require("UnblockClient", api.unblock_client);
  require("RegisterCommandFilter", api.filter_commands);
  require("CommandFilterArgGet", api.pending_argument);
  require("GetDetachedThreadSafeContext", api.lasting_context);
  require("GetThreadSafeContext", api.context_of_blocked);
  require("FreeThreadSafeContext", api.free_context);
  require("Call", api.call);
  require("CallReplyArrayElement", api.call_element);
  require("CallReplyStringPtr", api.call_bytes);
  require("FreeCallReply", api.free_call);
  require("SaveUnsigned", api.save_number);
  require("LoadUnsigned", api.load_number);
  require("SaveStringBuffer", api.save_bytes);
  require("LoadStringBuffer", api.load_bytes);
  require("GetKeyNameFromIO", api.key_of_stream);
  require("IsIOError", api.has_read_failed);
  require("EmitAOF", api.emit_command);
  require("RegisterInfoFunc", api.register_info);
  require("InfoAddSection", api.info_section);
  require("InfoAddFieldULongLong", api.info_number);
  require("InfoAddFieldCString", api.info_text);
  require("GetServerInfo", api.server_info);
  require("ServerInfoGetFieldC", api.server_info_field);
  require("FreeServerInfo", api.free_server_info);

  find("RedisModule_SetCommandACLCategories", &api.set_acl_categories);
  find("ValkeyModule_MustObeyClient", &api.must_obey_client);
  api.is_valkey = find("ValkeyModule_Free", &api.free) == kOk;
  return status;
}

bool MustObey(Context* context) {
  return (api.context_flags(context) & (kFromPrimary | kLoading)) != 0 ||
         (api.must_obey_client != nullptr && api.must_obey_client(context) != 0);
}

int64_t ServerNumber(Context* context, const char* section, const char* field) {
  ServerInfo* const info = api.server_info(context, section);
  const char* const text = api.server_info_field(info, field);
  int64_t number = 0;
  const bool is_number = text != nullptr && absl::SimpleAtoi(text, &number);
  api.free_server_info(context, info);
  return is_number ? number : 0;
}

void LogNotice(std::string_view text) {
  api.log(nullptr, "notice", "siftdb: %.*s", static_cast<int>(text.size()), text.data());
}

void LogFailure(std::string_view action, const absl::Status& cause) {
  const std::string_view text = CauseOf(cause);
  api.log(nullptr, "warning", "siftdb: cannot %.*s: %.*s", static_cast<int>(action.size()),
          action.data(), static_cast<int>(text.size()), text.data());
}

std::string_view CauseOf(const absl::Status& status) {
  // Only `Guarded` gives no message.
  if (status.message().empty()) return "out of memory";
  return {status.message().data(), status.message().size()};
}

}  // namespace siftdb::valkey
