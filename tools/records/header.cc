#include "tools/records/header.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tools/report/json.h"
#include "tools/text/escape.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

constexpr char kTitleHint[] = "If this line is a title above the header, remove it";

bool IsCalled(const std::string& field, const std::string& name) {
  return absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(field), name);
}

std::string ListColumns(std::span<const std::string> row) {
  constexpr size_t kMaxListed = 40;
  const auto append = [](std::string* out, const std::string& field) { *out += Excerpt(field); };
  return absl::StrJoin(row.first(std::min(row.size(), kMaxListed)), ", ", append) +
         (row.size() > kMaxListed ? ", ..." : "");
}

// The exact name if a column has it, and otherwise one that differs only in case or spaces.
absl::StatusOr<size_t> FindColumn(std::span<const std::string> row, const std::string& name) {
  const bool has_exact = std::count(row.begin(), row.end(), name) > 0;
  const auto matches = [&](const std::string& field) {
    return has_exact ? field == name : IsCalled(field, name);
  };
  const auto count = std::count_if(row.begin(), row.end(), matches);
  if (count == 1) return std::find_if(row.begin(), row.end(), matches) - row.begin();
  if (count > 1)
    return absl::InvalidArgumentError(absl::StrCat(count, " columns are called ", Excerpt(name)));
  return absl::InvalidArgumentError(absl::StrCat(
      "no column is called ", Excerpt(name), "; there are ", ListColumns(row), ". ", kTitleHint));
}

absl::StatusOr<std::vector<std::string>> JsonNames(std::span<const std::string> row) {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for (const std::string& name : row) {
    if (!seen.insert(name).second || Classify(name) == TextKind::kNotUtf8) {
      return absl::InvalidArgumentError(
          absl::StrCat("the column name ", Excerpt(name), " is repeated or is not UTF-8, so a ",
                       "record cannot become JSON; rename it, or give --value"));
    }
    names.push_back(JsonText(name));
  }
  return names;
}

absl::StatusOr<Header> NamedHeader(std::span<const std::string> row, const RecordLayout& layout) {
  Header header{.column_count = row.size()};
  SIFTDB_ASSIGN_OR_RETURN(header.key_column, FindColumn(row, *layout.key_name));
  if (layout.value_name) {
    SIFTDB_ASSIGN_OR_RETURN(header.value_column, FindColumn(row, *layout.value_name));
  } else if (layout.takes_whole_record()) {
    SIFTDB_ASSIGN_OR_RETURN(header.json_names, JsonNames(row));
  }
  return header;
}

}  // namespace

absl::StatusOr<Header> Header::Of(std::span<const std::string> first_row,
                                  const RecordLayout& layout) {
  if (layout.key_name) return NamedHeader(first_row, layout);
  if (first_row.size() > 2) {
    return absl::InvalidArgumentError(absl::StrCat(
        "there are ", first_row.size(), " columns: ", ListColumns(first_row),
        "; name the key's with --key COLUMN",
        layout.keys_only ? ". " : ", and perhaps the value's with --value COLUMN. ", kTitleHint));
  }
  if (first_row.size() == 1 && !layout.keys_only) {
    return absl::InvalidArgumentError(absl::StrCat(
        "there is one column, ", ListColumns(first_row), ", where a key and a value are needed. ",
        kTitleHint, "; for another separator give --separator, and for keys alone --format lines"));
  }
  return Header{.column_count = first_row.size(),
                .value_column = layout.keys_only ? std::nullopt : std::optional<size_t>(1),
                .is_data = !IsUsualHeader(first_row)};
}

bool ResemblesHeader(std::span<const std::string> row) {
  return IsCalled(row[0], "\"key\"") || (IsCalled(row[0], "value") && IsCalled(row.back(), "key"));
}

bool IsUsualHeader(std::span<const std::string> row) {
  return IsCalled(row[0], "key") && (row.size() == 1 || IsCalled(row[1], "value"));
}

}  // namespace siftdb::tools
