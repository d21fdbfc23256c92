#include "db/recovery/salvage/damage.h"

#include <cstdint>
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"

namespace siftdb::internal {

Damage DamageOf(const std::string& file, const absl::Status& fault) {
  absl::string_view rest = fault.message();
  uint64_t offset = 0;
  if (absl::ConsumePrefix(&rest, file + ", offset ") &&
      absl::SimpleAtoi(rest.substr(0, rest.find(':')), &offset)) {
    return {file, offset, std::string(rest.substr(rest.find(':') + 2))};
  }
  return {.file = file, .problem = std::string(fault.message())};
}

Damage DamageOfValue(const std::string& file, const absl::Status& fault,
                     const std::optional<std::string>& family, std::string_view key) {
  Damage damage = DamageOf(file, fault);
  damage.family = family;
  damage.first_key = damage.last_key = key;
  return damage;
}

}  // namespace siftdb::internal
