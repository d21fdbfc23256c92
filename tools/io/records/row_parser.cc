#include "tools/io/records/row_parser.h"

namespace siftdb::tools {

RowParser::RowParser(char separator, Quotes quotes) {
  csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL);
  csv_set_delim(&parser_, separator);
  // No text has this byte.
  if (quotes == Quotes::kAreText) csv_set_quote(&parser_, '\0');
  csv_set_space_func(&parser_, [](unsigned char /*byte*/) { return 0; });
  // Its buffer grows by this much at a time, by default 128 bytes.
  csv_set_blk_size(&parser_, size_t{1} << 20);
}

RowParser::~RowParser() { csv_free(&parser_); }

bool RowParser::Feed(std::string_view piece) {
  ForgetEndedRow();
  if (piece.empty()) return csv_fini(&parser_, OnField, OnRowEnd, this) == 0;
  return csv_parse(&parser_, piece.data(), piece.size(), OnField, OnRowEnd, this) == piece.size();
}

void RowParser::OnField(void* bytes, size_t size, void* parser) {
  auto& self = *static_cast<RowParser*>(parser);
  if (self.field_count_ == self.fields_.size()) self.fields_.emplace_back();
  self.fields_[self.field_count_++] = std::string_view(static_cast<const char*>(bytes), size);
  self.complete_bytes_ += size;
  self.row_is_empty_ &= bytes == nullptr;
}

void RowParser::OnRowEnd(int /*line_end*/, void* parser) {
  static_cast<RowParser*>(parser)->row_ended_ = true;
}

void RowParser::ForgetEndedRow() {
  if (!row_ended_) return;
  field_count_ = complete_bytes_ = 0;
  row_is_empty_ = true;
  row_ended_ = false;
}

}  // namespace siftdb::tools
