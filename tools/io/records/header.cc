#include "tools/io/records/header.h"

#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "tools/io/text/escape.h"
#include "tools/report/json.h"

namespace siftdb::tools {
namespace {

constexpr char kTitleHint[] = "If this line is a title above the header, remove it";

absl::StatusOr<size_t> FindColumn(std::span<const std::string> row, const std::string& name) {
  const auto [count, position] = FindName(row, std::identity(), name);
  if (count == 1) return position;
  if (count > 1)
    return absl::InvalidArgumentError(absl::StrCat(count, " columns are called ", Excerpt(name)));
  return absl::InvalidArgumentError(absl::StrCat("no column is called ", Excerpt(name),
                                                 "; there are ", Excerpts(row), ". ", kTitleHint));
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

bool IsCalled(std::string_view field, std::string_view name) {
  return absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(admin::ToAbsl(field)),
                                admin::ToAbsl(name));
}

absl::StatusOr<Header> Header::Of(std::span<const std::string> first_row,
                                  const RecordLayout& layout) {
  if (layout.key_name) return NamedHeader(first_row, layout);
  if (first_row.size() > 2) {
    return absl::InvalidArgumentError(absl::StrCat(
        "there are ", first_row.size(), " columns: ", Excerpts(first_row),
        "; name the key's with --key COLUMN",
        layout.keys_only ? ". " : ", and perhaps the value's with --value COLUMN. ", kTitleHint));
  }
  if (first_row.size() == 1 && !layout.keys_only) {
    return absl::InvalidArgumentError(absl::StrCat(
        "there is one column, ", Excerpts(first_row), ", where a key and a value are needed. ",
        kTitleHint, "; for another separator give --separator, and for keys alone --format lines"));
  }
  Header header{.column_count = first_row.size(), .is_data = !IsUsualHeader(first_row)};
  if (!header.is_data && !IsCalled(first_row[0], "key")) header.key_column = 1;
  if (!layout.keys_only) header.value_column = 1 - header.key_column;
  return header;
}

bool IsUsualHeader(std::string_view first, std::string_view second) {
  return (IsCalled(first, "key") && IsCalled(second, "value")) ||
         (IsCalled(first, "value") && IsCalled(second, "key"));
}

bool IsUsualHeader(std::span<const std::string> row) {
  return row.size() == 1 ? IsCalled(row[0], "key") : IsUsualHeader(row[0], row[1]);
}

}  // namespace siftdb::tools
