// LevelDB's C calls on a database.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <string>
#include <string_view>
#include <utility>

#include "bindings/leveldb/c_handles.h"
#include "bindings/leveldb/status.h"

using siftdb::drop_in::CopyToHeap;
using siftdb::drop_in::OrNull;
using siftdb::drop_in::Unwrap;
using siftdb::drop_in::Wrap;

char* siftdb::drop_in::CopyToHeap(std::string_view bytes) {
  char* const copy = static_cast<char*>(std::malloc(bytes.size() + 1));
  if (copy == nullptr) throw std::bad_alloc();
  *std::ranges::copy(bytes, copy).out = '\0';
  return copy;
}

namespace {

// If `call` fails, its message replaces `*error`. With no memory even for that, the process ends:
// the caller would take a null for success.
template <typename Call>
void Attempt(char** error, Call call) noexcept {
  const leveldb::Status outcome = siftdb::drop_in::Guarded(call);
  if (!outcome.ok()) std::free(std::exchange(*error, CopyToHeap(outcome.ToString())));
}

}  // namespace

leveldb_t* leveldb_open(const leveldb_options_t* options, const char* name, char** errptr) {
  leveldb::DB* db = nullptr;
  Attempt(errptr, [&] { return leveldb::DB::Open(*options, name, &db); });
  return Wrap<leveldb_t>(db);
}

void leveldb_close(leveldb_t* db) { delete Unwrap(db); }

void leveldb_destroy_db(const leveldb_options_t* options, const char* name, char** errptr) {
  Attempt(errptr, [&] { return leveldb::DestroyDB(name, *options); });
}

void leveldb_repair_db(const leveldb_options_t* options, const char* name, char** errptr) {
  Attempt(errptr, [&] { return leveldb::RepairDB(name, *options); });
}

void leveldb_put(leveldb_t* db, const leveldb_writeoptions_t* options, const char* key,
                 size_t keylen, const char* val, size_t vallen, char** errptr) {
  Attempt(errptr, [&] { return Unwrap(db)->Put(*options, {key, keylen}, {val, vallen}); });
}

void leveldb_delete(leveldb_t* db, const leveldb_writeoptions_t* options, const char* key,
                    size_t keylen, char** errptr) {
  Attempt(errptr, [&] { return Unwrap(db)->Delete(*options, {key, keylen}); });
}

void leveldb_write(leveldb_t* db, const leveldb_writeoptions_t* options,
                   leveldb_writebatch_t* batch, char** errptr) {
  Attempt(errptr, [&] {
    if (batch->is_incomplete)
      return leveldb::Status::IOError("out of memory while the batch was filled");
    return Unwrap(db)->Write(*options, batch);
  });
}

char* leveldb_get(leveldb_t* db, const leveldb_readoptions_t* options, const char* key,
                  size_t keylen, size_t* vallen, char** errptr) {
  char* copy = nullptr;
  *vallen = 0;
  Attempt(errptr, [&] {
    std::string value;
    leveldb::Status read = Unwrap(db)->Get(*options, {key, keylen}, &value);
    if (read.IsNotFound()) return leveldb::Status();
    if (read.ok()) copy = CopyToHeap(value);
    *vallen = value.size();
    return read;
  });
  return copy;
}

leveldb_iterator_t* leveldb_create_iterator(leveldb_t* db, const leveldb_readoptions_t* options) {
  return Wrap<leveldb_iterator_t>(OrNull([&] { return Unwrap(db)->NewIterator(*options); }));
}

void leveldb_iter_get_error(const leveldb_iterator_t* iterator, char** errptr) {
  Attempt(errptr, [&] { return Unwrap(iterator)->status(); });
}

const leveldb_snapshot_t* leveldb_create_snapshot(leveldb_t* db) {
  return Wrap<leveldb_snapshot_t>(OrNull([&] { return Unwrap(db)->GetSnapshot(); }));
}

void leveldb_release_snapshot(leveldb_t* db, const leveldb_snapshot_t* snapshot) {
  Unwrap(db)->ReleaseSnapshot(Unwrap(snapshot));
}

char* leveldb_property_value(leveldb_t* db, const char* propname) {
  return OrNull([&] {
    std::string value;
    return Unwrap(db)->GetProperty(propname, &value) ? CopyToHeap(value) : nullptr;
  });
}

void leveldb_approximate_sizes(leveldb_t* db, int num_ranges, const char* const* range_start_key,
                               const size_t* range_start_key_len,
                               const char* const* range_limit_key,
                               const size_t* range_limit_key_len, uint64_t* sizes) {
  for (int i = 0; i < num_ranges; ++i) {
    const leveldb::Range range({range_start_key[i], range_start_key_len[i]},
                               {range_limit_key[i], range_limit_key_len[i]});
    Unwrap(db)->GetApproximateSizes(&range, 1, &sizes[i]);
  }
}

void leveldb_compact_range(leveldb_t* db, const char* start_key, size_t start_key_len,
                           const char* limit_key, size_t limit_key_len) {
  const leveldb::Slice first(start_key, start_key_len);
  const leveldb::Slice last(limit_key, limit_key_len);
  Unwrap(db)->CompactRange(start_key != nullptr ? &first : nullptr,
                           limit_key != nullptr ? &last : nullptr);
}

void leveldb_free(void* ptr) { std::free(ptr); }

int leveldb_major_version() { return leveldb::kMajorVersion; }

int leveldb_minor_version() { return leveldb::kMinorVersion; }
