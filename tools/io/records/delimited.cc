#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "tools/io/records/field_splitter.h"
#include "tools/io/records/header.h"
#include "tools/io/records/reader.h"
#include "tools/io/records/separator.h"
#include "tools/report/json.h"

namespace siftdb::tools {
namespace {

using Row = std::span<const std::string>;

constexpr size_t kMaxColumns = 100'000;
// A header among the first so many rows of data shows them to be a title.
constexpr uint64_t kMaxTitleRows = 10;

bool HasSpacesAfterSeparators(Row row) {
  const auto is_spaced = [](const std::string& field) { return field.starts_with(' '); };
  return row.size() > 1 && std::ranges::all_of(row.subspan(1), is_spaced);
}

bool IsPadded(Row row) { return row.front().empty() || row.back().empty(); }

class DelimitedReader {
 public:
  DelimitedReader(Input& input, const RecordLayout& layout, char separator, RecordSink sink)
      : input_(input), layout_(layout), sink_(sink), splitter_(separator, layout) {}

  absl::Status Run() {
    for (;;) {
      // Inside a field that has several lines, a byte order mark is text.
      SIFTDB_ASSIGN_OR_RETURN(
          const std::string_view piece,
          input_.ReadPiece(row_line_ ? Input::Marks::kKeep : Input::Marks::kSkip));
      if (!row_line_ && !piece.starts_with('\n') && !piece.starts_with('\r')) {
        row_line_ = input_.line_number();
        row_is_quoted_ = piece.starts_with('"');
      }
      if (const absl::Status fed = splitter_.Feed(piece); !fed.ok()) return Error(fed);
      SIFTDB_RETURN_IF_ERROR(splitter_.row().row_ended() ? TakeRow() : CheckOpenRow());
      if (piece.empty()) break;
    }
    return total_line_ ? Doubt("this last row looks like a total; remove it", total_line_)
                       : absl::OkStatus();
  }

 private:
  absl::Status Error(const std::string& problem) const { return input_.Error(problem, row_line_); }

  absl::Status Error(const absl::Status& cause) const {
    return Error(std::string(cause.message()));
  }

  absl::Status CheckOpenRow() const {
    const size_t column = splitter_.row().fields().size();
    if (column > kMaxColumns) return Error(absl::StrCat("more than ", kMaxColumns, " columns"));
    const bool is_key = header_ ? column == header_->key_column : column == 0 || layout_.key_name;
    if (is_key && splitter_.row().open_field_bytes() > layout_.max_key_bytes())
      return KeyOverLimit(input_, row_line_);
    if (splitter_.row().row_bytes() > layout_.max_key_bytes() + layout_.max_value_bytes())
      return ValueOverLimit(input_, row_line_);
    return absl::OkStatus();
  }

  bool RowIsBlank() const {
    const Row row = splitter_.row().fields();
    return splitter_.row().row_is_empty() ||
           (row.size() == 1 && !row_is_quoted_ &&
            row.front().find_first_not_of(" \t") == std::string::npos);
  }

  absl::Status TakeRow() {
    if (!RowIsBlank()) {
      const Row row = splitter_.row().fields();
      const bool starts_file = std::exchange(marks_, input_.mark_count()) != input_.mark_count();
      SIFTDB_RETURN_IF_ERROR(starts_file || !header_ ? TakeFirstRow(row) : TakeRecord(row));
    }
    row_line_.reset();
    return absl::OkStatus();
  }

  // Of the input, or of a file that was joined to it and may have a header of its own.
  absl::Status TakeFirstRow(Row row) {
    absl::StatusOr<Header> header = Header::Of(row, layout_);
    if (header_ && (!header.ok() || header->is_data)) return TakeRecord(row);
    if (!header.ok()) return Error(header.status());
    header_ = *std::move(header);
    first_row_.assign(row.begin(), row.end());
    first_row_is_quoted_ = row_is_quoted_;
    first_line_ = row_line_.value_or(1);
    if (!layout_.exact) SIFTDB_RETURN_IF_ERROR(CheckFirstRow(row));
    return header_->is_data ? TakeRecord(row) : absl::OkStatus();
  }

  // For what looks like a mistake, but may be meant.
  absl::Status Doubt(const char* problem, std::optional<uint64_t> line) const {
    return input_.Error(absl::StrCat(problem, ", or give --exact to take it as it stands"), line);
  }

  absl::Status CheckFirstRow(Row row) const {
    if (layout_.format == Format::kCsv && !layout_.keys_only && HasSpacesAfterSeparators(row))
      return Doubt("a space follows each separator; remove those", row_line_);
    if (header_->is_data &&
        (IsCalled(row.front(), "key") || (row.size() == 2 && IsCalled(row[1], "value"))))
      return Doubt("this may be a header; name its columns with --key and --value", row_line_);
    return absl::OkStatus();
  }

  // Whether the row is no record, or shows that the first was none. `RecordWriter` quotes the
  // records that would raise a doubt.
  absl::Status CheckRow(Row row) {
    if (header_->is_data && ++data_rows_ <= kMaxTitleRows && row.size() <= 2) {
      if (IsUsualHeader(row))
        return Doubt("this looks like the header; remove the title above it", row_line_);
      if (!layout_.hex && row.size() == 2 && IsPadded(first_row_) && !IsPadded(row))
        return Doubt("this has an empty field, so it may be a title; remove it", first_line_);
    }
    const bool is_header = (!header_->is_data && std::ranges::is_permutation(row, first_row_)) ||
                           (row.size() == 2 && IsUsualHeader(row));
    const bool may_be_dump = header_->is_data || IsUsualHeader(first_row_);
    if (is_header && (!may_be_dump || row_is_quoted_ == first_row_is_quoted_))
      return Doubt("this looks like a header, as where files were joined; remove it", row_line_);
    if (row.size() == header_->column_count && row[header_->key_column].empty() &&
        !(header_->key_column == 0 && row_is_quoted_)) {
      return Doubt("the key is empty, as in a title or a row of units; remove the row", row_line_);
    }
    total_line_ = layout_.key_name && IsCalled(row.front(), "total") ? row_line_ : std::nullopt;
    return absl::OkStatus();
  }

  absl::Status TakeRecord(Row row) {
    if (!layout_.exact) SIFTDB_RETURN_IF_ERROR(CheckRow(row));
    if (row.size() != header_->column_count) {
      return Error(absl::StrCat(row.size(), row.size() == 1 ? " column" : " columns",
                                " where line ", first_line_, " has ", header_->column_count,
                                "; every row needs as many, and no title may stand above them"));
    }
    const std::string& key = row[header_->key_column];
    for (const std::string& field : row) {
      if (&field == &key || !layout_.keys_only)
        SIFTDB_RETURN_IF_ERROR(CheckText(input_, layout_, field, row.size() == 1));
    }
    if (header_->value_column) return sink_(key, row[*header_->value_column]);
    return sink_(key, layout_.keys_only ? "" : AsJson(row));
  }

  std::string AsJson(Row row) const {
    std::string record;
    for (size_t i = 0; i < row.size(); ++i)
      absl::StrAppend(&record, i == 0 ? "{" : ",", header_->json_names[i], ":", JsonBytes(row[i]));
    return record + "}";
  }

  Input& input_;
  const RecordLayout& layout_;
  const RecordSink sink_;
  FieldSplitter splitter_;
  std::optional<Header> header_;
  std::vector<std::string> first_row_;
  bool first_row_is_quoted_ = false;
  uint64_t first_line_ = 0;
  uint64_t marks_ = 0;
  std::optional<uint64_t> total_line_;
  uint64_t data_rows_ = 0;
  std::optional<uint64_t> row_line_;  // where the present row starts
  bool row_is_quoted_ = false;        // its first field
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
