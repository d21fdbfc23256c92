// One pass over a family, with a progress bar.

#ifndef SIFTDB_TOOLS_KVTOOL_FAMILY_SCAN_H_
#define SIFTDB_TOOLS_KVTOOL_FAMILY_SCAN_H_

#include <cstdint>
#include <limits>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "siftdb/db.h"

namespace siftdb::tools {

struct FamilyScan {
  ReadOptions options;
  bool reverse = false;
  bool reads_values = true;
  uint64_t limit = std::numeric_limits<uint64_t>::max();
  // Null for no bar, as when the results themselves go to the terminal.
  const char* activity = nullptr;
};

absl::Status ScanFamily(Family& family, const FamilyScan& scan,
                        absl::FunctionRef<absl::Status(const Iterator& at)> visit);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_FAMILY_SCAN_H_
