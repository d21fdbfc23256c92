#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "tools/records/header.h"
#include "tools/records/reader.h"
#include "tools/records/row_parser.h"
#include "tools/records/separator.h"
#include "tools/report/json.h"
#include "tools/text/escape.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

constexpr size_t kMaxColumns = 100'000;
// A header among the first so many rows of data shows them to be a title.
constexpr uint64_t kMaxTitleRows = 10;

bool IsInAnotherEncoding(const std::string& field) {
  // Nearly all are ASCII, and this loop is vectorised.
  char all_bits = 0;
  for (const char byte : field) all_bits |= byte;
  return (all_bits & 0x80) != 0 && Classify(field) == TextKind::kNotUtf8;
}

bool HasSpacesAfterSeparators(std::span<const std::string> row) {
  const auto is_spaced = [](const std::string& field) { return field.starts_with(' '); };
  return row.size() > 1 && std::ranges::all_of(row.subspan(1), is_spaced);
}

class DelimitedReader {
 public:
  DelimitedReader(Input& input, const RecordLayout& layout, char separator, RecordSink sink)
      : input_(input),
        layout_(layout),
        sink_(sink),
        parser_(separator, layout.format == Format::kCsv ? RowParser::Quotes::kAreQuoting
                                                         : RowParser::Quotes::kAreText) {}

  absl::Status Run() {
    for (;;) {
      SIFTDB_ASSIGN_OR_RETURN(const std::string_view piece, input_.ReadPiece());
      if (piece.empty()) break;
      const bool is_line_end = piece.front() == '\n' || piece.front() == '\r';
      if (!row_line_.has_value() && !is_line_end) row_line_ = input_.line_number();
      if (!parser_.Feed(piece)) {
        return Error(
            "a quote is out of place or is not closed; a field with quotes in it must be "
            "in quotes itself, with those inside doubled");
      }
      SIFTDB_RETURN_IF_ERROR(parser_.row_ended() ? TakeRow() : CheckOpenRow());
    }
    if (!parser_.Finish()) return Error("a quote is never closed");
    return parser_.row_ended() ? TakeRow() : absl::OkStatus();
  }

 private:
  absl::Status Error(const std::string& problem) const { return input_.Error(problem, row_line_); }

  absl::Status CheckOpenRow() const {
    const size_t column = parser_.fields().size();
    if (column > kMaxColumns) return Error(absl::StrCat("more than ", kMaxColumns, " columns"));
    const bool is_key = header_ ? column == header_->key_column : column == 0 || layout_.key_name;
    if (is_key && parser_.open_field_bytes() > layout_.max_key_bytes())
      return KeyOverLimit(input_, row_line_);
    if (parser_.row_bytes() > layout_.max_key_bytes() + layout_.max_value_bytes())
      return ValueOverLimit(input_, row_line_);
    return absl::OkStatus();
  }

  bool RowIsBlank() const {
    const bool takes_one_field = header_ ? header_->column_count == 1 : layout_.keys_only;
    return parser_.row_is_empty() ||
           (!takes_one_field && parser_.fields().size() == 1 &&
            parser_.fields().front().find_first_not_of(" \t") == std::string::npos);
  }

  absl::Status TakeRow() {
    if (!RowIsBlank()) SIFTDB_RETURN_IF_ERROR(header_ ? TakeRecord() : TakeFirstRow());
    row_line_.reset();
    return absl::OkStatus();
  }

  absl::Status TakeFirstRow() {
    absl::StatusOr<Header> header = Header::Of(parser_.fields(), layout_);
    if (!header.ok()) return Error(std::string(header.status().message()));
    header_ = *std::move(header);
    first_line_ = row_line_.value_or(1);
    if (header_->is_data && ResemblesHeader(parser_.fields()))
      input_.Warn("this was taken as a record; if it is the header, give --key and --value");
    if (layout_.format == Format::kCsv && !layout_.keys_only &&
        HasSpacesAfterSeparators(parser_.fields()))
      input_.Warn("a space follows each separator, and is kept as part of the next field");
    return header_->is_data ? TakeRecord() : absl::OkStatus();
  }

  absl::Status TakeRecord() {
    const std::span<const std::string> row = parser_.fields();
    if (header_->is_data && ++data_rows_ <= kMaxTitleRows && row.size() == 2 &&
        IsUsualHeader(row)) {
      return Error(
          "this looks like the header; remove the title above it, or if it is a record, "
          "start the file with a header");
    }
    if (row.size() != header_->column_count) {
      return Error(absl::StrCat(row.size(), row.size() == 1 ? " column" : " columns",
                                " where line ", first_line_, " has ", header_->column_count,
                                "; every row needs as many, and no title may stand above them"));
    }
    const std::string& key = row[header_->key_column];
    if (std::ranges::any_of(row, IsInAnotherEncoding))
      input_.Warn("this is not UTF-8, and its bytes are kept as they are; iconv can recode a file");
    if (header_->value_column) return sink_(key, row[*header_->value_column]);
    return sink_(key, layout_.keys_only ? "" : AsJson(row));
  }

  std::string AsJson(std::span<const std::string> row) const {
    std::string record;
    for (size_t i = 0; i < row.size(); ++i)
      absl::StrAppend(&record, i == 0 ? "{" : ",", header_->json_names[i], ":", JsonBytes(row[i]));
    return record + "}";
  }

  Input& input_;
  const RecordLayout& layout_;
  const RecordSink sink_;
  RowParser parser_;
  std::optional<Header> header_;
  uint64_t first_line_ = 0;
  uint64_t data_rows_ = 0;
  std::optional<uint64_t> row_line_;  // where the present row starts
};

}  // namespace

absl::Status ReadDelimited(Input& input, const RecordLayout& layout, RecordSink sink) {
  char separator = '\t';
  if (layout.format == Format::kCsv) {
    SIFTDB_ASSIGN_OR_RETURN(separator, FindSeparator(input, layout.separator));
  }
  return DelimitedReader(input, layout, separator, sink).Run();
}

}  // namespace siftdb::tools
