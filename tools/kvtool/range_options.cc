#include "tools/kvtool/range_options.h"

#include "db/api/admin.h"
#include "tools/kvtool/options.h"

namespace siftdb::tools {

std::vector<Option> RangeOptions::After(std::vector<Option> options) {
  options.push_back(ValueOption("--from", "KEY", "Start at this key", ParseAnything, &from_));
  options.push_back(ValueOption("--to", "KEY", "Stop before this key", ParseAnything, &to_));
  options.push_back(
      ValueOption("--prefix", "PREFIX", "Only keys that start so", ParseAnything, &prefix_));
  return options;
}

absl::StatusOr<ReadOptions> RangeOptions::ForScan(Spelling spelling) const {
  ReadOptions options{.fill_cache = false};
  if (from_) {
    SIFTDB_ASSIGN_OR_RETURN(options.lower_bound, BytesOf(*from_, spelling));
  }
  if (to_) {
    SIFTDB_ASSIGN_OR_RETURN(options.upper_bound, BytesOf(*to_, spelling));
  }
  SIFTDB_ASSIGN_OR_RETURN(options.prefix, BytesOf(prefix_.value_or(""), spelling));
  if (to_ && options.lower_bound > options.upper_bound)
    return absl::InvalidArgumentError("--from is after --to; it is always the lower of the two");
  return options;
}

}  // namespace siftdb::tools
