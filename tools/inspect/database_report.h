// What there is to say about a database, and about one of its families in detail.

#ifndef SIFTDB_TOOLS_INSPECT_DATABASE_REPORT_H_
#define SIFTDB_TOOLS_INSPECT_DATABASE_REPORT_H_

#include <string>
#include <utility>
#include <vector>

#include "db/recovery/recovery.h"
#include "tools/report/report.h"

namespace siftdb::tools {

// `family` is one of `database`'s.
Report ReportOnDatabase(const internal::Recovered& database, const internal::TreeContents& family,
                        Spelling spelling);

// As the report shows them, and as `refilter` takes them.
std::vector<std::pair<std::string, FilterKind>> FilterKindNames();

// The data blocks that the filters of a level, or of the whole tree, let a lookup of an absent key
// read in vain, if it lies where the keys do.
double WastedReadsPerMiss(const internal::Version& version, int level);
double WastedReadsPerMiss(const internal::Version& version);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_INSPECT_DATABASE_REPORT_H_
