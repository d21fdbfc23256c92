#include "tools/salvage/damage.h"

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"

namespace siftdb::tools {

std::vector<Report::Field> Damage::Describe(Spelling spelling) const {
  return {{"file", Cell::Text(file)},
          {"offset", offset ? Cell::Ordinal(*offset) : Cell()},
          {"family", family ? Cell::Text(*family) : Cell()},
          {"after_key", Cell::Key(after_key, spelling)},
          {"first_key", Cell::Key(first_key, spelling)},
          {"last_key", Cell::Key(last_key, spelling)},
          {"before_key", Cell::Key(before_key, spelling)},
          {"problem", Cell::Text(problem, Tint::kBad)}};
}

Damage Damage::Of(const std::string& file, const absl::Status& fault) {
  absl::string_view rest = fault.message();
  uint64_t offset = 0;
  if (absl::ConsumePrefix(&rest, file + ", offset ") &&
      absl::SimpleAtoi(rest.substr(0, rest.find(':')), &offset)) {
    return {file, offset, std::string(rest.substr(rest.find(':') + 2))};
  }
  return {.file = file, .problem = std::string(fault.message())};
}

}  // namespace siftdb::tools
