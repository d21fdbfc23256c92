#include "tools/kvtool/filter/filter_file.h"

#include "absl/strings/str_cat.h"
#include "tools/io/files/recognise.h"
#include "tools/io/files/whole_file.h"
#include "tools/kvtool/options.h"
#include "tools/report/units.h"

namespace siftdb::tools {
namespace {

absl::Status RefuseOverfull(const Filter& filter) {
  // The count is an estimate, and a small filter has room to spare. A cuckoo filter keeps its rate.
  const uint64_t count = filter.EstimatedCount();
  if (count <= filter.capacity() + filter.capacity() / 20 + 10 ||
      filter.kind() == CuckooFilter::kKind)
    return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "a filter made for ", filter.capacity(), " keys would hold about ", count,
      " and let through ", Percent(filter.ExpectedRate()),
      "; build it with a larger --capacity, or with --kind scalable, or give --overfill"));
}

}  // namespace

Operand FilterOperand(std::string* path) { return {"FILTER", "A file made by filter build", path}; }

Option OutOption(std::string* path) {
  return Required(ValueOption("-o,--out", "FILTER", "The file to write; - for standard output",
                              ParseName, path));
}

Option OverfillFlag(bool* may_overfill) {
  return Flag("--overfill", "Take more keys than there is room for, at a worse rate", may_overfill);
}

absl::Status WriteFilter(const Filter& filter, const std::string& path, bool may_overfill,
                         Output& out) {
  if (!may_overfill) SIFTDB_RETURN_IF_ERROR(RefuseOverfull(filter));
  if (path != "-") {
    SIFTDB_RETURN_IF_ERROR(RefuseDatabaseFile(path));
    SIFTDB_RETURN_IF_ERROR(ReplaceFile(path, filter.Save()));
  } else if (out.is_terminal()) {
    return absl::InvalidArgumentError("a filter is not text; send it to a file or a pipe");
  } else {
    out.Print(filter.Save());
  }
  return absl::OkStatus();
}

}  // namespace siftdb::tools
