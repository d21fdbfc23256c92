// LevelDB's C calls on batches and iterators.

#include <cstddef>
#include <cstdint>
#include <new>

#include "bindings/leveldb/c_handles.h"

using siftdb::drop_in::Unwrap;

namespace {

template <typename Change>
void ChangeBatch(leveldb_writebatch_t* batch, Change change) noexcept {
  try {
    change();
  } catch (const std::exception&) {
    batch->is_incomplete = true;
  }
}

struct CallbackHandler final : leveldb::WriteBatch::Handler {
  void Put(const leveldb::Slice& key, const leveldb::Slice& value) override {
    on_put(state, key.data(), key.size(), value.data(), value.size());
  }
  void Delete(const leveldb::Slice& key) override { on_delete(state, key.data(), key.size()); }

  void* state = nullptr;
  void (*on_put)(void*, const char*, size_t, const char*, size_t) = nullptr;
  void (*on_delete)(void*, const char*, size_t) = nullptr;
};

const char* Lend(const leveldb::Slice& bytes, size_t* size) {
  *size = bytes.size();
  return bytes.data();
}

}  // namespace

leveldb_writebatch_t* leveldb_writebatch_create() {
  return new (std::nothrow) leveldb_writebatch_t;
}

void leveldb_writebatch_destroy(leveldb_writebatch_t* batch) { delete batch; }

void leveldb_writebatch_clear(leveldb_writebatch_t* batch) {
  batch->Clear();
  batch->is_incomplete = false;
}

void leveldb_writebatch_put(leveldb_writebatch_t* batch, const char* key, size_t klen,
                            const char* val, size_t vlen) {
  ChangeBatch(batch, [&] { batch->Put({key, klen}, {val, vlen}); });
}

void leveldb_writebatch_delete(leveldb_writebatch_t* batch, const char* key, size_t klen) {
  ChangeBatch(batch, [&] { batch->Delete({key, klen}); });
}

void leveldb_writebatch_append(leveldb_writebatch_t* destination,
                               const leveldb_writebatch_t* source) {
  destination->is_incomplete |= source->is_incomplete;
  ChangeBatch(destination, [&] { destination->Append(*source); });
}

void leveldb_writebatch_iterate(const leveldb_writebatch_t* batch, void* state,
                                void (*put)(void*, const char*, size_t, const char*, size_t),
                                void (*deleted)(void*, const char*, size_t)) {
  CallbackHandler handler;
  handler.state = state;
  handler.on_put = put;
  handler.on_delete = deleted;
  batch->Iterate(&handler);
}

void leveldb_iter_destroy(leveldb_iterator_t* iterator) { delete Unwrap(iterator); }

uint8_t leveldb_iter_valid(const leveldb_iterator_t* iterator) { return Unwrap(iterator)->Valid(); }

void leveldb_iter_seek_to_first(leveldb_iterator_t* iterator) { Unwrap(iterator)->SeekToFirst(); }

void leveldb_iter_seek_to_last(leveldb_iterator_t* iterator) { Unwrap(iterator)->SeekToLast(); }

void leveldb_iter_seek(leveldb_iterator_t* iterator, const char* k, size_t klen) {
  Unwrap(iterator)->Seek({k, klen});
}

void leveldb_iter_next(leveldb_iterator_t* iterator) { Unwrap(iterator)->Next(); }

void leveldb_iter_prev(leveldb_iterator_t* iterator) { Unwrap(iterator)->Prev(); }

const char* leveldb_iter_key(const leveldb_iterator_t* iterator, size_t* klen) {
  return Lend(Unwrap(iterator)->key(), klen);
}

const char* leveldb_iter_value(const leveldb_iterator_t* iterator, size_t* vlen) {
  return Lend(Unwrap(iterator)->value(), vlen);
}
