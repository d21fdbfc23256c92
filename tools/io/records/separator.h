// Finds out what separates the fields of a CSV file.

#ifndef SIFTDB_TOOLS_IO_RECORDS_SEPARATOR_H_
#define SIFTDB_TOOLS_IO_RECORDS_SEPARATOR_H_

#include <optional>

#include "absl/status/statusor.h"
#include "tools/io/text/input.h"

namespace siftdb::tools {

// `given`; or what Excel's first line `sep=;` says, which is then read; or the comma, semicolon or
// tab that cuts the first rows into equally many fields. It is an error if two do.
absl::StatusOr<char> FindSeparator(Input& input, std::optional<char> given);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_RECORDS_SEPARATOR_H_
