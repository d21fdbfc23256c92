// Filters in files, which hold what `Filter::Save` returns.

#ifndef SIFTDB_TOOLS_KVTOOL_FILTER_FILTER_FILE_H_
#define SIFTDB_TOOLS_KVTOOL_FILTER_FILTER_FILE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "db/api/admin.h"
#include "siftdb/filter.h"
#include "tools/io/files/recognise.h"
#include "tools/io/files/whole_file.h"
#include "tools/kvtool/command.h"

namespace siftdb::tools {

Operand FilterOperand(std::string* path);
Option OutOption(std::string* path);
Option OverfillFlag(bool* may_overfill);

// `DataLoss` only for a file that is there.
template <typename Kind = Filter>
auto ReadFilter(const std::string& path) -> decltype(Kind::Load(std::string_view())) {
  // `Load` refuses the start of what is no filter as it would the whole.
  const auto may_be_filter = [&](std::string_view start) { return MayBeFilter(path, start); };
  SIFTDB_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, may_be_filter));
  auto filter = Kind::Load(bytes);
  if (!filter.ok()) return About(path, filter.status());
  return filter;
}

// `LockForUpdate`, unless it is standard output.
inline absl::StatusOr<OpenFile> LockOutput(const std::string& path) {
  return path == "-" ? OpenFile() : LockForUpdate(path);
}

// Replaces the file atomically; "-" is standard output.
absl::Status WriteFilter(const Filter& filter, const std::string& path, bool may_overfill,
                         Output& out);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_FILTER_FILTER_FILE_H_
