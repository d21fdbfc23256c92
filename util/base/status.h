// Making and passing on errors.

#ifndef SIFTDB_UTIL_BASE_STATUS_H_
#define SIFTDB_UTIL_BASE_STATUS_H_

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#define SIFTDB_RETURN_IF_ERROR(expression)                               \
  do {                                                                   \
    if (absl::Status failure = (expression); !failure.ok()) [[unlikely]] \
      return failure;                                                    \
  } while (false)

#define SIFTDB_JOIN_EXPANDED(a, b) a##b
#define SIFTDB_JOIN(a, b) SIFTDB_JOIN_EXPANDED(a, b)

// `target` is a declaration or anything assignable, so it cannot be parenthesised.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SIFTDB_ASSIGN_OR_RETURN(target, expression)            \
  auto SIFTDB_JOIN(result_, __LINE__) = (expression);          \
  if (!SIFTDB_JOIN(result_, __LINE__).ok()) [[unlikely]]       \
    return std::move(SIFTDB_JOIN(result_, __LINE__)).status(); \
  target = *std::move(SIFTDB_JOIN(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

namespace siftdb::internal {

// Debian 12's Abseil has a string_view of its own.
inline absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }

// Decoders say what is wrong with some bytes; whoever read those adds where they came from.
absl::Status InFile(const absl::Status& cause, const std::filesystem::path& path, uint64_t offset);

// The status for a failed system call. Unlike `absl::ErrnoToStatus` it never gives `NotFound`,
// which is kept for absent keys: a missing file is `DataLoss`.
absl::Status SystemError(int error_number, std::string_view action,
                         const std::filesystem::path& path);

absl::Status ClosedError();

// Long work asks this now and then. An error stops the work, which then returns it.
using Interruption = absl::FunctionRef<absl::Status()>;

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_BASE_STATUS_H_
