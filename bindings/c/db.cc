#include <cstddef>
#include <cstdint>
#include <memory>
#include <tuple>
#include <utility>

#include "absl/status/status.h"
#include "bindings/c/callbacks.h"
#include "bindings/c/handles.h"

using siftdb::c::ClearResult;
using siftdb::c::DatabaseOf;
using siftdb::c::FamilyOptionsIn;
using siftdb::c::Guarded;
using siftdb::c::GuardedResult;
using siftdb::c::HandleFor;
using siftdb::c::KeySpaceOf;
using siftdb::c::Listener;
using siftdb::c::NumberAfter;
using siftdb::c::OptionalBytes;
using siftdb::c::OrDefaults;
using siftdb::c::Required;

siftdb_error* siftdb_open(const char* path, const siftdb_options* options, siftdb_db** db) {
  return GuardedResult(db, "db", [&] {
    return HandleFor<siftdb_db>(siftdb::DB::Open(&Required(path, "path"), OrDefaults(options)));
  });
}

siftdb_error* siftdb_close(siftdb_db* db) {
  const std::unique_ptr<siftdb_db> owned(db);
  if (db == nullptr || db->family != nullptr) return nullptr;
  return Guarded([&] { return DatabaseOf(db).Close(); });
}

siftdb_error* siftdb_destroy(const char* path) {
  return siftdb_destroy_with_options(path, nullptr);
}

siftdb_error* siftdb_destroy_with_options(const char* path, const siftdb_options* options) {
  return Guarded([&] { return siftdb::DB::Destroy(&Required(path, "path"), OrDefaults(options)); });
}

siftdb_error* siftdb_flush(siftdb_db* db) {
  return Guarded([&] {
    return Required(db, "db").family != nullptr ? db->family->Flush() : db->database->Flush();
  });
}

siftdb_error* siftdb_compact(siftdb_db* db) {
  return siftdb_compact_with_progress(db, nullptr, nullptr);
}

siftdb_error* siftdb_compact_with_progress(siftdb_db* db, siftdb_progress_listener listener,
                                           void* context) {
  if (db != nullptr && db->family != nullptr)
    return siftdb_compact_range(db, nullptr, 0, nullptr, 0, listener, context);
  return Guarded([&] { return DatabaseOf(db).Compact(Listener(listener, context)); });
}

siftdb_error* siftdb_compact_range(siftdb_db* db, const char* lower_bound, size_t lower_size,
                                   const char* upper_bound, size_t upper_size,
                                   siftdb_progress_listener listener, void* context) {
  return Guarded([&] {
    const auto compact = [&](auto& keys) {
      return keys.Compact(OptionalBytes(lower_bound, lower_size, "lower_bound"),
                          OptionalBytes(upper_bound, upper_size, "upper_bound"),
                          Listener(listener, context));
    };
    return Required(db, "db").family != nullptr ? compact(*db->family) : compact(*db->database);
  });
}

siftdb_error* siftdb_approximate_size(const siftdb_db* db, const char* lower_bound,
                                      size_t lower_size, const char* upper_bound, size_t upper_size,
                                      uint64_t* bytes, uint64_t* keys) {
  ClearResult(bytes);
  ClearResult(keys);
  return Guarded([&] {
    Required(bytes, "bytes");
    Required(keys, "keys");
    const auto size =
        KeySpaceOf(db).ApproximateSize(OptionalBytes(lower_bound, lower_size, "lower_bound"),
                                       OptionalBytes(upper_bound, upper_size, "upper_bound"));
    if (size.ok()) std::tie(*bytes, *keys) = std::pair(size->bytes, size->keys);
    return size.status();
  });
}

siftdb_error* siftdb_rebuild_filters(siftdb_db* db, const siftdb_options* options) {
  return Guarded([&] { return KeySpaceOf(db).RebuildFilters(FamilyOptionsIn(options).filter); });
}

siftdb_error* siftdb_sync_log(siftdb_db* db) {
  return Guarded([&] { return DatabaseOf(db).SyncLog(); });
}

siftdb_error* siftdb_wait_for_compactions(siftdb_db* db) {
  return Guarded([&] { return DatabaseOf(db).WaitForCompactions(); });
}

siftdb_error* siftdb_refresh(siftdb_db* db) {
  return Guarded([&] { return DatabaseOf(db).Refresh(); });
}

siftdb_error* siftdb_resume(siftdb_db* db) {
  return Guarded([&] { return DatabaseOf(db).Resume(); });
}

siftdb_error* siftdb_checkpoint(siftdb_db* db, const char* path) {
  return Guarded([&] { return DatabaseOf(db).Checkpoint(&Required(path, "path")); });
}

siftdb_error* siftdb_checkpoint_with_sequence(siftdb_db* db, const char* path, uint64_t* sequence) {
  return GuardedResult(sequence, "sequence", [&] {
    siftdb::SequenceNumber last{};
    const absl::Status made = DatabaseOf(db).Checkpoint(&Required(path, "path"), &last);
    return NumberAfter(made, last);
  });
}

siftdb_error* siftdb_snapshot_new(siftdb_db* db, siftdb_snapshot** snapshot) {
  return GuardedResult(snapshot, "snapshot", [&] {
    return new siftdb_snapshot{std::make_shared<siftdb::Snapshot>(DatabaseOf(db).GetSnapshot())};
  });
}

void siftdb_snapshot_free(siftdb_snapshot* snapshot) { delete snapshot; }

uint64_t siftdb_snapshot_sequence(const siftdb_snapshot* snapshot) {
  return static_cast<uint64_t>(snapshot->value->sequence());
}
