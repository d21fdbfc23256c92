#include "tools/records/writer.h"

#include <csv.h>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "tools/records/ldb_text.h"
#include "tools/text/escape.h"
#include "tools/text/hex.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

bool LooksLikeFormula(std::string_view field) {
  if (field.empty()) return false;
  double number = 0;
  return std::string_view("=+-@\t\r").find(field.front()) != std::string::npos &&
         !absl::SimpleAtod(internal::ToAbsl(field), &number);
}

void AppendCsvField(std::string_view field, std::string& line) {
  // An empty one is quoted too, or a row of two would pass for a blank one.
  if (!field.empty() && field.find_first_of(",;\t\"\r\n") == std::string::npos) {
    line += field;
    return;
  }
  const size_t start = line.size();
  line.resize(start + 2 * field.size() + 2);
  const char* const bytes = field.empty() ? "" : field.data();
  line.resize(start + csv_write(&line[start], line.size() - start, bytes, field.size()));
}

std::string LdbField(std::string_view bytes) { return "0x" + absl::AsciiStrToUpper(ToHex(bytes)); }

}  // namespace

RecordWriter::RecordWriter(RecordStyle style, Output& out)
    : style_(style), out_(out), json_lines_({.json = true, .hex = style.hex}, out) {
  if (style.format == Format::kCsv) out.Print("key,value\n");
  if (style.format == Format::kTsv) out.Print("key\tvalue\n");
}

absl::Status RecordWriter::Write(std::string_view key, std::string_view value) {
  ++records_;
  if (style_.format == Format::kJsonLines) return json_lines_.Add({{"key", key}, {"value", value}});
  if (style_.format == Format::kLdb) {
    out_.Print(absl::StrCat(LdbField(key), kLdbDumpArrow, LdbField(value), "\n"));
    return out_.status();
  }

  const bool is_csv = style_.format == Format::kCsv;
  line_.clear();
  const char* obstacle = style_.hex ? AppendField(ToHex(key)) : AppendField(key);
  line_ += is_csv ? ',' : '\t';
  if (obstacle == nullptr) obstacle = style_.hex ? AppendField(ToHex(value)) : AppendField(value);
  if (obstacle == nullptr && line_ == "\t") obstacle = "an empty key with an empty value";
  if (obstacle != nullptr) {
    return absl::InvalidArgumentError(absl::StrCat(is_csv ? "CSV" : "TSV", " cannot carry ",
                                                   obstacle, ", as under the key ", Excerpt(key),
                                                   "; --format jsonl carries any bytes"));
  }
  out_.Print(line_ += '\n');
  return out_.status();
}

const char* RecordWriter::AppendField(std::string_view field) {
  const TextKind kind = Classify(field);
  if (kind == TextKind::kNotUtf8) return "bytes that are not UTF-8";
  if (kind == TextKind::kWithControls && field.find('\0') != std::string::npos) return "a NUL byte";
  if (style_.format == Format::kTsv && field.find_first_of("\t\r\n") != std::string::npos)
    return "a tab or a line end";

  std::string changed;
  if (LooksLikeFormula(field)) {
    ++formulas_;
    if (style_.defuse_formulas) field = changed = "'" + std::string(field);
  }
  if (out_.is_terminal()) field = changed = Escaped(field);
  if (style_.format == Format::kCsv) {
    AppendCsvField(field, line_);
  } else {
    line_ += field;
  }
  return nullptr;
}

void RecordWriter::Finish() {
  if (style_.format == Format::kLdb) out_.Print(absl::StrCat(kLdbTrailer, records_, "\n"));
  if (formulas_ == 0 || style_.defuse_formulas) return;
  out_.Complain(absl::StrCat("warning: a spreadsheet would run ", formulas_,
                             " of the fields as formulas; --for-spreadsheet keeps them text"));
}

}  // namespace siftdb::tools
