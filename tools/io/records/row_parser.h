// Splits CSV or TSV into rows with libcsv, set to keep spaces and to refuse loose quotes.

#ifndef SIFTDB_TOOLS_IO_RECORDS_ROW_PARSER_H_
#define SIFTDB_TOOLS_IO_RECORDS_ROW_PARSER_H_

#include <csv.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/io/records/format.h"

namespace siftdb::tools {

class RowParser {
 public:
  RowParser(char separator, Quotes quotes);
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;
  ~RowParser();

  // Takes no more than one line, or nothing at the end of the file, and forgets a row that has
  // ended. False for a quote that is stray, or is still open at the end.
  [[nodiscard]] bool Feed(std::string_view piece);

  bool row_ended() const { return row_ended_; }
  // Those that are complete.
  std::span<const std::string> fields() const { return {fields_.data(), field_count_}; }
  // Of the field after them, and of the whole row.
  size_t open_field_bytes() const { return parser_.entry_pos; }
  size_t row_bytes() const { return complete_bytes_ + open_field_bytes(); }
  // Nothing but separators, as a spreadsheet saves an empty row.
  bool row_is_empty() const { return row_is_empty_; }

 private:
  // libcsv's callbacks.
  static void OnField(void* bytes, size_t size, void* parser);
  static void OnRowEnd(int line_end, void* parser);

  void ForgetEndedRow();

  csv_parser parser_ = {};
  std::vector<std::string> fields_;  // kept for their memory
  size_t field_count_ = 0;
  size_t complete_bytes_ = 0;
  bool row_is_empty_ = true;
  bool row_ended_ = false;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_RECORDS_ROW_PARSER_H_
