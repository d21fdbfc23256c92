#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "bindings/c/handles.h"

using siftdb::c::Bytes;
using siftdb::c::ErrorFor;
using siftdb::c::Guarded;
using siftdb::c::GuardedResult;
using siftdb::c::IteratorHandle;
using siftdb::c::KeySpaceOf;
using siftdb::c::Lend;
using siftdb::c::OrDefaults;
using siftdb::c::Required;

struct siftdb_iterator {
  // Returns whether it is then at a key. Nothing is known of an iterator that has thrown, so it is
  // not used again.
  template <typename Call>
  bool Use(Call call) const noexcept {
    try {
      if (thrown == nullptr) call(value);
    } catch (...) {
      thrown = std::current_exception();
    }
    return thrown == nullptr && value.Valid();
  }

  // Zero, of its type, at no key.
  template <typename Result>
  Result Ask(Result (siftdb::Iterator::*question)() const) const {
    Result answer{};
    return Use([&](siftdb::Iterator& it) { answer = (it.*question)(); }) ? answer : Result{};
  }

  const char* LendPart(std::string_view (siftdb::Iterator::*part)() const, size_t* size) const {
    const char* const start = Lend(Ask(part), size);
    return siftdb_iterator_valid(this) ? start : nullptr;
  }

  // Reading a large value can fail, which changes even a const handle.
  mutable siftdb::Iterator value;
  mutable std::exception_ptr thrown = {};
};

absl::StatusOr<siftdb_iterator*> siftdb::c::IteratorHandle(Iterator made) {
  if (!made.status().ok()) return made.status();
  return new siftdb_iterator{std::move(made)};
}

siftdb_error* siftdb_iterator_new(siftdb_db* db, const siftdb_read_options* options,
                                  siftdb_iterator** iterator) {
  return GuardedResult(iterator, "iterator", [&] {
    return IteratorHandle(KeySpaceOf(db).NewIterator(OrDefaults(options)));
  });
}

void siftdb_iterator_free(siftdb_iterator* iterator) { delete iterator; }

bool siftdb_iterator_seek(siftdb_iterator* iterator, const char* key, size_t key_size) {
  return iterator->Use([&](siftdb::Iterator& it) { it.Seek(Bytes(key, key_size, "key")); });
}

bool siftdb_iterator_seek_for_prev(siftdb_iterator* iterator, const char* key, size_t key_size) {
  return iterator->Use([&](siftdb::Iterator& it) { it.SeekForPrev(Bytes(key, key_size, "key")); });
}

bool siftdb_iterator_seek_to_first(siftdb_iterator* iterator) {
  return iterator->Use([](siftdb::Iterator& it) { it.SeekToFirst(); });
}

bool siftdb_iterator_seek_to_last(siftdb_iterator* iterator) {
  return iterator->Use([](siftdb::Iterator& it) { it.SeekToLast(); });
}

bool siftdb_iterator_next(siftdb_iterator* iterator) {
  return iterator->Use([](siftdb::Iterator& it) { it.Next(); });
}

bool siftdb_iterator_prev(siftdb_iterator* iterator) {
  return iterator->Use([](siftdb::Iterator& it) { it.Prev(); });
}

bool siftdb_iterator_valid(const siftdb_iterator* iterator) {
  return iterator->thrown == nullptr && iterator->value.Valid();
}

siftdb_error* siftdb_iterator_error(const siftdb_iterator* iterator) {
  if (iterator != nullptr && iterator->thrown != nullptr) return ErrorFor(iterator->thrown);
  return Guarded([&] { return Required(iterator, "iterator").value.status(); });
}

const char* siftdb_iterator_key(const siftdb_iterator* iterator, size_t* size) {
  return iterator->LendPart(&siftdb::Iterator::key, size);
}

const char* siftdb_iterator_value(const siftdb_iterator* iterator, size_t* size) {
  return iterator->LendPart(&siftdb::Iterator::value, size);
}

uint64_t siftdb_iterator_value_size(const siftdb_iterator* iterator) {
  return iterator->Ask(&siftdb::Iterator::value_size);
}

bool siftdb_iterator_deadline(const siftdb_iterator* iterator, int64_t* unix_ms) {
  const std::optional<siftdb::Deadline> deadline = iterator->Ask(&siftdb::Iterator::deadline);
  *unix_ms = deadline.value_or(siftdb::Deadline()).time_since_epoch().count();
  return deadline.has_value();
}

bool siftdb_iterator_expires_in_parts(const siftdb_iterator* iterator) {
  return iterator->Ask(&siftdb::Iterator::expires_in_parts);
}
