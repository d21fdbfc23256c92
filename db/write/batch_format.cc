#include "db/write/batch_format.h"

#include "absl/strings/str_cat.h"
#include "util/base/status.h"

namespace siftdb::internal {

absl::Status OverLimit(std::string_view what, size_t size_bytes, size_t limit_bytes) {
  // Every limit is a whole number of some unit.
  const int unit = std::min(std::countr_zero(limit_bytes) / 10, 3);
  constexpr const char* kUnits[] = {" bytes", " KiB", " MiB", " GiB"};
  return absl::InvalidArgumentError(absl::StrCat("a ", ToAbsl(what), " of ", size_bytes,
                                                 " bytes is over the limit of ",
                                                 limit_bytes >> 10 * unit, kUnits[unit]));
}

absl::Status CheckRange(std::string_view begin, std::string_view end) {
  SIFTDB_RETURN_IF_ERROR(CheckLimits(begin));
  SIFTDB_RETURN_IF_ERROR(CheckLimits(end));
  return begin <= end
             ? absl::OkStatus()
             : absl::InvalidArgumentError("a range's lower bound is after its upper bound");
}

}  // namespace siftdb::internal
