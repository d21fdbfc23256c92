// The options that say how a file of records is laid out.

#ifndef SIFTDB_TOOLS_KVTOOL_LAYOUT_OPTIONS_H_
#define SIFTDB_TOOLS_KVTOOL_LAYOUT_OPTIONS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/io/records/reader.h"
#include "tools/kvtool/command.h"

namespace siftdb::tools {

class LayoutOptions {
 public:
  // `options`, and these after them.
  std::vector<Option> ForKeysAfter(std::vector<Option> options);
  std::vector<Option> ForRecordsAfter(std::vector<Option> options);

  // A file of keys has one a line, unless --format or its extension says otherwise.
  RecordLayout OfKeys(const std::string& path, bool hex) const;
  absl::StatusOr<RecordLayout> OfRecords(const std::string& path, Input& input, bool hex) const;

 private:
  std::optional<Format> format_;
  RecordLayout layout_;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_LAYOUT_OPTIONS_H_
