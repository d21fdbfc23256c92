// The second half of a load: sorted records go into a family, all at once or not at all.

#ifndef SIFTDB_TOOLS_LOAD_COMMIT_H_
#define SIFTDB_TOOLS_LOAD_COMMIT_H_

#include <cstdint>
#include <filesystem>

#include "absl/status/statusor.h"
#include "siftdb/db.h"
#include "tools/load/sorter.h"

namespace siftdb::tools {

struct LoadTally {
  uint64_t rows = 0;
  uint64_t bytes = 0;  // of their keys and values
};

// Gives the sink each key once, in order.
using SortedRecords = absl::FunctionRef<absl::Status(RecordSink)>;

// Writes tables in `scratch` and ingests them. Returns how many keys there were. A signal to stop
// is `Cancelled`.
absl::StatusOr<uint64_t> CommitLoad(SortedRecords sorted, const LoadTally& tally, Family& family,
                                    const std::filesystem::path& scratch, size_t memory_bytes);
inline absl::StatusOr<uint64_t> CommitLoad(Sorter& sorted, const LoadTally& tally, Family& family,
                                           const std::filesystem::path& scratch,
                                           size_t memory_bytes) {
  return CommitLoad([&](RecordSink sink) { return sorted.Drain(sink); }, tally, family, scratch,
                    memory_bytes);
}

// Lets the new tables sink to their level, or the next writer would have to wait for that. Returns
// early on a signal or an error, neither of which undoes the load.
void SettleLoad(DB& db);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_LOAD_COMMIT_H_
