// Passing errors up, and keeping exceptions from the server, which is written in C.

#ifndef SIFTDB_BINDINGS_VALKEY_STATUS_H_
#define SIFTDB_BINDINGS_VALKEY_STATUS_H_

#include <exception>
#include <new>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

#define SIFT_RETURN_IF_ERROR(expression) \
  if (absl::Status sift_status = (expression); !sift_status.ok()) return sift_status

#define SIFT_PASTE(a, b) a##b
#define SIFT_RESULT(line) SIFT_PASTE(sift_result_, line)
// NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot have them
#define SIFT_ASSIGN_OR_RETURN(declaration, expression)                    \
  auto SIFT_RESULT(__LINE__) = (expression);                              \
  if (!SIFT_RESULT(__LINE__).ok()) return SIFT_RESULT(__LINE__).status(); \
  declaration = *std::move(SIFT_RESULT(__LINE__))
// NOLINTEND(bugprone-macro-parentheses)

namespace siftdb::valkey {

// What `work` returns, or what it throws as a status.
inline absl::Status Guarded(absl::FunctionRef<absl::Status()> work) noexcept {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("");  // without a message it allocates nothing
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STATUS_H_
