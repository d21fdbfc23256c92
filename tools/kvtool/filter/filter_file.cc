#include "tools/kvtool/filter/filter_file.h"

#include "absl/strings/str_cat.h"
#include "tools/files/recognise.h"
#include "tools/files/whole_file.h"
#include "tools/kvtool/options.h"
#include "tools/report/units.h"

namespace siftdb::tools {
namespace {

void WarnIfOverfull(const Filter& filter, Output& out) {
  // The count is an estimate, and a small filter has room to spare. A cuckoo filter keeps its rate.
  const uint64_t count = filter.EstimatedCount();
  if (count <= filter.capacity() + filter.capacity() / 20 + 10 ||
      filter.kind() == CuckooFilter::kKind)
    return;
  out.Complain(absl::StrCat("warning: a filter made for ", filter.capacity(), " keys holds about ",
                            count, " and now lets through ", Percent(filter.ExpectedRate()),
                            "; build it with a larger --capacity, or with --kind scalable"));
}

}  // namespace

Operand FilterOperand(std::string* path) { return {"FILTER", "A file made by filter build", path}; }

Option OutOption(std::string* path) {
  return Required(ValueOption("-o,--out", "FILTER", "The file to write; - for standard output",
                              ParseName, path));
}

absl::Status WriteFilter(const Filter& filter, const std::string& path, Output& out) {
  if (path != "-") {
    SIFTDB_RETURN_IF_ERROR(RefuseDatabaseFile(path));
    SIFTDB_RETURN_IF_ERROR(ReplaceFile(path, filter.Save()));
  } else if (out.is_terminal()) {
    return absl::InvalidArgumentError("a filter is not text; send it to a file or a pipe");
  } else {
    out.Print(filter.Save());
  }
  WarnIfOverfull(filter, out);
  return absl::OkStatus();
}

}  // namespace siftdb::tools
