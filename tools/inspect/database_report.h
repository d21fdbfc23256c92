// What there is to say about a database, and about one of its families in detail.

#ifndef SIFTDB_TOOLS_INSPECT_DATABASE_REPORT_H_
#define SIFTDB_TOOLS_INSPECT_DATABASE_REPORT_H_

#include <string>
#include <utility>
#include <vector>

#include "db/api/admin.h"
#include "tools/report/report.h"

namespace siftdb::tools {

// `family` is one of `database`'s.
Report ReportOnDatabase(const std::string& path, const admin::DatabaseDescription& database,
                        const admin::FamilyDescription& family, Spelling spelling);

// As the report shows them, and as the commands take them.
std::vector<std::pair<std::string, FilterKind>> FilterKindNames();
std::vector<std::pair<std::string, Compression>> CompressionNames();

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_INSPECT_DATABASE_REPORT_H_
