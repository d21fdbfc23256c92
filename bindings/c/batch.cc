#include "bindings/c/boundary.h"
#include "bindings/c/handles.h"

using siftdb::c::Bytes;
using siftdb::c::Guarded;
using siftdb::c::Required;

siftdb_error* siftdb_batch_new(siftdb_batch** batch) {
  return siftdb::c::NewHandle(batch, "batch");
}

void siftdb_batch_free(siftdb_batch* batch) { delete batch; }

siftdb_error* siftdb_batch_put(siftdb_batch* batch, const char* key, size_t key_size,
                               const char* value, size_t value_size) {
  return Guarded([&] {
    Required(batch, "batch")
        .value.Put(Bytes(key, key_size, "key"), Bytes(value, value_size, "value"));
  });
}

siftdb_error* siftdb_batch_delete(siftdb_batch* batch, const char* key, size_t key_size) {
  return Guarded([&] { Required(batch, "batch").value.Delete(Bytes(key, key_size, "key")); });
}

siftdb_error* siftdb_batch_delete_range(siftdb_batch* batch, const char* lower_bound,
                                        size_t lower_size, const char* upper_bound,
                                        size_t upper_size) {
  return Guarded([&] {
    Required(batch, "batch")
        .value.DeleteRange(Bytes(lower_bound, lower_size, "lower_bound"),
                           Bytes(upper_bound, upper_size, "upper_bound"));
  });
}

void siftdb_batch_clear(siftdb_batch* batch) { batch->value.Clear(); }

size_t siftdb_batch_count(const siftdb_batch* batch) { return batch->value.Count(); }
