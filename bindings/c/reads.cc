#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "bindings/c/callbacks.h"
#include "bindings/c/handles.h"

using siftdb::c::Array;
using siftdb::c::Bytes;
using siftdb::c::ClearResult;
using siftdb::c::CopyForCaller;
using siftdb::c::Guarded;
using siftdb::c::GuardedBytes;
using siftdb::c::GuardedFlags;
using siftdb::c::GuardedResult;
using siftdb::c::HandleFor;
using siftdb::c::Keys;
using siftdb::c::KeySpaceOf;
using siftdb::c::Lend;
using siftdb::c::OrDefaults;
using siftdb::c::Required;
using siftdb::c::StartOf;
using siftdb::c::Visitor;

struct siftdb_pinned {
  siftdb::PinnedValue value;
};

siftdb_error* siftdb_get(siftdb_db* db, const siftdb_read_options* options, const char* key,
                         size_t key_size, char** value, size_t* value_size) {
  return GuardedBytes(
      value, "value", value_size, "value_size",
      [&] { return KeySpaceOf(db).GetPinned(Bytes(key, key_size, "key"), OrDefaults(options)); },
      &siftdb::PinnedValue::value);
}

siftdb_error* siftdb_get_part(siftdb_db* db, const siftdb_read_options* options, const char* key,
                              size_t key_size, uint64_t offset, uint64_t size, char** part,
                              size_t* part_size) {
  return GuardedBytes(part, "part", part_size, "part_size", [&] {
    return KeySpaceOf(db).GetPart(Bytes(key, key_size, "key"), offset, size, OrDefaults(options));
  });
}

siftdb_error* siftdb_get_size(siftdb_db* db, const siftdb_read_options* options, const char* key,
                              size_t key_size, bool* present, uint64_t* value_size) {
  ClearResult(present);
  return GuardedResult(value_size, "value_size", [&] {
    bool& found = Required(present, "present");
    absl::StatusOr<uint64_t> size =
        KeySpaceOf(db).GetSize(Bytes(key, key_size, "key"), OrDefaults(options));
    found = size.ok();
    return absl::IsNotFound(size.status()) ? 0 : size;
  });
}

siftdb_error* siftdb_contains(siftdb_db* db, const siftdb_read_options* options, const char* key,
                              size_t key_size, bool* present) {
  return GuardedResult(present, "present", [&] {
    return KeySpaceOf(db).Contains(Bytes(key, key_size, "key"), OrDefaults(options));
  });
}

bool siftdb_may_contain(const siftdb_db* db, const char* key, size_t key_size) {
  bool answer = true;  // which is never wrong; a thread's first read allocates, and so can fail
  siftdb_error_free(
      Guarded([&] { answer = KeySpaceOf(db).MayContain(Bytes(key, key_size, "key")); }));
  return answer;
}

siftdb_error* siftdb_get_pinned(siftdb_db* db, const siftdb_read_options* options, const char* key,
                                size_t key_size, siftdb_pinned** pinned) {
  return GuardedResult(pinned, "pinned", [&]() -> absl::StatusOr<siftdb_pinned*> {
    auto read = KeySpaceOf(db).GetPinned(Bytes(key, key_size, "key"), OrDefaults(options));
    if (absl::IsNotFound(read.status())) return nullptr;
    return HandleFor<siftdb_pinned>(std::move(read));
  });
}

const char* siftdb_pinned_value(const siftdb_pinned* pinned, size_t* size) {
  return Lend(pinned->value.value(), size);
}

void siftdb_pinned_free(siftdb_pinned* pinned) { delete pinned; }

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
    return KeySpaceOf(db).MultiGet(Keys(count, keys, key_sizes), keep, OrDefaults(options));
  });
  if (error != nullptr && values != nullptr) {
    for (size_t i = 0; i < count; ++i) siftdb_free(std::exchange(values[i], nullptr));
    ClearResult(value_sizes, count);
  }
  return error;
}

siftdb_error* siftdb_multi_visit(siftdb_db* db, const siftdb_read_options* options, size_t count,
                                 const char* const* keys, const size_t* key_sizes,
                                 void (*found)(void* context, size_t index, const char* value,
                                               size_t value_size),
                                 void* context) {
  return Guarded([&] {
    Required(found, "found");
    const auto pass_on = [&](size_t index, std::string_view value) {
      found(context, index, StartOf(value), value.size());
    };
    return KeySpaceOf(db).MultiGet(Keys(count, keys, key_sizes), pass_on, OrDefaults(options));
  });
}

siftdb_error* siftdb_multi_contains(siftdb_db* db, const siftdb_read_options* options, size_t count,
                                    const char* const* keys, const size_t* key_sizes,
                                    bool* present) {
  return GuardedFlags(present, count, "present", [&] {
    return KeySpaceOf(db).MultiContains(Keys(count, keys, key_sizes), OrDefaults(options));
  });
}

siftdb_error* siftdb_scan(siftdb_db* db, const siftdb_read_options* options,
                          siftdb_scan_visitor visit, void* context) {
  return Guarded([&] { return KeySpaceOf(db).Scan(OrDefaults(options), Visitor(visit, context)); });
}
