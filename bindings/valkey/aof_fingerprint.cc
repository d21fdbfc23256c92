#include "bindings/valkey/aof_fingerprint.h"

#include <sys/stat.h>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <set>
#include <string_view>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace siftdb::valkey {
namespace {

// Empty if the server will not say, as when `CONFIG` is renamed.
std::string ServerSetting(Context* context, const char* name) {
  const std::unique_ptr<CallReply, void (*)(CallReply*)> reply(
      api.call(context, "CONFIG", "cc", "GET", name), api.free_call);
  CallReply* const value = reply != nullptr ? api.call_element(reply.get(), 1) : nullptr;
  if (value == nullptr) return "";
  size_t size = 0;
  const char* const bytes = api.call_bytes(value, &size);
  return {bytes, size};
}

}  // namespace

bool IsAofComplete(Context* context) {
  ServerInfo* const info = api.server_info(context, "persistence");
  const auto says = [&](const char* field, std::string_view expected) {
    const char* const value = api.server_info_field(info, field);
    return value != nullptr && value == expected;
  };
  const bool is_complete = says("aof_enabled", "1") && says("aof_last_write_status", "ok") &&
                           says("aof_last_bgrewrite_status", "ok") &&
                           says("aof_rewrite_scheduled", "0") && says("aof_buffer_length", "0");
  api.free_server_info(context, info);
  return is_complete;
}

std::string AofFingerprint(Context* context) {
  const std::string stem = ServerSetting(context, "appendfilename");
  std::error_code error;
  std::set<std::string> files;
  for (const std::filesystem::path& path :
       std::filesystem::directory_iterator(ServerSetting(context, "appenddirname"), error)) {
    const std::string name = path.filename();
    // The server writes to such a file while the others are out of date.
    if (name.starts_with("temp-" + stem)) return "";
    if (!name.starts_with(stem)) continue;
    struct stat facts = {};
    if (stat(path.c_str(), &facts) != 0) return "";
    files.insert(absl::StrCat(stem, " ", path.native(), " ", facts.st_size, " ",
                              facts.st_mtim.tv_sec, " ", facts.st_mtim.tv_nsec));
  }
  return absl::StrJoin(files, "\n");
}

}  // namespace siftdb::valkey
