// Prints keys and values so that `ReadRecords` gives back the same bytes, or says that it cannot.

#ifndef SIFTDB_TOOLS_RECORDS_WRITER_H_
#define SIFTDB_TOOLS_RECORDS_WRITER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "tools/records/format.h"
#include "tools/report/listing.h"
#include "tools/text/output.h"

namespace siftdb::tools {

struct RecordStyle {
  Format format = Format::kJsonLines;  // any but `kLines`
  bool hex = false;
  // An apostrophe goes before each field that a spreadsheet would run. That changes the bytes.
  bool defuse_formulas = false;
};

class RecordWriter {
 public:
  // Prints the header, if the format has one. `out` must outlive it.
  RecordWriter(RecordStyle style, Output& out);

  absl::Status Write(std::string_view key, std::string_view value);
  // After the last record, if there was no error.
  void Finish();

 private:
  // Null, or why the format cannot carry the field.
  const char* AppendField(std::string_view field);

  const RecordStyle style_;
  Output& out_;
  Listing json_lines_;
  std::string line_;
  uint64_t records_ = 0;
  uint64_t formulas_ = 0;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_RECORDS_WRITER_H_
