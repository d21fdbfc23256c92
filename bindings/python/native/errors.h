// Turns a status into one of the exceptions in siftdb/errors.py. Every call needs the GIL.

#ifndef SIFTDB_BINDINGS_PYTHON_NATIVE_ERRORS_H_
#define SIFTDB_BINDINGS_PYTHON_NATIVE_ERRORS_H_

#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bindings/python/native/interpreter.h"

namespace siftdb::python {

void ImportErrors();

// `name` is that of a class in siftdb/errors.py.
[[noreturn]] void Raise(const char* name, std::string_view message);
[[noreturn]] void Raise(const absl::Status& status);

// The exception that `Raise` would raise, or `None` if the status is OK.
nb::object ToException(const absl::Status& status);

inline void Unwrap(const absl::Status& status) {
  if (!status.ok()) Raise(status);
}

template <typename T>
T Unwrap(absl::StatusOr<T> result) {
  if (!result.ok()) Raise(result.status());
  return *std::move(result);
}

}  // namespace siftdb::python

#endif  // SIFTDB_BINDINGS_PYTHON_NATIVE_ERRORS_H_
