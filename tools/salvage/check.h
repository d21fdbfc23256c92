// Finds all the damage in a table, a log or a database. An error is one that is no damage.

#ifndef SIFTDB_TOOLS_SALVAGE_CHECK_H_
#define SIFTDB_TOOLS_SALVAGE_CHECK_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/salvage/damage.h"

namespace siftdb::tools {

struct Findings {
  uint64_t tables = 0;
  uint64_t logs = 0;
  uint64_t data_blocks = 0;
  uint64_t table_keys = 0;
  uint64_t log_records = 0;
  std::vector<Damage> damage;
};

absl::StatusOr<Findings> CheckPath(const std::string& path);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_SALVAGE_CHECK_H_
