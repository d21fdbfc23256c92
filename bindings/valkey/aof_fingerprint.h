// Tells whether the append-only files are the very ones that the server had when it shut down.

#ifndef SIFTDB_BINDINGS_VALKEY_AOF_FINGERPRINT_H_
#define SIFTDB_BINDINGS_VALKEY_AOF_FINGERPRINT_H_

#include <string>

#include "bindings/valkey/server/api.h"

namespace siftdb::valkey {

// Whether the server keeps append-only files, and has written everything to them.
bool IsAofComplete(Context* context);

// The files' names, sizes and times. Empty if they cannot be told, or are still being set up.
std::string AofFingerprint(Context* context);

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_AOF_FINGERPRINT_H_
