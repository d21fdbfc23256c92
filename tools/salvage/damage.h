// What `verify` finds wrong, and what `repair` cannot save.

#ifndef SIFTDB_TOOLS_SALVAGE_DAMAGE_H_
#define SIFTDB_TOOLS_SALVAGE_DAMAGE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/report/report.h"

namespace siftdb::tools {

struct Damage {
  std::string file;
  std::optional<uint64_t> offset = {};
  std::string problem;
  // Of a table. No key before `first_key` or after `last_key` is affected.
  std::optional<std::string> family = {};
  std::optional<std::string> first_key = {};
  std::optional<std::string> last_key = {};
  // In their place, bounds that are not themselves affected, such as the surviving neighbours.
  std::optional<std::string> after_key = {};
  std::optional<std::string> before_key = {};

  std::vector<Report::Field> Describe(Spelling spelling) const;

  // Takes the offset from a message of the engine's.
  static Damage Of(const std::string& file, const absl::Status& fault);
};

// Whether a failure to read is the file's fault, and not that of a permission, a limit or a newer
// format.
inline bool IsDamage(const absl::Status& failure) {
  return absl::IsDataLoss(failure) || absl::IsInternal(failure);
}

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_SALVAGE_DAMAGE_H_
