// Shows damage, and what can be read around it.

#ifndef SIFTDB_TOOLS_INSPECT_DAMAGE_REPORT_H_
#define SIFTDB_TOOLS_INSPECT_DAMAGE_REPORT_H_

#include <string>

#include "db/api/admin.h"
#include "tools/report/report.h"

namespace siftdb::tools {

Report::Row DescribeDamage(const admin::Damage& damage, Spelling spelling);

// Lists all that a table or a log holds. It goes on past damage, complains of it, and then fails.
absl::Status PrintEntries(const std::string& path, admin::FileType type, Spelling spelling,
                          Output& out);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_INSPECT_DAMAGE_REPORT_H_
