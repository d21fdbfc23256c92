#include <cstddef>
#include <string_view>
#include <vector>

#include "bindings/c/handles.h"

using siftdb::c::Bytes;
using siftdb::c::ByteStrings;
using siftdb::c::Guarded;
using siftdb::c::GuardedFlags;
using siftdb::c::GuardedResult;
using siftdb::c::Keys;
using siftdb::c::KeySpaceOf;
using siftdb::c::OneWrite;
using siftdb::c::OptionalBytes;
using siftdb::c::Required;

siftdb_error* siftdb_put(siftdb_db* db, const siftdb_write_options* options, const char* key,
                         size_t key_size, const char* value, size_t value_size) {
  return Guarded([&] {
    return KeySpaceOf(db).Put(Bytes(key, key_size, "key"), Bytes(value, value_size, "value"),
                              OneWrite(options).options());
  });
}

siftdb_error* siftdb_delete(siftdb_db* db, const siftdb_write_options* options, const char* key,
                            size_t key_size) {
  return Guarded([&] {
    return KeySpaceOf(db).Delete(Bytes(key, key_size, "key"), OneWrite(options).options());
  });
}

siftdb_error* siftdb_delete_range(siftdb_db* db, const siftdb_write_options* options,
                                  const char* lower_bound, size_t lower_size,
                                  const char* upper_bound, size_t upper_size) {
  return Guarded([&] {
    return KeySpaceOf(db).DeleteRange(Bytes(lower_bound, lower_size, "lower_bound"),
                                      Bytes(upper_bound, upper_size, "upper_bound"),
                                      OneWrite(options).options());
  });
}

siftdb_error* siftdb_merge(siftdb_db* db, const siftdb_write_options* options, const char* key,
                           size_t key_size, const char* operand, size_t operand_size) {
  return Guarded([&] {
    return KeySpaceOf(db).Merge(Bytes(key, key_size, "key"),
                                Bytes(operand, operand_size, "operand"),
                                OneWrite(options).options());
  });
}

siftdb_error* siftdb_write(siftdb_db* db, const siftdb_write_options* options,
                           const siftdb_batch* batch) {
  return Guarded([&] {
    return KeySpaceOf(db).Write(Required(batch, "batch").value, OneWrite(options).options());
  });
}

siftdb_error* siftdb_put_if_absent(siftdb_db* db, const siftdb_write_options* options,
                                   const char* key, size_t key_size, const char* value,
                                   size_t value_size, bool* wrote) {
  return GuardedResult(wrote, "wrote", [&] {
    return KeySpaceOf(db).PutIfAbsent(Bytes(key, key_size, "key"),
                                      Bytes(value, value_size, "value"),
                                      OneWrite(options).options());
  });
}

siftdb_error* siftdb_multi_put_if_absent(siftdb_db* db, const siftdb_write_options* options,
                                         size_t count, const char* const* keys,
                                         const size_t* key_sizes, const char* const* values,
                                         const size_t* value_sizes, bool* wrote) {
  return GuardedFlags(wrote, count, "wrote", [&] {
    const auto contents =
        values != nullptr
            ? ByteStrings(count, values, value_sizes, {"values", "value_sizes", "one of values"})
            : std::vector<std::string_view>();
    return KeySpaceOf(db).MultiPutIfAbsent(Keys(count, keys, key_sizes), contents,
                                           OneWrite(options).options());
  });
}

siftdb_error* siftdb_compare_and_swap(siftdb_db* db, const siftdb_write_options* options,
                                      const char* key, size_t key_size, const char* expected,
                                      size_t expected_size, const char* value, size_t value_size,
                                      bool* wrote) {
  return GuardedResult(wrote, "wrote", [&] {
    return KeySpaceOf(db).CompareAndSwap(
        Bytes(key, key_size, "key"), OptionalBytes(expected, expected_size, "expected"),
        Bytes(value, value_size, "value"), OneWrite(options).options());
  });
}

siftdb_error* siftdb_compare_and_delete(siftdb_db* db, const siftdb_write_options* options,
                                        const char* key, size_t key_size, const char* expected,
                                        size_t expected_size, bool* deleted) {
  return GuardedResult(deleted, "deleted", [&]() -> absl::StatusOr<bool> {
    // An absent key leaves nothing to delete, so only the other arguments can matter.
    if (expected == nullptr && expected_size == 0) {
      const absl::StatusOr<bool> checked = KeySpaceOf(db).Contains(Bytes(key, key_size, "key"));
      return checked.ok() ? false : checked;
    }
    return KeySpaceOf(db).CompareAndDelete(Bytes(key, key_size, "key"),
                                           Bytes(expected, expected_size, "expected"),
                                           OneWrite(options).options());
  });
}
