#include <span>

#include "db/api/admin.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/filter/filter_file.h"

namespace siftdb::tools {

absl::Status RunFilterMerge(Parser parse, Output& out) {
  std::vector<std::string> inputs;
  std::string path;
  bool may_overfill = false;
  SIFTDB_RETURN_IF_ERROR(parse(
      {"filter merge",
       "Make one Bloom filter of the keys of several",
       {{"FILTER", "Bloom filters built with the same --capacity, --fpr and --seed", &inputs}},
       "Example:\n  kvtool filter merge --out week.filter monday.filter tuesday.filter",
       {OutOption(&path), OverfillFlag(&may_overfill)}}));

  // The result may replace one of the inputs, and with it a key that is being added.
  SIFTDB_ASSIGN_OR_RETURN(const OpenFile lock, LockOutput(path));
  SIFTDB_ASSIGN_OR_RETURN(BloomFilter merged, ReadFilter<BloomFilter>(inputs.front()));
  for (const std::string& input : std::span(inputs).subspan(1)) {
    SIFTDB_ASSIGN_OR_RETURN(const BloomFilter next, ReadFilter<BloomFilter>(input));
    if (const absl::Status status = merged.Merge(next); !status.ok()) return About(input, status);
  }
  return WriteFilter(merged, path, may_overfill, out);
}

}  // namespace siftdb::tools
