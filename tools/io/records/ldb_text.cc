#include "tools/io/records/ldb_text.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "db/api/admin.h"
#include "tools/io/records/reader.h"
#include "tools/io/text/escape.h"

namespace siftdb::tools {
namespace {

absl::Status CheckLdbLineStart(const Input& input, std::string_view start) {
  const RecordLayout in_hex = {.hex = true};
  const size_t key_size = std::min(start.find(' '), start.size());
  if (key_size > in_hex.max_key_bytes()) return KeyOverLimit(input);
  if (start.size() - key_size > sizeof kLdbDumpArrow + in_hex.max_value_bytes())
    return ValueOverLimit(input);
  return absl::OkStatus();
}

absl::Status ReadLdbRecord(const Input& input, absl::string_view line, RecordSink sink) {
  const absl::string_view key = line.substr(0, line.find(' '));
  absl::string_view value = line.substr(key.size());
  const bool has_arrow =
      absl::ConsumePrefix(&value, kLdbDumpArrow) || absl::ConsumePrefix(&value, kLdbScanArrow);
  if (has_arrow && absl::StartsWith(key, "0x") && absl::StartsWith(value, "0x"))
    return sink({key.data(), key.size()}, {value.data(), value.size()});
  return input.Error(absl::StrCat(Excerpt({line.data(), line.size()}),
                                  " is not 0xKEY ==> 0xVALUE; run ldb dump with --hex"));
}

}  // namespace

absl::Status ReadLdbText(Input& input, RecordSink sink) {
  const auto check = [&](std::string_view start) { return CheckLdbLineStart(input, start); };
  bool has_lines = false;
  bool wants_trailer = false;
  for (uint64_t count = 0;;) {
    SIFTDB_ASSIGN_OR_RETURN(const std::string_view whole, input.ReadLine(check));
    if (whole.empty() && wants_trailer) {
      return input.Error(
          "ldb dump ends with \"Keys in range\", and this does not, so it failed or was cut short");
    }
    if (whole.empty()) {
      return has_lines ? absl::OkStatus()
                       : input.Error(
                             "there is nothing, so ldb failed: even of an empty database its dump "
                             "has a line",
                             1);
    }
    absl::string_view line = absl::StripAsciiWhitespace(admin::ToAbsl(whole));
    has_lines |= !line.empty();
    if (absl::ConsumePrefix(&line, kLdbTrailer)) {
      if (uint64_t stated = 0; !absl::SimpleAtoi(line, &stated) || stated != count) {
        return input.Error(absl::StrCat("ldb counted ", line, " keys, but there are ", count,
                                        "; if the file was edited, correct the count"));
      }
      count = 0;  // another dump may follow
      wants_trailer = false;
    } else if (!line.empty()) {
      SIFTDB_RETURN_IF_ERROR(ReadLdbRecord(input, line, sink));
      ++count;
      wants_trailer |= absl::StrContains(line, kLdbDumpArrow);
    }
  }
}

}  // namespace siftdb::tools
