// Finds out what separates the fields of a CSV file.

#ifndef SIFTDB_TOOLS_RECORDS_SEPARATOR_H_
#define SIFTDB_TOOLS_RECORDS_SEPARATOR_H_

#include "absl/status/statusor.h"
#include "tools/text/input.h"

namespace siftdb::tools {

// A comma, semicolon or tab: the one that cuts the first rows into equally many fields. It is an
// error if two do. Excel's first line `sep=;` is obeyed, and read; otherwise nothing is.
absl::StatusOr<char> FindSeparator(Input& input);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_RECORDS_SEPARATOR_H_
