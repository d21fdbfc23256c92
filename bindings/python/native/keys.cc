#include "bindings/python/native/keys.h"

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "bindings/python/native/bytes.h"
#include "bindings/python/native/module.h"

namespace siftdb::python {

Keys Keys::OfObjects(const nb::tuple& objects, const char* role) {
  Keys keys;
  keys.owners_.push_back(objects);
  keys.views_.reserve(objects.size());
  for (const nb::handle object : objects) {
    const Bytes bytes(object, role);
    keys.views_.push_back(*bytes);
    if (bytes.copy().is_valid()) keys.owners_.push_back(bytes.copy());
  }
  return keys;
}

Keys Keys::OfRows(nb::handle array) {
  // While the memoryview lives, the array can be neither freed nor resized.
  const nb::object view = nb::steal(PyMemoryView_FromObject(array.ptr()));
  if (!view.is_valid()) throw nb::python_error();
  const Py_buffer& buffer = *PyMemoryView_GET_BUFFER(view.ptr());
  if (buffer.ndim == 0 || PyBuffer_IsContiguous(&buffer, 'C') == 0) {
    throw nb::value_error("the rows of an array must lie one after another");
  }
  Keys keys;
  keys.owners_.push_back(view);
  const size_t rows = buffer.shape[0];
  const size_t width = rows == 0 ? 0 : buffer.len / rows;
  keys.views_.reserve(rows);
  for (size_t row = 0; row < rows; ++row) {
    keys.views_.emplace_back(static_cast<const char*>(buffer.buf) + row * width, width);
  }
  return keys;
}

size_t Keys::longest_bytes() const {
  size_t longest = 0;
  for (const std::string_view view : views_) longest = std::max(longest, view.size());
  return longest;
}

void BindKeys(nb::module_& module) {
  nb::class_<Keys>(module, "Keys")
      .def_static("of_objects", &Keys::OfObjects)
      .def_static("of_rows", &Keys::OfRows)
      .def("__len__", [](const Keys& keys) { return keys.views().size(); })
      .def("longest_bytes", &Keys::longest_bytes);
  const auto to_bytes = [](nb::handle key, const char* role) { return ToBytes(*Bytes(key, role)); };
  module.def("to_bytes", to_bytes, kAny, nb::arg());
}

}  // namespace siftdb::python
