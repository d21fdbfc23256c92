// Lists all that a table or a log holds, deletions and older entries included.

#ifndef SIFTDB_TOOLS_KVTOOL_ENTRY_LISTING_H_
#define SIFTDB_TOOLS_KVTOOL_ENTRY_LISTING_H_

#include <string>

#include "absl/status/status.h"
#include "tools/report/listing.h"

namespace siftdb::tools {

// Both go on past damage, complain of it, and then fail.
absl::Status ListTableEntries(const std::string& path, Spelling spelling, Output& out);
absl::Status ListLogEntries(const std::string& path, Spelling spelling, Output& out);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_ENTRY_LISTING_H_
