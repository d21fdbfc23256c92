#include "bindings/python/native/bytes.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace siftdb::python {

void Bytes::Convert(nb::handle object, const char* role) {
  if (PyUnicode_Check(object.ptr())) {
    Py_ssize_t size = 0;
    const char* text = PyUnicode_AsUTF8AndSize(object.ptr(), &size);
    if (text == nullptr) throw nb::python_error();
    view_ = {text, static_cast<size_t>(size)};
    return;
  }
  if (PyObject_CheckBuffer(object.ptr()) == 0) {
    nb::raise_type_error("a %s must be bytes, str or a buffer, not %s", role,
                         Py_TYPE(object.ptr())->tp_name);
  }
  copy_ = nb::steal(PyBytes_FromObject(object.ptr()));
  if (!copy_.is_valid()) throw nb::python_error();
  View(copy_);
}

std::optional<std::string> OptionalBytes(nb::handle object, const char* role) {
  if (object.is_none()) return std::nullopt;
  return std::string(*Bytes(object, role));
}

nb::object ToBytesOrNone(const std::optional<std::string>& bytes) {
  if (!bytes.has_value()) return nb::none();
  return ToBytes(*bytes);
}

nb::str ToText(std::string_view bytes, const char* errors) {
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), errors);
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

nb::bytes ToFlags(const std::vector<bool>& flags) {
  const nb::bytes bytes(nullptr, flags.size());
  std::copy(flags.begin(), flags.end(), PyBytes_AS_STRING(bytes.ptr()));
  return bytes;
}

}  // namespace siftdb::python
