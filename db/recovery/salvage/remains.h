// Sorts the tables and log records of a database, however damaged, by the family that they are of.

#ifndef SIFTDB_DB_RECOVERY_SALVAGE_REMAINS_H_
#define SIFTDB_DB_RECOVERY_SALVAGE_REMAINS_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "db/recovery/salvage/family_salvage.h"
#include "db/recovery/salvage/inventory.h"
#include "db/recovery/salvage/salvaged_values.h"

namespace siftdb::internal {

struct FamilyRemains {
  FamilyState state;  // without tables
  FamilySalvage rows;
};

struct Remains {
  std::map<FamilyId, FamilyRemains> families;
  Sequence last_sequence{};  // that the manifest or a log has
  // Tables that belong nowhere any more, and batches that a crash has torn.
  std::vector<Damage> losses;
  // What had to be guessed.
  std::vector<std::string> warnings;

  // `inventory` must outlive the result.
  static absl::StatusOr<Remains> Gather(const Inventory& inventory, const SalvagedValues& values);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_SALVAGE_REMAINS_H_
