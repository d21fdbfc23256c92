// Tells a wide-column entity from a plain value. RocksDB's C interface cannot: it gives an entity's
// default column as if that were all. So this calls the C++ method `Iterator::columns`.

#ifndef SIFTDB_TOOLS_IMPORT_WIDE_COLUMNS_H_
#define SIFTDB_TOOLS_IMPORT_WIDE_COLUMNS_H_

#include <cstddef>

#include "absl/status/statusor.h"
#include "tools/import/engine_library.h"

namespace siftdb::tools {

class WideColumnCheck {
 public:
  // `c_iterator` is a `rocksdb_iterator_t`, which holds a pointer to the C++ iterator.
  static absl::StatusOr<WideColumnCheck> For(void* c_iterator, const EngineLibrary& library) {
    void* const iterator = *static_cast<void**>(c_iterator);
    void* method = library.Find("_ZNK7rocksdb18ArenaWrappedDBIter7columnsEv");
    // Some builds hide inline methods. In releases that have `IteratorBase`, this one is in the
    // virtual table just before `GetProperty`, which is not inline.
    if (method == nullptr && library.Find("_ZTIN7rocksdb12IteratorBaseE") != nullptr) {
      const void* const get_property = library.Find(
          "_ZN7rocksdb18ArenaWrappedDBIter11GetPropertyENSt7__cxx1112basic_stringIcSt11char_"
          "traitsIcESaIcEEEPS6_");
      void** const methods = *static_cast<void***>(iterator);
      for (int slot = 1; slot < kMostMethods && method == nullptr; ++slot) {
        if (get_property != nullptr && methods[slot] == get_property) method = methods[slot - 1];
      }
    }
    if (method == nullptr) return library.Unfit("is too old to show which keys have wide columns");
    return WideColumnCheck(iterator, EngineLibrary::Symbol{method});
  }

  // Of the key that the iterator is at. Only one nameless column that is the whole value passes, so
  // a RocksDB with another layout fails an import and never spoils one.
  bool IsPlainValue(size_t value_bytes) const {
    const Columns& columns = *columns_(iterator_);
    return columns.end - columns.begin == 1 && columns.begin->name_bytes == 0 &&
           columns.begin->value_bytes == value_bytes;
  }

 private:
  static constexpr int kMostMethods = 24;

  // The layout of `WideColumn`, and the start of a `std::vector` of them.
  struct Column {
    const char* name;
    size_t name_bytes;
    const char* value;
    size_t value_bytes;
  };
  struct Columns {
    const Column* begin;
    const Column* end;
  };

  WideColumnCheck(void* iterator, const Columns* (*columns)(void*))
      : iterator_(iterator), columns_(columns) {}

  void* iterator_;
  const Columns* (*columns_)(void*);
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IMPORT_WIDE_COLUMNS_H_
