// Finding the collections among the server's keys. For the server's thread.

#ifndef SIFTDB_BINDINGS_VALKEY_KEYSPACE_H_
#define SIFTDB_BINDINGS_VALKEY_KEYSPACE_H_

#include <memory>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bindings/valkey/server/api.h"
#include "bindings/valkey/storage/collection.h"

namespace siftdb::valkey {

// Set once, as the module loads.
inline constinit TypeHandle* collection_type = nullptr;

// The error whose text clients know.
inline constexpr std::string_view kWrongType =
    "WRONGTYPE Operation against a key holding the wrong kind of value";

// A key that is open, and is either absent or a collection.
class OpenKey {
 public:
  static absl::StatusOr<OpenKey> Open(Context* context, String* name, KeyMode mode);

  // Null if the key is absent.
  Collection* collection() const;

  bool has_deadline() const { return api.key_deadline(handle_.get()) != -1; }

  void Set(std::unique_ptr<Collection> collection);
  void Delete();

 private:
  explicit OpenKey(KeyHandle* handle) : handle_(handle, api.close_key) {}

  std::unique_ptr<KeyHandle, void (*)(KeyHandle*)> handle_;
};

// Goes through all of the server's databases, a few keys at a time. It visits at least once each
// collection that stays where it is.
class KeyspaceWalk {
 public:
  // It must not add or remove keys.
  using Visitor = absl::FunctionRef<absl::Status(String* name, Collection&)>;

  // False at the end, after which it starts again. Leaves the visited keys' database selected.
  absl::StatusOr<bool> Step(Context* context, Visitor visit);

  static absl::Status VisitAll(Context* context, Visitor visit);

 private:
  int database_ = 0;
  std::unique_ptr<ScanCursor, void (*)(ScanCursor*)> cursor_{api.create_cursor(),
                                                             api.destroy_cursor};
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_KEYSPACE_H_
