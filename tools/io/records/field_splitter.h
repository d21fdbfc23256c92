// Splits CSV or TSV into rows, and finds out what the quotes in a TSV file mean.
//
// Spreadsheets quote TSV as they do CSV, and most other programs never do. The two readings differ
// only in rows with a field that starts with a quote, and the first such row decides for the file:
//
//   "Hi," he said      text, since it is not well quoted
//   "say ""hi"""       quoting, as is a header, an empty key, or what would be ragged rows as text
//   "hi"               either, and so an error

#ifndef SIFTDB_TOOLS_IO_RECORDS_FIELD_SPLITTER_H_
#define SIFTDB_TOOLS_IO_RECORDS_FIELD_SPLITTER_H_

#include <optional>
#include <set>
#include <string_view>

#include "absl/status/status.h"
#include "tools/io/records/reader.h"
#include "tools/io/records/row_parser.h"

namespace siftdb::tools {

class FieldSplitter {
 public:
  FieldSplitter(char separator, const RecordLayout& layout);

  // Takes no more than one line, and nothing at the end of the file. An error says what is wrong,
  // but not where.
  absl::Status Feed(std::string_view piece);

  const RowParser& row() const { return is_quoted_row_ ? quoted_ : plain_; }

 private:
  absl::Status FeedPlain(std::string_view piece);
  absl::Status FeedQuoted(std::string_view piece);
  bool QuotingIsEvident() const;

  const bool is_csv_;
  std::optional<Quotes> quotes_;
  RowParser quoted_;
  RowParser plain_{'\t', Quotes::kAreText};
  bool is_quoted_row_;

  // For the decision.
  size_t columns_ = 0;  // of the rows before
  std::set<size_t> columns_as_text_;
  size_t tabs_in_line_ = 0;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_RECORDS_FIELD_SPLITTER_H_
