// Saves all that can be read of a database into a new one, and only reads the original.

#ifndef SIFTDB_TOOLS_SALVAGE_REPAIR_H_
#define SIFTDB_TOOLS_SALVAGE_REPAIR_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/salvage/damage.h"

namespace siftdb::tools {

struct Repaired {
  struct SavedFamily {
    std::string name;
    uint64_t keys = 0;
  };
  struct Loss {
    Damage damage;
    // What was lost may have replaced or deleted something that survives.
    bool older_values_may_return = false;
  };

  std::vector<SavedFamily> families;
  std::vector<Loss> losses;
  std::vector<std::string> warnings;
};

// `target` appears whole or not at all. A signal to stop is `Cancelled`.
absl::StatusOr<Repaired> Repair(const std::filesystem::path& source,
                                const std::filesystem::path& target);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_SALVAGE_REPAIR_H_
