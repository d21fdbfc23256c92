#include <exception>

#include "bindings/c/boundary.h"
#include "bindings/c/handles.h"

using siftdb::c::Bytes;
using siftdb::c::Required;

struct siftdb_iterator {
  // Nothing is known of an iterator that has thrown, so it is not moved again.
  template <typename Step>
  bool Move(Step step) noexcept {
    try {
      if (thrown == nullptr) step(value);
    } catch (...) {
      thrown = std::current_exception();
    }
    return valid();
  }

  bool valid() const { return thrown == nullptr && value.Valid(); }

  const char* Lend(std::string_view (siftdb::Iterator::*part)() const, size_t* size) const {
    *size = 0;
    if (!valid()) return nullptr;
    const std::string_view bytes = (value.*part)();
    *size = bytes.size();
    return bytes.empty() ? "" : bytes.data();
  }

  siftdb::Iterator value;
  std::exception_ptr thrown = {};
};

siftdb_error* siftdb_iterator_new(siftdb_db* db, const siftdb_read_options* options,
                                  siftdb_iterator** iterator) {
  return siftdb::c::GuardedResult(iterator, "iterator", [&]() -> absl::StatusOr<siftdb_iterator*> {
    siftdb::Iterator made = Required(db, "db").value->NewIterator(siftdb::c::OrDefaults(options));
    if (!made.status().ok()) return made.status();
    return new siftdb_iterator{std::move(made)};
  });
}

void siftdb_iterator_free(siftdb_iterator* iterator) { delete iterator; }

bool siftdb_iterator_seek(siftdb_iterator* iterator, const char* key, size_t key_size) {
  return iterator->Move([&](siftdb::Iterator& it) { it.Seek(Bytes(key, key_size, "key")); });
}

bool siftdb_iterator_seek_for_prev(siftdb_iterator* iterator, const char* key, size_t key_size) {
  return iterator->Move([&](siftdb::Iterator& it) { it.SeekForPrev(Bytes(key, key_size, "key")); });
}

bool siftdb_iterator_seek_to_first(siftdb_iterator* iterator) {
  return iterator->Move([](siftdb::Iterator& it) { it.SeekToFirst(); });
}

bool siftdb_iterator_seek_to_last(siftdb_iterator* iterator) {
  return iterator->Move([](siftdb::Iterator& it) { it.SeekToLast(); });
}

bool siftdb_iterator_next(siftdb_iterator* iterator) {
  return iterator->Move([](siftdb::Iterator& it) { it.Next(); });
}

bool siftdb_iterator_prev(siftdb_iterator* iterator) {
  return iterator->Move([](siftdb::Iterator& it) { it.Prev(); });
}

const char* siftdb_iterator_key(const siftdb_iterator* iterator, size_t* size) {
  return iterator->Lend(&siftdb::Iterator::key, size);
}

const char* siftdb_iterator_value(const siftdb_iterator* iterator, size_t* size) {
  return iterator->Lend(&siftdb::Iterator::value, size);
}

siftdb_error* siftdb_iterator_error(const siftdb_iterator* iterator) {
  if (iterator != nullptr && iterator->thrown != nullptr)
    return siftdb::c::ErrorFor(iterator->thrown);
  return siftdb::c::Guarded([&] { return Required(iterator, "iterator").value.status(); });
}
