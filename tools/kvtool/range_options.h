// --from, --to and --prefix.

#ifndef SIFTDB_TOOLS_KVTOOL_RANGE_OPTIONS_H_
#define SIFTDB_TOOLS_KVTOOL_RANGE_OPTIONS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "siftdb/options.h"
#include "tools/kvtool/command.h"
#include "tools/report/cell.h"

namespace siftdb::tools {

class RangeOptions {
 public:
  // `options`, and these after them.
  std::vector<Option> After(std::vector<Option> options);

  bool is_given() const { return from_ || to_ || prefix_; }

  // For one pass, which leaves the cache alone. `InvalidArgument` if the ends are the wrong way
  // round.
  absl::StatusOr<ReadOptions> ForScan(Spelling spelling) const;

 private:
  std::optional<std::string> from_;
  std::optional<std::string> to_;
  std::optional<std::string> prefix_;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_RANGE_OPTIONS_H_
