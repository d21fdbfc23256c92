// One open database. Every Python object that comes from it shares the session, so the database
// closes with the last of them, if nothing has closed it before. Every call needs the GIL.

#ifndef SIFTDB_BINDINGS_PYTHON_NATIVE_SESSION_H_
#define SIFTDB_BINDINGS_PYTHON_NATIVE_SESSION_H_

#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bindings/python/native/errors.h"
#include "bindings/python/native/interpreter.h"
#include "siftdb/db.h"

namespace siftdb::python {

class Session {
 public:
  explicit Session(std::unique_ptr<DB> db) : db_(Own(std::move(db))) {}

  DB& db() const { return *db_; }
  bool is_closed() const { return is_closed_ || !home_.is_current(); }

  void CheckUsable() const {
    if (is_closed() || is_merging) [[unlikely]]
      RaiseUnusable();
  }

  // Makes an engine call without the GIL, and raises if the status that it returns is not OK.
  template <typename Call>
  auto Run(Call call) const {
    CheckUsable();
    auto result = WithoutGil(call);
    // Another thread may have closed the database meanwhile.
    if (!result.ok()) CheckUsable();
    return Unwrap(std::move(result));
  }

  // The same for a call that cannot fail.
  template <typename Call>
  auto Ask(Call call) const {
    CheckUsable();
    return WithoutGil(call);
  }

  // Does nothing in a forked child, where the end of a `with` block may come to it.
  absl::Status Close();

 private:
  [[noreturn]] void RaiseUnusable() const;

  Owned<DB> db_;
  HomeProcess home_;
  bool is_closed_ = false;
};

// What Python holds of a session. nanobind would tie a bare `shared_ptr` to a Python object.
struct Database {
  std::shared_ptr<Session> session;
};

}  // namespace siftdb::python

#endif  // SIFTDB_BINDINGS_PYTHON_NATIVE_SESSION_H_
