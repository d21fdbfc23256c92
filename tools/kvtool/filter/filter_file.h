// Filters in files, which hold what `Filter::Save` returns.

#ifndef SIFTDB_TOOLS_KVTOOL_FILTER_FILTER_FILE_H_
#define SIFTDB_TOOLS_KVTOOL_FILTER_FILTER_FILE_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "siftdb/filter.h"
#include "tools/kvtool/command.h"

namespace siftdb::tools {

Operand FilterOperand(std::string* path);
Option OutOption(std::string* path);

// `DataLoss` only for a file that is there.
absl::StatusOr<std::unique_ptr<Filter>> ReadFilter(const std::string& path);

// Replaces the file atomically; "-" is standard output. Warns if the filter is overfull.
absl::Status WriteFilter(const Filter& filter, const std::string& path, Output& out);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_FILTER_FILTER_FILE_H_
