// Sorts the tables and log records of a database, however damaged, by the family that they are of.

#ifndef SIFTDB_TOOLS_SALVAGE_REMAINS_H_
#define SIFTDB_TOOLS_SALVAGE_REMAINS_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/salvage/family_salvage.h"
#include "tools/salvage/inventory.h"
#include "tools/salvage/log_scan.h"

namespace siftdb::tools {

struct FamilyRemains {
  internal::FamilyState state;  // without tables
  FamilySalvage rows;
};

struct Remains {
  std::vector<LogScan> logs;
  std::map<internal::FamilyId, FamilyRemains> families;
  // Tables that belong nowhere any more.
  std::vector<Damage> losses;
  // What had to be guessed.
  std::vector<std::string> warnings;

  // `inventory` must outlive the result.
  static absl::StatusOr<Remains> Gather(const Inventory& inventory);
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_SALVAGE_REMAINS_H_
