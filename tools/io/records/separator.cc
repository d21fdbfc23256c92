#include "tools/io/records/separator.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "tools/io/records/row_parser.h"

namespace siftdb::tools {
namespace {

// How many of the first rows have as many fields as the very first, if that has two or more.
size_t RowsThatFit(std::string_view sample, char separator, bool is_whole_file) {
  RowParser parser(separator, Quotes::kAreQuoting);
  size_t rows = 0;
  size_t columns = 0;
  const auto fits = [&] {
    if (!parser.row_ended() || parser.row_is_empty()) return true;
    const std::string& first = parser.fields().front();
    const bool is_blank = first.find_first_not_of(" \t") == std::string::npos;
    if (parser.fields().size() == 1) return is_blank;
    if (rows == 0) columns = parser.fields().size();
    rows += parser.fields().size() == columns ? 1 : 0;
    return parser.fields().size() == columns;
  };
  while (!sample.empty()) {
    const std::string_view line =
        sample.substr(0, std::min(sample.find_first_of("\r\n"), sample.size()) + 1);
    if (!parser.Feed(line) || !fits()) return rows;
    sample.remove_prefix(line.size());
  }
  if (is_whole_file && parser.Feed("")) fits();
  // The first row may be longer than the sample.
  return rows == 0 && !parser.row_ended() && !parser.fields().empty() ? 1 : rows;
}

std::string SeparatorName(char separator) {
  return separator == ',' ? "commas" : separator == ';' ? "semicolons" : "tabs";
}

}  // namespace

absl::StatusOr<char> FindSeparator(Input& input, std::optional<char> given) {
  SIFTDB_ASSIGN_OR_RETURN(const std::string_view sample, input.Sample());
  if (sample.starts_with("sep=") && sample.find_first_of("\r\n") == 5) {
    const char stated = sample[4];
    SIFTDB_RETURN_IF_ERROR(input.ReadPiece().status());
    return given.value_or(stated);
  }
  if (given.has_value()) return *given;

  std::string best = ",";
  size_t most_rows = 0;
  for (const char candidate : {',', ';', '\t'}) {
    const size_t rows = RowsThatFit(sample, candidate, sample.size() < Input::kSampleBytes);
    if (rows > most_rows) best.clear();
    if (rows > 0 && rows >= most_rows) best += candidate;
    most_rows = std::max(most_rows, rows);
  }
  if (best.size() == 1) return best.front();
  return input.Error(
      absl::StrCat("the fields could be separated by ", SeparatorName(best[0]), " or by ",
                   SeparatorName(best[1]), "; say which with --separator"),
      1);
}

}  // namespace siftdb::tools
