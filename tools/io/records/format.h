// The text formats that hold keys and values. docs/kvtool.md says what each takes.

#ifndef SIFTDB_TOOLS_IO_RECORDS_FORMAT_H_
#define SIFTDB_TOOLS_IO_RECORDS_FORMAT_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/io/text/input.h"

namespace siftdb::tools {

enum class Format {
  kCsv,
  kTsv,
  kJsonLines,
  kLdb,    // the hex text of RocksDB's ldb
  kLines,  // keys alone, one a line
};

enum class Quotes { kAreQuoting, kAreText };

// For --format.
std::vector<std::pair<std::string, Format>> FormatChoices();

// In any letter case.
std::optional<Format> FormatOfExtension(const std::string& path);

// JSON Lines and ldb's text show what they are in their first line.
absl::StatusOr<Format> FormatOfContents(Input& input);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_RECORDS_FORMAT_H_
