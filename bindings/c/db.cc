#include <memory>
#include <utility>

#include "bindings/c/boundary.h"
#include "bindings/c/handles.h"

using siftdb::c::Array;
using siftdb::c::Bytes;
using siftdb::c::ClearResult;
using siftdb::c::CopyForCaller;
using siftdb::c::Guarded;
using siftdb::c::GuardedResult;
using siftdb::c::HandleFor;
using siftdb::c::OrDefaults;
using siftdb::c::Required;

namespace {

siftdb::DB& Store(const siftdb_db* db) { return *Required(db, "db").value; }

}  // namespace

siftdb_error* siftdb_open(const char* path, const siftdb_options* options, siftdb_db** db) {
  return GuardedResult(db, "db", [&] {
    return HandleFor<siftdb_db>(siftdb::DB::Open(&Required(path, "path"), OrDefaults(options)));
  });
}

siftdb_error* siftdb_close(siftdb_db* db) {
  if (db == nullptr) return nullptr;
  const std::unique_ptr<siftdb_db> owned(db);
  return Guarded([&] { return owned->value->Close(); });
}

siftdb_error* siftdb_destroy(const char* path) {
  return Guarded([&] { return siftdb::DB::Destroy(&Required(path, "path")); });
}

siftdb_error* siftdb_put(siftdb_db* db, const siftdb_write_options* options, const char* key,
                         size_t key_size, const char* value, size_t value_size) {
  return Guarded([&] {
    return Store(db).Put(Bytes(key, key_size, "key"), Bytes(value, value_size, "value"),
                         OrDefaults(options));
  });
}

siftdb_error* siftdb_put_if_absent(siftdb_db* db, const siftdb_write_options* options,
                                   const char* key, size_t key_size, const char* value,
                                   size_t value_size, bool* wrote) {
  return GuardedResult(wrote, "wrote", [&] {
    return Store(db).PutIfAbsent(Bytes(key, key_size, "key"), Bytes(value, value_size, "value"),
                                 OrDefaults(options));
  });
}

siftdb_error* siftdb_delete(siftdb_db* db, const siftdb_write_options* options, const char* key,
                            size_t key_size) {
  return Guarded(
      [&] { return Store(db).Delete(Bytes(key, key_size, "key"), OrDefaults(options)); });
}

siftdb_error* siftdb_delete_range(siftdb_db* db, const siftdb_write_options* options,
                                  const char* lower_bound, size_t lower_size,
                                  const char* upper_bound, size_t upper_size) {
  return Guarded([&] {
    return Store(db).DeleteRange(Bytes(lower_bound, lower_size, "lower_bound"),
                                 Bytes(upper_bound, upper_size, "upper_bound"),
                                 OrDefaults(options));
  });
}

siftdb_error* siftdb_write(siftdb_db* db, const siftdb_write_options* options,
                           const siftdb_batch* batch) {
  return Guarded(
      [&] { return Store(db).Write(Required(batch, "batch").value, OrDefaults(options)); });
}

siftdb_error* siftdb_get(siftdb_db* db, const siftdb_read_options* options, const char* key,
                         size_t key_size, char** value, size_t* value_size) {
  ClearResult(value);
  ClearResult(value_size);
  return Guarded([&] {
    char*& copy = Required(value, "value");
    size_t& size = Required(value_size, "value_size");
    const auto pinned = Store(db).GetPinned(Bytes(key, key_size, "key"), OrDefaults(options));
    if (!pinned.ok()) return absl::IsNotFound(pinned.status()) ? absl::OkStatus() : pinned.status();
    copy = CopyForCaller(pinned->value()).release();
    size = pinned->value().size();
    return absl::OkStatus();
  });
}

siftdb_error* siftdb_contains(siftdb_db* db, const siftdb_read_options* options, const char* key,
                              size_t key_size, bool* present) {
  return GuardedResult(present, "present", [&] {
    return Store(db).Contains(Bytes(key, key_size, "key"), OrDefaults(options));
  });
}

siftdb_error* siftdb_multi_get(siftdb_db* db, const siftdb_read_options* options, size_t count,
                               const char* const* keys, const size_t* key_sizes, char** values,
                               size_t* value_sizes) {
  ClearResult(values, count);
  ClearResult(value_sizes, count);
  siftdb_error* const error = Guarded([&] {
    const auto copies = Array(values, count, "values");
    const auto sizes = Array(value_sizes, count, "value_sizes");
    const auto keep = [&](size_t index, std::string_view value) {
      copies[index] = CopyForCaller(value).release();
      sizes[index] = value.size();
    };
    return Store(db).MultiGet(siftdb::c::Keys(count, keys, key_sizes), keep, OrDefaults(options));
  });
  if (error != nullptr && values != nullptr) {
    for (size_t i = 0; i < count; ++i) siftdb_free(std::exchange(values[i], nullptr));
    ClearResult(value_sizes, count);
  }
  return error;
}

bool siftdb_may_contain(const siftdb_db* db, const char* key, size_t key_size) {
  bool answer = true;  // which is never wrong; a thread's first read allocates, and so can fail
  siftdb_error_free(Guarded([&] { answer = Store(db).MayContain(Bytes(key, key_size, "key")); }));
  return answer;
}

siftdb_error* siftdb_sync_log(siftdb_db* db) {
  return Guarded([&] { return Store(db).SyncLog(); });
}

siftdb_error* siftdb_flush(siftdb_db* db) {
  return Guarded([&] { return Store(db).Flush(); });
}

siftdb_error* siftdb_compact(siftdb_db* db) {
  return Guarded([&] { return Store(db).Compact(); });
}

siftdb_error* siftdb_wait_for_compactions(siftdb_db* db) {
  return Guarded([&] { return Store(db).WaitForCompactions(); });
}

siftdb_error* siftdb_refresh(siftdb_db* db) {
  return Guarded([&] { return Store(db).Refresh(); });
}

siftdb_error* siftdb_resume(siftdb_db* db) {
  return Guarded([&] { return Store(db).Resume(); });
}

siftdb_error* siftdb_checkpoint(siftdb_db* db, const char* path) {
  return Guarded([&] { return Store(db).Checkpoint(&Required(path, "path")); });
}

siftdb_error* siftdb_stats(const siftdb_db* db, char** text) {
  return GuardedResult(text, "text", [&] {
    return CopyForCaller(siftdb::ToPrometheus(Store(db).GetStats())).release();
  });
}

siftdb_error* siftdb_snapshot_new(siftdb_db* db, siftdb_snapshot** snapshot) {
  return GuardedResult(snapshot, "snapshot", [&] {
    return new siftdb_snapshot{std::make_shared<siftdb::Snapshot>(Store(db).GetSnapshot())};
  });
}

void siftdb_snapshot_free(siftdb_snapshot* snapshot) { delete snapshot; }
