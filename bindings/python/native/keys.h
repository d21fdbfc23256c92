// The keys, or the values, of one batched call. They are viewed where they lie, in Python's objects
// or in an array, and stay good without the GIL for as long as this lives.

#ifndef SIFTDB_BINDINGS_PYTHON_NATIVE_KEYS_H_
#define SIFTDB_BINDINGS_PYTHON_NATIVE_KEYS_H_

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "bindings/python/native/interpreter.h"

namespace siftdb::python {

class Keys {
 public:
  // `role`, such as "key", is for the `TypeError`.
  static Keys OfObjects(const nb::tuple& objects, const char* role);
  // Each row of a C-contiguous array is one key, with all of its bytes.
  static Keys OfRows(nb::handle array);

  std::span<const std::string_view> views() const { return views_; }
  size_t longest_bytes() const;

 private:
  std::vector<std::string_view> views_;
  std::vector<nb::object> owners_;
};

}  // namespace siftdb::python

#endif  // SIFTDB_BINDINGS_PYTHON_NATIVE_KEYS_H_
