// One call of a command. A handler either replies and returns OK, or returns an error without
// having replied, and that becomes the reply.

#ifndef SIFTDB_BINDINGS_VALKEY_COMMANDS_REQUEST_H_
#define SIFTDB_BINDINGS_VALKEY_COMMANDS_REQUEST_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bindings/valkey/keyspace.h"
#include "bindings/valkey/server/api.h"
#include "bindings/valkey/storage/view.h"

namespace siftdb::valkey {

struct Request {
  Context* context;
  String* key_name;                         // null for a command without a key
  std::vector<std::string_view> arguments;  // those after the key

  absl::StatusOr<OpenKey> Open(KeyMode mode) const;
  // Of the open key, which must be there. Those who watch it hear of members that have expired.
  absl::StatusOr<int64_t> Count(const OpenKey& key) const;
  // None if the key is absent.
  absl::StatusOr<std::optional<View>> Read() const;
};

using Handler = absl::Status (*)(const Request&);

// The server has checked the arity.
int Dispatch(Handler handler, Context* context, String** arguments, int count) noexcept;

void ReplyWithFlags(Context* context, const std::vector<bool>& flags);

absl::Status CheckMembers(Members members);
absl::StatusOr<int64_t> ParseInteger(std::string_view text);
// Whether `argument` is `keyword`, in any case.
bool IsKeyword(std::string_view argument, const char* keyword);

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_COMMANDS_REQUEST_H_
