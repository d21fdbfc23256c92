#include "tools/records/reader.h"

#include "absl/strings/str_cat.h"
#include "tools/text/escape.h"
#include "tools/text/hex.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

absl::Status ReadKeyLines(Input& input, const RecordLayout& layout, RecordSink sink) {
  const auto check = [&](std::string_view start) {
    return start.size() > layout.max_key_bytes() ? KeyOverLimit(input) : absl::OkStatus();
  };
  for (;;) {
    SIFTDB_ASSIGN_OR_RETURN(const std::string_view key, input.ReadLine(check));
    if (key.empty()) return absl::OkStatus();
    if (key.find_first_not_of(" \t") != std::string::npos) SIFTDB_RETURN_IF_ERROR(sink(key, ""));
  }
}

absl::Status CheckLayout(const RecordLayout& layout) {
  if (layout.value_name && !layout.key_name)
    return absl::InvalidArgumentError("--value needs --key too");
  if (layout.key_name && (layout.format == Format::kLdb || layout.format == Format::kLines))
    return absl::InvalidArgumentError("--key is for csv, tsv and jsonl; give one as --format");
  if (layout.separator && layout.format != Format::kCsv)
    return absl::InvalidArgumentError("--separator is for csv; give that as --format");
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadRecords(Input& input, const RecordLayout& layout, RecordSink sink) {
  SIFTDB_RETURN_IF_ERROR(CheckLayout(layout));
  const bool hex_key = layout.hex || layout.format == Format::kLdb;
  const bool hex_value = hex_key && !layout.keys_only && !layout.takes_whole_record();
  std::string key_bytes;
  std::string value_bytes;
  const auto decode = [&](std::string_view& field, std::string& bytes) {
    if (!FromHex(field, bytes))
      return input.Error(absl::StrCat(Excerpt(field), " is not pairs of hexadecimal digits"));
    field = bytes;
    return absl::OkStatus();
  };
  const auto take = [&](std::string_view key, std::string_view value) {
    if (!hex_key && layout.format != Format::kJsonLines &&
        (key.starts_with(' ') || key.ends_with(' ')))
      input.Warn("a key starts or ends with a space, which is kept");
    if (hex_key) SIFTDB_RETURN_IF_ERROR(decode(key, key_bytes));
    if (hex_value) SIFTDB_RETURN_IF_ERROR(decode(value, value_bytes));
    if (key.size() > kMaxKeyBytes) return KeyOverLimit(input);
    if (!layout.keys_only && value.size() > kMaxValueBytes) return ValueOverLimit(input);
    return sink(key, value);
  };

  if (layout.format == Format::kLines) return ReadKeyLines(input, layout, take);
  if (layout.format == Format::kLdb) return ReadLdbText(input, take);
  if (layout.format == Format::kJsonLines) return ReadJsonLines(input, layout, take);
  return ReadDelimited(input, layout, take);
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
