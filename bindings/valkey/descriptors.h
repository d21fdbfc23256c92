// The server's event loop takes only descriptors with numbers up to about `maxclients`, and never
// answers a client that gets a higher one. So the database's files must not push clients past that.

#ifndef SIFTDB_BINDINGS_VALKEY_DESCRIPTORS_H_
#define SIFTDB_BINDINGS_VALKEY_DESCRIPTORS_H_

#include "bindings/valkey/server/api.h"

namespace siftdb::valkey {

// Widens the event loop as far as the server allows. Returns how many files may then stay open.
int MakeRoomForOpenFiles(Context* context);

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_DESCRIPTORS_H_
