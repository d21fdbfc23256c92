#include "tools/io/records/reader.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "tools/io/records/ldb_text.h"
#include "tools/io/text/escape.h"
#include "tools/io/text/hex.h"

namespace siftdb::tools {
namespace {

bool LooksLikeStartOfDump(std::string_view line) {
  const auto has_hex_after = [&](const char* arrow) {
    return line.find(absl::StrCat(arrow, "0x")) != std::string_view::npos;
  };
  return line.starts_with(R"({"key":)") || line.starts_with(R"({"family":)") ||
         line == "key,value" || line == "key\tvalue" || line.starts_with(kLdbTrailer) ||
         (line.starts_with("0x") && (has_hex_after(kLdbDumpArrow) || has_hex_after(kLdbScanArrow)));
}

absl::Status CheckFirstKey(const Input& input, std::string_view line) {
  if (LooksLikeStartOfDump(line))
    return input.Error("this looks like a dump; give its --format, or lines if each is a key");
  if (line.find('\t') == std::string_view::npos) return absl::OkStatus();
  return input.Error(
      "this has a tab, as between a key and a value; scan with --keys-only, or give its --format, "
      "or lines if each is a key");
}

absl::Status ReadKeyLines(Input& input, const RecordLayout& layout, RecordSink sink) {
  const auto check = [&](std::string_view start) {
    return start.size() > layout.max_key_bytes() ? KeyOverLimit(input) : absl::OkStatus();
  };
  for (bool may_be_dump = !layout.is_format_known && !layout.exact;;) {
    SIFTDB_ASSIGN_OR_RETURN(const std::string_view key, input.ReadLine(check));
    if (key.empty()) return absl::OkStatus();
    if (key.find_first_not_of(" \t") == std::string::npos) continue;
    if (std::exchange(may_be_dump, false)) SIFTDB_RETURN_IF_ERROR(CheckFirstKey(input, key));
    SIFTDB_RETURN_IF_ERROR(CheckText(input, layout, key, /*is_whole_line=*/true));
    SIFTDB_RETURN_IF_ERROR(sink(key, ""));
  }
}

absl::Status CheckLayout(const RecordLayout& layout) {
  if (layout.value_name && !layout.key_name)
    return absl::InvalidArgumentError("--value needs --key too");
  if (layout.key_name && (layout.format == Format::kLdb || layout.format == Format::kLines))
    return absl::InvalidArgumentError("--key is for csv, tsv and jsonl; give one as --format");
  if (layout.separator && layout.format != Format::kCsv)
    return absl::InvalidArgumentError("--separator is for csv; give that as --format");
  if (layout.quotes && layout.format != Format::kTsv)
    return absl::InvalidArgumentError("--quotes is for tsv; give that as --format");
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadRecords(Input& input, const RecordLayout& layout, RecordListener listener,
                         Output& out) {
  SIFTDB_RETURN_IF_ERROR(CheckLayout(layout));
  const bool hex_key = layout.hex || layout.format == Format::kLdb;
  const bool hex_value = hex_key && !layout.keys_only && !layout.takes_whole_record();
  std::optional<uint64_t> spaced_line;
  std::string key_bytes;
  std::string value_bytes;
  const auto decode = [&](std::string_view& field, std::string& bytes) {
    if (!FromHex(field, bytes))
      return input.Error(absl::StrCat(Excerpt(field), " is not pairs of hexadecimal digits"));
    field = bytes;
    return absl::OkStatus();
  };
  const auto take = [&](Record record) {
    std::string_view& key = record.key;
    std::string_view& value = record.value;
    if (!spaced_line && !hex_key && (key.starts_with(' ') || key.ends_with(' ')))
      spaced_line = input.line_number();
    if (hex_key) SIFTDB_RETURN_IF_ERROR(decode(key, key_bytes));
    if (hex_value) SIFTDB_RETURN_IF_ERROR(decode(value, value_bytes));
    if (key.size() > kMaxKeyBytes) return KeyOverLimit(input);
    if (!layout.keys_only && value.size() > kMaxValueBytes) return ValueOverLimit(input);
    return listener.on_record(record);
  };
  const auto take_pair = [&](std::string_view key, std::string_view value) {
    return take({key, value});
  };

  if (layout.format == Format::kLdb) return ReadLdbText(input, take_pair);
  if (layout.format == Format::kJsonLines)
    return ReadJsonLines(input, layout, {take, listener.on_family});
  const auto read = layout.format == Format::kLines ? ReadKeyLines : ReadDelimited;
  SIFTDB_RETURN_IF_ERROR(read(input, layout, take_pair));
  if (spaced_line && !layout.exact) {
    out.Complain(absl::StrCat("warning: ", input.name(), ", line ", *spaced_line,
                              ": a key starts or ends with a space, which is kept"));
  }
  return absl::OkStatus();
}

absl::Status CheckText(const Input& input, const RecordLayout& layout, std::string_view field,
                       bool is_whole_line) {
  // Nearly all are ASCII, and this loop is vectorised.
  char all_bits = 0;
  for (const char byte : field) all_bits |= byte;
  if ((all_bits & 0x80) == 0 || layout.exact) return absl::OkStatus();
  if (Classify(field) == TextKind::kNotUtf8) {
    return input.Error(
        "this is not UTF-8; save the file as that or recode it with iconv, or give --exact to keep "
        "its bytes");
  }
  if (!is_whole_line || field.find(kUtf8Mark) == std::string::npos) return absl::OkStatus();
  return input.Error("this may be two keys; give --exact if it is one");
}

absl::Status KeyOverLimit(const Input& input, std::optional<uint64_t> line) {
  return input.Error(absl::StrCat("the key is longer than the limit, ", kMaxKeyBytes, " bytes"),
                     line);
}

absl::Status ValueOverLimit(const Input& input, std::optional<uint64_t> line) {
  return input.Error(absl::StrCat("the value is longer than the limit, ", kMaxValueBytes, " bytes"),
                     line);
}

}  // namespace siftdb::tools
