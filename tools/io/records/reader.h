// Reads the keys and values of a file in any `Format`, holding one record at a time. A record over
// the limits is refused as soon as that shows. Errors name the line and the cause.

#ifndef SIFTDB_TOOLS_IO_RECORDS_READER_H_
#define SIFTDB_TOOLS_IO_RECORDS_READER_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "db/api/admin.h"
#include "siftdb/limits.h"
#include "tools/io/records/format.h"
#include "tools/io/records/record.h"
#include "tools/io/text/input.h"
#include "tools/io/text/output.h"

namespace siftdb::tools {

struct RecordLayout {
  Format format = Format::kLines;
  bool is_format_known = true;  // rather than taken for want of any other
  // The names of columns, or of JSON members. With only the first, the value is the whole record.
  std::optional<std::string> key_name = {};
  std::optional<std::string> value_name = {};
  std::optional<char> separator = {};  // of CSV; found from the first rows if unset
  std::optional<Quotes> quotes = {};   // of TSV; found from the first that matters if unset
  bool exact = false;                  // what looks like a mistake is meant
  bool hex = false;                    // the fields are hexadecimal digits
  bool keys_only = false;              // values may be missing, and mean nothing

  bool takes_whole_record() const { return key_name.has_value() && !value_name && !keys_only; }
  // As written in the file.
  size_t max_key_bytes() const { return hex ? 2 * kMaxKeyBytes + 2 : kMaxKeyBytes; }
  size_t max_value_bytes() const { return hex ? 2 * kMaxValueBytes + 2 : kMaxValueBytes; }
};

using admin::RecordSink;

struct RecordListener {
  absl::FunctionRef<absl::Status(const Record&)> on_record;
  absl::FunctionRef<absl::Status(const FamilyDeclaration&)> on_family;
};

// `out` gets a warning, once, of keys with spaces around them.
absl::Status ReadRecords(Input& input, const RecordLayout& layout, RecordListener listener,
                         Output& out);

// Its parts, each in the file of its name. They leave the fields in hex, and the exact limits
// unchecked.
absl::Status ReadDelimited(Input& input, const RecordLayout& layout, RecordSink sink);
absl::Status ReadJsonLines(Input& input, const RecordLayout& layout, RecordListener listener);
absl::Status ReadLdbText(Input& input, RecordSink sink);

// Refuses a field that is in another encoding, or a line that two files have run together in.
absl::Status CheckText(const Input& input, const RecordLayout& layout, std::string_view field,
                       bool is_whole_line);

absl::Status KeyOverLimit(const Input& input, std::optional<uint64_t> line = {});
absl::Status ValueOverLimit(const Input& input, std::optional<uint64_t> line = {});

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_RECORDS_READER_H_
