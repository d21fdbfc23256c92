#include "tools/io/records/writer.h"

#include <csv.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "tools/io/records/header.h"
#include "tools/io/records/ldb_text.h"
#include "tools/io/text/escape.h"
#include "tools/io/text/hex.h"

namespace siftdb::tools {
namespace {

constexpr char kFailureLine[] = "\"the dump failed here\n";

bool LooksLikeFormula(std::string_view field) {
  if (field.starts_with('\t') || field.starts_with('\r')) return true;
  // Some spreadsheets trim a field first.
  field.remove_prefix(std::min(field.find_first_not_of(" \t\r\n"), field.size()));
  if (field.size() < 2 || field.substr(0, 1).find_first_of("=+-@") == std::string::npos)
    return false;
  // Abseil would take "-inf" and "-0x1" for numbers too.
  double number = 0;
  return field.find_first_not_of("0123456789+-.eE") != std::string::npos ||
         !absl::SimpleAtod(admin::ToAbsl(field), &number);
}

// Null, or what in the field CSV or TSV cannot carry.
const char* Obstacle(std::string_view field, Format format) {
  const TextKind kind = Classify(field);
  if (kind == TextKind::kNotUtf8) return "bytes that are not UTF-8";
  if (kind == TextKind::kWithControls && field.find('\0') != std::string::npos) return "a NUL byte";
  if (format == Format::kTsv && field.find_first_of("\t\r\n") != std::string::npos)
    return "a tab or a line end";
  return nullptr;
}

Listing::Item TimeItem(const char* name, std::chrono::milliseconds time) {
  Listing::Item item = {name, {}};
  if (time != kForever) item.value = static_cast<uint64_t>(time.count());
  return item;
}

std::string LdbField(std::string_view bytes) { return "0x" + absl::AsciiStrToUpper(ToHex(bytes)); }

}  // namespace

absl::Status CheckRecord(const Record& record, RecordStyle style) {
  if (style.format == Format::kJsonLines) return absl::OkStatus();
  const auto cannot_carry = [&](const char* obstacle, const char* other_way) {
    return absl::InvalidArgumentError(absl::StrCat("this format cannot carry ", obstacle,
                                                   ", as under the key ", Excerpt(record.key),
                                                   "; give --format jsonl", other_way));
  };
  if (record.deadline.value_or(Deadline::max()) != Deadline::max())
    return cannot_carry("a deadline", ", or --drop-deadlines");
  if (style.format == Format::kTsv && record.key.empty() && record.value.empty())
    return cannot_carry("an empty key with an empty value", "");
  if (style.format == Format::kLdb || style.hex) return absl::OkStatus();
  for (const std::string_view field : {record.key, record.value}) {
    if (const char* const obstacle = Obstacle(field, style.format))
      return cannot_carry(obstacle, ", or --hex both here and to load");
    if (style.formulas == Formulas::kRefuse && LooksLikeFormula(field)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "a spreadsheet would run ", Excerpt(field), ", under the key ", Excerpt(record.key),
          ", as a formula; --for-spreadsheet keeps it text, and --exact prints it as it is"));
    }
  }
  return absl::OkStatus();
}

RecordWriter::RecordWriter(RecordStyle style, Output& out)
    : style_(style), out_(out), json_lines_({.json = true, .hex = style.hex}, out) {
  if (style.format == Format::kCsv) out.Print("key,value\n");
  if (style.format == Format::kTsv) out.Print("key\tvalue\n");
}

absl::Status RecordWriter::Declare(const FamilyDeclaration& family) {
  return json_lines_.Add({{kFamilyMember, Listing::Word{family.name}},
                          TimeItem(kTimeToLiveMember, family.time_to_live)});
}

absl::Status RecordWriter::Write(const Record& record) {
  ++records_;
  if (style_.format == Format::kJsonLines) {
    const Listing::Item items[] = {
        {kFamilyMember, Listing::Word{record.family}},
        {"key", record.key},
        {"value", record.value},
        TimeItem(kDeadlineMember, record.deadline.value_or(Deadline()).time_since_epoch())};
    return json_lines_.AddRow(
        {items + (record.family.empty() ? 1 : 0), items + (record.deadline ? 4 : 3)});
  }
  if (style_.format == Format::kLdb) {
    out_.Print(absl::StrCat(LdbField(record.key), kLdbDumpArrow, LdbField(record.value), "\n"));
  } else {
    style_.hex ? WriteRow(ToHex(record.key), ToHex(record.value))
               : WriteRow(record.key, record.value);
  }
  return out_.status();
}

void RecordWriter::WriteRow(std::string_view key, std::string_view value) {
  // Bare, these would be read as quoting, as the start of a joined file, or as no record.
  const bool in_quotes =
      (style_.format == Format::kTsv && (key.starts_with('"') || value.starts_with('"'))) ||
      key.starts_with(kUtf8Mark) || (key.empty() && style_.format == Format::kTsv) ||
      IsUsualHeader(key, value);
  line_.clear();
  AppendField(key, in_quotes);
  line_ += style_.format == Format::kCsv ? ',' : '\t';
  AppendField(value, in_quotes);
  out_.Print(line_ += '\n');
}

void RecordWriter::AppendField(std::string_view field, bool in_quotes) {
  std::string changed;
  if (style_.formulas == Formulas::kDefuse && LooksLikeFormula(field))
    field = changed = "'" + std::string(field);
  if (out_.is_terminal()) field = changed = Escaped(field);
  // An empty one is quoted too, or a row of two would pass for a blank one.
  in_quotes |= style_.format == Format::kCsv &&
               (field.empty() || field.find_first_of(",;\t\"\r\n") != std::string::npos);
  if (!in_quotes) {
    line_ += field;
    return;
  }
  const size_t start = line_.size();
  line_.resize(start + 2 * field.size() + 2);
  const char* const bytes = field.empty() ? "" : field.data();
  line_.resize(start + csv_write(&line_[start], line_.size() - start, bytes, field.size()));
}

void RecordWriter::Finish() {
  if (style_.format == Format::kLdb) out_.Print(absl::StrCat(kLdbTrailer, records_, "\n"));
  out_.SyncOrReplaceWith(kFailureLine);
}

void RecordWriter::Abandon() {
  if (!out_.is_terminal()) out_.Print(kFailureLine);
  out_.SyncOrReplaceWith(kFailureLine);
}

}  // namespace siftdb::tools
