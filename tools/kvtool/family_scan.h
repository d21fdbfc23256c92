// One pass over a family, with a progress bar.

#ifndef SIFTDB_TOOLS_KVTOOL_FAMILY_SCAN_H_
#define SIFTDB_TOOLS_KVTOOL_FAMILY_SCAN_H_

#include <cstdint>
#include <limits>

#include "absl/status/status.h"
#include "siftdb/db.h"
#include "tools/records/reader.h"

namespace siftdb::tools {

struct FamilyScan {
  ReadOptions options;
  bool reverse = false;
  uint64_t limit = std::numeric_limits<uint64_t>::max();
  // Null for no bar, as when the results themselves go to the terminal.
  const char* activity = nullptr;
};

absl::Status ScanFamily(Family& family, const FamilyScan& scan, RecordSink sink);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_FAMILY_SCAN_H_
