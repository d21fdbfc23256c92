// What there is to say about one table.

#ifndef SIFTDB_TOOLS_INSPECT_TABLE_REPORT_H_
#define SIFTDB_TOOLS_INSPECT_TABLE_REPORT_H_

#include "absl/status/statusor.h"
#include "table/read/table.h"
#include "tools/report/report.h"

namespace siftdb::tools {

struct TableQuestions {
  bool list_blocks = false;  // reads every data block
  bool measure = false;      // asks the filter about absent keys
};

absl::StatusOr<Report> ReportOnTable(const internal::Table& table, TableQuestions questions,
                                     Spelling spelling);

std::string_view NameOf(internal::Codec codec);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_INSPECT_TABLE_REPORT_H_
