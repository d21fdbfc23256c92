// Which columns of a CSV or TSV file hold the key and the value, going by its first row.

#ifndef SIFTDB_TOOLS_RECORDS_HEADER_H_
#define SIFTDB_TOOLS_RECORDS_HEADER_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/records/reader.h"

namespace siftdb::tools {

struct Header {
  size_t column_count = 0;
  size_t key_column = 0;
  std::optional<size_t> value_column = {};
  bool is_data = false;                      // the first row is a record like the others
  std::vector<std::string> json_names = {};  // for a value that is the whole record

  // An error says what is wrong, but not where.
  static absl::StatusOr<Header> Of(std::span<const std::string> first_row,
                                   const RecordLayout& layout);
};

// `key,value`, or `key` alone, in any letter case.
bool IsUsualHeader(std::span<const std::string> row);
// Those words in the other order, or in the quotes that TSV does not remove.
bool ResemblesHeader(std::span<const std::string> row);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_RECORDS_HEADER_H_
