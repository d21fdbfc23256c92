// Prints records so that `ReadRecords` gives back the same, or says that it cannot.

#ifndef SIFTDB_TOOLS_IO_RECORDS_WRITER_H_
#define SIFTDB_TOOLS_IO_RECORDS_WRITER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "tools/io/records/format.h"
#include "tools/io/records/record.h"
#include "tools/io/text/output.h"
#include "tools/report/listing.h"

namespace siftdb::tools {

// What becomes of a field of CSV or TSV that a spreadsheet would run.
enum class Formulas {
  kRefuse,
  kKeep,
  kDefuse,  // an apostrophe goes before it, which changes the bytes
};

struct RecordStyle {
  Format format = Format::kJsonLines;  // any but `kLines`
  bool hex = false;
  Formulas formulas = Formulas::kRefuse;
};

// Why the style cannot carry the record's key, value or deadline, and what to do about it.
absl::Status CheckRecord(const Record& record, RecordStyle style);

class RecordWriter {
 public:
  // Prints the header, if the format has one. `out` must outlive it.
  RecordWriter(RecordStyle style, Output& out);

  // Only JSON Lines has families.
  absl::Status Declare(const FamilyDeclaration& family);
  // Of a record that `CheckRecord` has passed.
  absl::Status Write(const Record& record);

  // One of these two comes last. The second ends with a line that `ReadRecords` refuses, so that a
  // part of a dump never passes for the whole.
  void Finish();
  void Abandon();

 private:
  void WriteRow(std::string_view key, std::string_view value);
  void AppendField(std::string_view field, bool in_quotes);

  const RecordStyle style_;
  Output& out_;
  Listing json_lines_;
  std::string line_;
  uint64_t records_ = 0;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_RECORDS_WRITER_H_
