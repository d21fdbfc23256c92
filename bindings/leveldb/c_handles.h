// What LevelDB's C calls share. Most of its handles are the C++ objects under another name.

#ifndef SIFTDB_BINDINGS_LEVELDB_C_HANDLES_H_
#define SIFTDB_BINDINGS_LEVELDB_C_HANDLES_H_

#include <leveldb/c.h>
#include <leveldb/cache.h>
#include <leveldb/comparator.h>
#include <leveldb/db.h>
#include <leveldb/env.h>
#include <leveldb/filter_policy.h>
#include <leveldb/write_batch.h>

#include <exception>
#include <string_view>

// NOLINTBEGIN(readability-identifier-naming): the names are LevelDB's.

struct leveldb_options_t : leveldb::Options {};
struct leveldb_readoptions_t : leveldb::ReadOptions {};
struct leveldb_writeoptions_t : leveldb::WriteOptions {};

struct leveldb_writebatch_t : leveldb::WriteBatch {
  // A change was dropped for lack of memory, which its call cannot say. `leveldb_write` does.
  bool is_incomplete = false;
};

// NOLINTEND(readability-identifier-naming)

namespace siftdb::drop_in {

// For each handle that is never defined, the class that it stands for.
leveldb::DB* ClassOf(const leveldb_t*);
leveldb::Iterator* ClassOf(const leveldb_iterator_t*);
const leveldb::Snapshot* ClassOf(const leveldb_snapshot_t*);
leveldb::Cache* ClassOf(const leveldb_cache_t*);
leveldb::Comparator* ClassOf(const leveldb_comparator_t*);
const leveldb::FilterPolicy* ClassOf(const leveldb_filterpolicy_t*);
leveldb::Env* ClassOf(const leveldb_env_t*);
leveldb::Logger* ClassOf(const leveldb_logger_t*);

template <typename Handle>
auto* Unwrap(const Handle* handle) {
  return reinterpret_cast<decltype(ClassOf(handle))>(const_cast<Handle*>(handle));
}

template <typename Handle>
Handle* Wrap(decltype(ClassOf(std::declval<Handle*>())) object) {
  return static_cast<Handle*>(const_cast<void*>(static_cast<const void*>(object)));
}

// The result of `make`, or null if that runs out of memory.
template <typename Make>
auto OrNull(Make make) noexcept -> decltype(make()) {
  try {
    return make();
  } catch (const std::exception&) {
    return nullptr;
  }
}

// With a NUL after it, for `leveldb_free`. Throws `std::bad_alloc`.
char* CopyToHeap(std::string_view bytes);

}  // namespace siftdb::drop_in

#endif  // SIFTDB_BINDINGS_LEVELDB_C_HANDLES_H_
