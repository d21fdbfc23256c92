#include "bindings/valkey/keyspace.h"

#include <string>

#include "bindings/valkey/status.h"

namespace siftdb::valkey {
namespace {

Collection* CollectionIn(KeyHandle* key) {
  if (key == nullptr || api.module_type(key) != collection_type) return nullptr;
  return static_cast<Collection*>(api.module_value(key));
}

}  // namespace

absl::StatusOr<OpenKey> OpenKey::Open(Context* context, String* name, KeyMode mode) {
  OpenKey key(api.open_key(context, name, mode));
  if (key.collection() == nullptr && api.key_type(key.handle_.get()) != kAbsentKey)
    return absl::InvalidArgumentError(std::string(kWrongType));
  return key;
}

Collection* OpenKey::collection() const { return CollectionIn(handle_.get()); }

void OpenKey::Set(std::unique_ptr<Collection> collection) {
  api.set_module_value(handle_.get(), collection_type, collection.release());
}

void OpenKey::Delete() { api.delete_key(handle_.get()); }

absl::StatusOr<bool> KeyspaceWalk::Step(Context* context, Visitor visit) {
  if (api.select_database(context, database_) != kOk) {
    database_ = 0;
    return false;
  }
  struct Visit {
    Visitor visit;
    absl::Status status = {};
  } state = {visit};
  const ScanCallback on_key = [](Context*, String* name, KeyHandle* key, void* data) {
    Visit& current = *static_cast<Visit*>(data);
    if (Collection* const collection = CollectionIn(key))
      current.status.Update(Guarded([&] { return current.visit(name, *collection); }));
  };
  if (api.scan(context, cursor_.get(), on_key, &state) == 0) {
    api.restart_cursor(cursor_.get());
    ++database_;
  }
  SIFT_RETURN_IF_ERROR(state.status);
  return true;
}

absl::Status KeyspaceWalk::VisitAll(Context* context, Visitor visit) {
  KeyspaceWalk walk;
  while (true) {
    SIFT_ASSIGN_OR_RETURN(const bool has_more, walk.Step(context, visit));
    if (!has_more) return absl::OkStatus();
  }
}

}  // namespace siftdb::valkey
