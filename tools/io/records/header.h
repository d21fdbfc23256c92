// Which columns of a CSV or TSV file hold the key and the value, going by its first row.

#ifndef SIFTDB_TOOLS_IO_RECORDS_HEADER_H_
#define SIFTDB_TOOLS_IO_RECORDS_HEADER_H_

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/io/records/reader.h"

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

// Whatever its letter case and the spaces around it.
bool IsCalled(std::string_view field, std::string_view name);

struct NameMatches {
  size_t count;
  size_t position;  // of the first
};

// Of the columns or members that have exactly that name, or failing that, are called so.
template <typename Items, typename NameOf>
NameMatches FindName(const Items& items, NameOf name_of, const std::string& name) {
  const bool has_exact = std::ranges::count(items, name, name_of) > 0;
  const auto matches = [&](const std::string& each) {
    return has_exact ? each == name : IsCalled(each, name);
  };
  return {static_cast<size_t>(std::ranges::count_if(items, matches, name_of)),
          static_cast<size_t>(std::ranges::find_if(items, matches, name_of) - items.begin())};
}

// `key,value` in either order, or `key` alone, in any letter case.
bool IsUsualHeader(std::span<const std::string> row);
bool IsUsualHeader(std::string_view first, std::string_view second);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_RECORDS_HEADER_H_
