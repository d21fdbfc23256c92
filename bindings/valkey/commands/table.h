// Tells the server of each command: its handler, key, flags and help.

#ifndef SIFTDB_BINDINGS_VALKEY_COMMANDS_TABLE_H_
#define SIFTDB_BINDINGS_VALKEY_COMMANDS_TABLE_H_

#include "absl/status/status.h"
#include "bindings/valkey/server/api.h"

namespace siftdb::valkey {

absl::Status RegisterCommands(Context* context);

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_COMMANDS_TABLE_H_
