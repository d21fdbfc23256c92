#include "bindings/python/native/errors.h"

#include <string_view>

#include "absl/status/status.h"
#include "bindings/python/native/bytes.h"

namespace siftdb::python {
namespace {

const char* ClassName(absl::StatusCode code) {
  using enum absl::StatusCode;
  switch (code) {
    case kAborted:
      return "StaleError";  // a commit says `ConflictError` for itself
    case kAlreadyExists:
      return "ExistsError";
    case kDataLoss:
      return "CorruptionError";
    case kFailedPrecondition:
      return "StateError";
    case kInternal:
      return "StorageError";
    case kInvalidArgument:
      return "InvalidArgumentError";
    case kOutOfRange:
      return "HistoryError";
    case kPermissionDenied:
      return "AccessError";
    case kResourceExhausted:
      return "FullError";
    case kUnavailable:
      return "LockedError";
    case kUnimplemented:
      return "UnsupportedError";
    case kUnknown:
      return "MergeError";  // only a Python merge function gives this code
    default:
      return "Error";
  }
}

// Never released, since destructors may raise after the interpreter has emptied its modules.
nb::handle classes;

nb::object MakeException(const char* name, std::string_view message) {
  return classes[name](ToText(message, "backslashreplace"));
}

}  // namespace

void ImportErrors() {
  classes = nb::module_::import_("siftdb.errors").attr("__dict__").attr("copy")().release();
}

void Raise(const char* name, std::string_view message) {
  // What the body of a transaction has raised is the real cause.
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  const nb::object exception = MakeException(name, message);
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  throw nb::python_error();
}

void Raise(const absl::Status& status) {
  Raise(ClassName(status.code()), {status.message().data(), status.message().size()});
}

nb::object ToException(const absl::Status& status) {
  if (status.ok()) return nb::none();
  return MakeException(ClassName(status.code()),
                       {status.message().data(), status.message().size()});
}

}  // namespace siftdb::python
