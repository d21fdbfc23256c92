// Bytes on their way in from Python, and back out. Every call needs the GIL.

#ifndef SIFTDB_BINDINGS_PYTHON_NATIVE_BYTES_H_
#define SIFTDB_BINDINGS_PYTHON_NATIVE_BYTES_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/python/native/interpreter.h"

namespace siftdb::python {

// An argument that is `bytes`, a `str`, which is taken as UTF-8, or any other buffer. Its view
// stays good without the GIL, while this and the argument live: a buffer is copied, since another
// thread could change it.
class Bytes {
 public:
  // `role`, such as "key", is for the `TypeError`.
  Bytes(nb::handle object, const char* role) {
    if (PyBytes_Check(object.ptr())) [[likely]] {
      View(object);
    } else {
      Convert(object, role);
    }
  }

  std::string_view operator*() const { return view_; }
  // Null unless the argument had to be copied.
  const nb::object& copy() const { return copy_; }

 private:
  void View(nb::handle bytes) {
    view_ = {PyBytes_AS_STRING(bytes.ptr()), static_cast<size_t>(PyBytes_GET_SIZE(bytes.ptr()))};
  }
  void Convert(nb::handle object, const char* role);

  std::string_view view_;
  nb::object copy_;
};

// `nullopt` for `None`.
std::optional<std::string> OptionalBytes(nb::handle object, const char* role);

inline nb::bytes ToBytes(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }

// `None` for `nullopt`.
nb::object ToBytesOrNone(const std::optional<std::string>& bytes);

// `errors` names what Python does with bytes that are not UTF-8.
nb::str ToText(std::string_view bytes, const char* errors = "surrogateescape");

// A byte of 0 or 1 for each flag.
nb::bytes ToFlags(const std::vector<bool>& flags);

// Declares a parameter that takes any object. Otherwise nanobind refuses `None` by itself, with a
// message about this module's insides.
inline const nb::arg kAny = nb::arg().none();

}  // namespace siftdb::python

#endif  // SIFTDB_BINDINGS_PYTHON_NATIVE_BYTES_H_
