// The commands, each of which docs/valkey.md describes.

#ifndef SIFTDB_BINDINGS_VALKEY_COMMANDS_HANDLERS_H_
#define SIFTDB_BINDINGS_VALKEY_COMMANDS_HANDLERS_H_

#include "absl/status/status.h"
#include "bindings/valkey/commands/request.h"

namespace siftdb::valkey {

// reads.cc
absl::Status HasCommand(const Request& request);
absl::Status GetCommand(const Request& request);
absl::Status PttlCommand(const Request& request);
absl::Status CountCommand(const Request& request);

// scan.cc
absl::Status ScanCommand(const Request& request);

// writes.cc
absl::Status AddCommand(const Request& request);
absl::Status AddExCommand(const Request& request);
absl::Status SetCommand(const Request& request);
absl::Status SetExCommand(const Request& request);
absl::Status DelCommand(const Request& request);

// replication.cc
absl::Status ApplyCommand(const Request& request);
absl::Status FenceCommand(const Request& request);

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_COMMANDS_HANDLERS_H_
