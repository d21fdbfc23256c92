#include "tools/kvtool/family_scan.h"

#include <algorithm>

#include "db/api/admin.h"
#include "tools/report/progress.h"

namespace siftdb::tools {

absl::Status ScanFamily(Family& family, const FamilyScan& scan,
                        absl::FunctionRef<absl::Status(const Iterator& at)> visit) {
  const ReadOptions& options = scan.options;
  SIFTDB_ASSIGN_OR_RETURN(const RangeSize size,
                          family.ApproximateSize(options.lower_bound, options.upper_bound));
  Progress progress(scan.activity, Progress::Unit::kKeys,
                    options.prefix.empty() ? std::min(size.keys, scan.limit) : 0);
  if (scan.limit == 0) return absl::OkStatus();
  Iterator keys = family.NewIterator(options);
  scan.reverse ? keys.SeekToLast() : keys.SeekToFirst();
  for (uint64_t count = 1; keys.Valid(); ++count, scan.reverse ? keys.Prev() : keys.Next()) {
    // A large value that cannot be read ends the scan, and must not be printed as an empty one.
    if (scan.reads_values && keys.value().empty() && !keys.Valid()) break;
    SIFTDB_RETURN_IF_ERROR(visit(keys));
    if (count == scan.limit) break;
    progress.Set(count);
  }
  return keys.status();
}

}  // namespace siftdb::tools
