#include "util/base/status.h"

#include <cerrno>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace siftdb::internal {
namespace {

absl::StatusCode CodeForErrno(int error_number) {
  switch (error_number) {
    case ENOENT:
      return absl::StatusCode::kDataLoss;
    case EACCES:
    case EPERM:
    case EROFS:
      return absl::StatusCode::kPermissionDenied;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
    case EMFILE:
    case ENFILE:
    case ENOMEM:
      return absl::StatusCode::kResourceExhausted;
    default:
      return absl::StatusCode::kInternal;
  }
}

}  // namespace

absl::Status InFile(const absl::Status& cause, const std::filesystem::path& path, uint64_t offset) {
  if (cause.ok()) return cause;
  return {cause.code(), absl::StrCat(path.native(), ", offset ", offset, ": ", cause.message())};
}

absl::Status SystemError(int error_number, std::string_view action,
                         const std::filesystem::path& path) {
  return {CodeForErrno(error_number),
          absl::StrCat("cannot ", ToAbsl(action), " ", path.native(), ": ",
                       std::generic_category().message(error_number))};
}

absl::Status ClosedError() { return absl::FailedPreconditionError("the database is closed"); }

}  // namespace siftdb::internal
