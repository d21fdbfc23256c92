#include "bindings/valkey/descriptors.h"

#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <limits>

namespace siftdb::valkey {
namespace {

constexpr int64_t kMostOpenFiles = 16384;
// The loop has about twice as many to spare in any case.
constexpr int kSpareFiles = 48;
// The server wants so many beside its clients'.
constexpr int64_t kServersOwnFiles = 32;

int64_t FileLimit(rlim_t rlimit::*which) {
  rlimit limits = {};
  getrlimit(RLIMIT_NOFILE, &limits);
  return static_cast<int64_t>(std::min<rlim_t>(limits.*which, std::numeric_limits<int>::max()));
}

bool SetMaxClients(Context* context, long long count) {
  CallReply* const reply = api.call(context, "CONFIG", "ccl", "SET", "maxclients", count);
  if (reply != nullptr) api.free_call(reply);
  return ServerNumber(context, "clients", "maxclients") == count;
}

}  // namespace

// Raising `maxclients` widens the loop and the process's limit, and lowering it narrows neither.
int MakeRoomForOpenFiles(Context* context) {
  const int64_t clients = ServerNumber(context, "clients", "maxclients");
  const int64_t widest =
      std::min(clients + kMostOpenFiles, FileLimit(&rlimit::rlim_max) - kServersOwnFiles);
  if (widest > clients && !(SetMaxClients(context, widest) && SetMaxClients(context, clients)))
    return kSpareFiles;
  return static_cast<int>(std::min(kMostOpenFiles, FileLimit(&rlimit::rlim_cur) / 4));
}

}  // namespace siftdb::valkey
