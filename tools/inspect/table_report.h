// What there is to say about one table.

#ifndef SIFTDB_TOOLS_INSPECT_TABLE_REPORT_H_
#define SIFTDB_TOOLS_INSPECT_TABLE_REPORT_H_

#include "db/api/admin.h"
#include "tools/report/report.h"

namespace siftdb::tools {

Report ReportOnTable(const std::string& path, const admin::TableDescription& table,
                     Spelling spelling);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_INSPECT_TABLE_REPORT_H_
