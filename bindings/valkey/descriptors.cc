#include "bindings/valkey/descriptors.h"

#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <limits>

#include "absl/strings/str_cat.h"

namespace siftdb::valkey {
namespace {

constexpr int64_t kMostOpenFiles = 16384;
// The loop has about twice as many to spare in any case.
constexpr int kSpareFiles = 48;
// The server wants so many beside its clients'.
constexpr int64_t kServersOwnFiles = 32;

// As far as the hard limit allows. The server would lower that one to match. Returns the new limit.
int64_t RaiseFileLimit(int64_t wanted) {
  rlimit limits = {};
  getrlimit(RLIMIT_NOFILE, &limits);
  const rlimit raised = {std::clamp<rlim_t>(wanted, limits.rlim_cur, limits.rlim_max),
                         limits.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &raised) == 0) limits = raised;
  return static_cast<int64_t>(std::min<rlim_t>(limits.rlim_cur, std::numeric_limits<int>::max()));
}

bool SetMaxClients(Context* context, long long count) {
  CallReply* const reply = api.call(context, "CONFIG", "ccl", "SET", "maxclients", count);
  if (reply != nullptr) api.free_call(reply);
  return ServerNumber(context, "clients", "maxclients") == count;
}

}  // namespace

// Raising `maxclients` widens the loop, and lowering it again does not narrow it.
int MakeRoomForOpenFiles(Context* context) {
  const int64_t clients = ServerNumber(context, "clients", "maxclients");
  const int64_t limit = RaiseFileLimit(clients + kMostOpenFiles + kServersOwnFiles);
  const int64_t widest = std::min(clients + kMostOpenFiles, limit - kServersOwnFiles);
  if (widest > clients && !(SetMaxClients(context, widest) && SetMaxClients(context, clients)))
    return kSpareFiles;
  const int64_t files = std::min(kMostOpenFiles, limit / 4);
  if (clients + files > widest) {
    LogNotice(absl::StrCat("up to ", files, " files will share the limit of ", limit,
                           " descriptors with the clients; raise ulimit -n or lower maxclients"));
  }
  return static_cast<int>(files);
}

}  // namespace siftdb::valkey
