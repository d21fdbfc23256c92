#include "tools/io/records/field_splitter.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tools/io/records/header.h"

namespace siftdb::tools {

FieldSplitter::FieldSplitter(char separator, const RecordLayout& layout)
    : is_csv_(layout.format == Format::kCsv),
      quotes_(is_csv_ ? Quotes::kAreQuoting : layout.quotes),
      quoted_(separator, Quotes::kAreQuoting),
      is_quoted_row_(is_csv_) {}

absl::Status FieldSplitter::Feed(std::string_view piece) {
  if (!is_csv_ && row().row_ended()) is_quoted_row_ = false;
  return is_quoted_row_ ? FeedQuoted(piece) : FeedPlain(piece);
}

absl::Status FieldSplitter::FeedPlain(std::string_view piece) {
  // Without quotes, nothing is malformed.
  static_cast<void>(plain_.Feed(piece));
  if (!plain_.row_ended() || quotes_ == Quotes::kAreText) return absl::OkStatus();
  const auto starts_with_quote = [](const std::string& field) { return field.starts_with('"'); };
  if (std::ranges::none_of(plain_.fields(), starts_with_quote)) {
    columns_ = std::max(columns_, plain_.fields().size());
    return absl::OkStatus();
  }
  const std::string line =
      absl::StrJoin(plain_.fields(), "\t") + (piece.empty() ? '\n' : piece.back());
  if (!quotes_ && !RowParser('\t', Quotes::kAreQuoting).Feed(line)) {
    quotes_ = Quotes::kAreText;
    return absl::OkStatus();
  }
  is_quoted_row_ = true;
  const absl::Status fed = FeedQuoted(line);
  return fed.ok() && piece.empty() && !quoted_.row_ended() ? FeedQuoted("") : fed;
}

absl::Status FieldSplitter::FeedQuoted(std::string_view piece) {
  if (!quoted_.Feed(piece)) {
    return absl::InvalidArgumentError(absl::StrCat(
        piece.empty() ? "a quote is never closed"
                      : "a quote is out of place or is not closed; a field with quotes in it must "
                        "be in quotes itself, with those inside doubled",
        is_csv_ ? "" : "; if quotes are just text in this file, give --quotes text"));
  }
  if (quotes_) return absl::OkStatus();

  tabs_in_line_ += std::ranges::count(piece, '\t');
  const bool ends_line = piece.empty() || piece.ends_with('\n') || piece.ends_with('\r');
  if (ends_line && (piece.size() != 1 || tabs_in_line_ > 0))
    columns_as_text_.insert(std::exchange(tabs_in_line_, 0) + 1);
  if (!quoted_.row_ended()) return absl::OkStatus();
  if (!QuotingIsEvident()) {
    return absl::InvalidArgumentError(
        "a field is in quotes, which may be a spreadsheet's or part of the text; give --quotes "
        "excel or --quotes text");
  }
  quotes_ = Quotes::kAreQuoting;
  return absl::OkStatus();
}

bool FieldSplitter::QuotingIsEvident() const {
  const std::span<const std::string> fields = quoted_.fields();
  const auto needs_quotes = [](const std::string& field) {
    return field.find('"') != std::string::npos || field.starts_with(kUtf8Mark);
  };
  const size_t columns = columns_ > 0 ? columns_ : std::max<size_t>(fields.size(), 2);
  const bool fits_only_quoted = fields.size() == columns && columns_as_text_ != std::set{columns};
  return fits_only_quoted || fields.front().empty() || IsUsualHeader(fields) ||
         std::ranges::any_of(fields, needs_quotes);
}

}  // namespace siftdb::tools
