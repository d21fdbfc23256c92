#include <chrono>
#include <cstddef>

#include "bindings/c/handles.h"

using siftdb::c::Bytes;
using siftdb::c::Guarded;
using siftdb::c::KeySpaceOf;
using siftdb::c::NewHandle;
using siftdb::c::Required;
using siftdb::c::StartOf;
using siftdb::c::ToC;

namespace {

// `change` takes the batch itself, or its part for `family`.
template <typename Change>
siftdb_error* ChangeBatch(siftdb_batch* batch, const siftdb_db* family, Change change) {
  return Guarded([&] {
    siftdb::WriteBatch& whole = Required(batch, "batch").value;
    family != nullptr ? change(whole.In(KeySpaceOf(family))) : change(whole);
  });
}

siftdb::Mutation FromC(const siftdb_mutation& mutation) {
  siftdb::Mutation converted = {static_cast<siftdb::Mutation::Kind>(mutation.kind),
                                Bytes(mutation.key, mutation.key_size, "mutation->key"),
                                Bytes(mutation.value, mutation.value_size, "mutation->value")};
  if (mutation.has_deadline)
    converted.deadline = siftdb::Deadline(std::chrono::milliseconds(mutation.deadline_unix_ms));
  return converted;
}

}  // namespace

siftdb_mutation siftdb::c::ToC(const Mutation& mutation) {
  return {.kind = static_cast<siftdb_mutation_kind>(mutation.kind),
          .key = StartOf(mutation.key),
          .key_size = mutation.key.size(),
          .value = StartOf(mutation.value),
          .value_size = mutation.value.size(),
          .has_deadline = mutation.deadline.has_value(),
          .deadline_unix_ms = mutation.deadline.value_or(Deadline()).time_since_epoch().count(),
          .family = StartOf(mutation.family),
          .family_size = mutation.family.size()};
}

siftdb_error* siftdb_batch_new(siftdb_batch** batch) { return NewHandle(batch, "batch"); }

void siftdb_batch_free(siftdb_batch* batch) { delete batch; }

siftdb_error* siftdb_batch_put(siftdb_batch* batch, const char* key, size_t key_size,
                               const char* value, size_t value_size) {
  return siftdb_batch_put_in(batch, nullptr, key, key_size, value, value_size);
}

siftdb_error* siftdb_batch_delete(siftdb_batch* batch, const char* key, size_t key_size) {
  return siftdb_batch_delete_in(batch, nullptr, key, key_size);
}

siftdb_error* siftdb_batch_delete_range(siftdb_batch* batch, const char* lower_bound,
                                        size_t lower_size, const char* upper_bound,
                                        size_t upper_size) {
  return siftdb_batch_delete_range_in(batch, nullptr, lower_bound, lower_size, upper_bound,
                                      upper_size);
}

siftdb_error* siftdb_batch_merge(siftdb_batch* batch, const char* key, size_t key_size,
                                 const char* operand, size_t operand_size) {
  return siftdb_batch_merge_in(batch, nullptr, key, key_size, operand, operand_size);
}

siftdb_error* siftdb_batch_put_in(siftdb_batch* batch, const siftdb_db* family, const char* key,
                                  size_t key_size, const char* value, size_t value_size) {
  return ChangeBatch(batch, family, [&](auto&& part) {
    part.Put(Bytes(key, key_size, "key"), Bytes(value, value_size, "value"));
  });
}

siftdb_error* siftdb_batch_delete_in(siftdb_batch* batch, const siftdb_db* family, const char* key,
                                     size_t key_size) {
  return ChangeBatch(batch, family, [&](auto&& part) { part.Delete(Bytes(key, key_size, "key")); });
}

siftdb_error* siftdb_batch_delete_range_in(siftdb_batch* batch, const siftdb_db* family,
                                           const char* lower_bound, size_t lower_size,
                                           const char* upper_bound, size_t upper_size) {
  return ChangeBatch(batch, family, [&](auto&& part) {
    part.DeleteRange(Bytes(lower_bound, lower_size, "lower_bound"),
                     Bytes(upper_bound, upper_size, "upper_bound"));
  });
}

siftdb_error* siftdb_batch_merge_in(siftdb_batch* batch, const siftdb_db* family, const char* key,
                                    size_t key_size, const char* operand, size_t operand_size) {
  return ChangeBatch(batch, family, [&](auto&& part) {
    part.Merge(Bytes(key, key_size, "key"), Bytes(operand, operand_size, "operand"));
  });
}

siftdb_error* siftdb_batch_add(siftdb_batch* batch, const siftdb_db* family,
                               const siftdb_mutation* mutation) {
  if (mutation != nullptr &&
      (mutation->kind < SIFTDB_MUTATION_PUT || mutation->kind > SIFTDB_MUTATION_MERGE))
    return siftdb_error_new(SIFTDB_INVALID_ARGUMENT, "mutation->kind is no kind of mutation");
  return ChangeBatch(batch, family,
                     [&](auto&& part) { part.Add(FromC(Required(mutation, "mutation"))); });
}

siftdb_error* siftdb_batch_append(siftdb_batch* batch, const siftdb_batch* other) {
  return Guarded([&] { Required(batch, "batch").value.Append(Required(other, "other").value); });
}

siftdb_error* siftdb_batch_for_each(const siftdb_batch* batch,
                                    void (*visit)(void* context, const siftdb_mutation* mutation),
                                    void* context) {
  return Guarded([&] {
    Required(visit, "visit");
    Required(batch, "batch").value.ForEach([&](const siftdb::Mutation& mutation) {
      const siftdb_mutation lent = ToC(mutation);
      visit(context, &lent);
    });
  });
}

void siftdb_batch_clear(siftdb_batch* batch) { batch->value.Clear(); }

size_t siftdb_batch_count(const siftdb_batch* batch) { return batch->value.Count(); }

size_t siftdb_batch_size_bytes(const siftdb_batch* batch) { return batch->value.ApproximateSize(); }
