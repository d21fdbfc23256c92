#include "db/write/batch_format.h"

#include "absl/strings/str_cat.h"
#include "util/status.h"

namespace siftdb::internal {

absl::Status OverLimit(std::string_view what, size_t size_bytes, size_t limit_bytes) {
  // Every limit is a whole number of some unit.
  const int unit = std::min(std::countr_zero(limit_bytes) / 10, 3);
  constexpr const char* kUnits[] = {" bytes", " KiB", " MiB", " GiB"};
  return absl::InvalidArgumentError(absl::StrCat("a ", ToAbsl(what), " of ", size_bytes,
                                                 " bytes is over the limit of ",
                                                 limit_bytes >> 10 * unit, kUnits[unit]));
}

}  // namespace siftdb::internal
