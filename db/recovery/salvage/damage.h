// What `verify` finds wrong, and what `repair` cannot save.

#ifndef SIFTDB_DB_RECOVERY_SALVAGE_DAMAGE_H_
#define SIFTDB_DB_RECOVERY_SALVAGE_DAMAGE_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "db/api/admin.h"

namespace siftdb::internal {

using admin::Damage;
using admin::IsDamage;

// Takes the offset from a message of the engine's.
Damage DamageOf(const std::string& file, const absl::Status& fault);
// The same for one key's large value.
Damage DamageOfValue(const std::string& file, const absl::Status& fault,
                     const std::optional<std::string>& family, std::string_view key);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_SALVAGE_DAMAGE_H_
