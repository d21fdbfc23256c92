#include "tests/fuzz/targets.h"

#include <cstdlib>
#include <iostream>

namespace siftdb::test {

std::vector<FuzzTarget> AllFuzzTargets() {
  std::vector<FuzzTarget> targets = TableFuzzTargets();
  for (const FuzzTarget& target : DbFuzzTargets()) targets.push_back(target);
  for (const FuzzTarget& target : ManifestFuzzTargets()) targets.push_back(target);
  for (const FuzzTarget& target : FilterFuzzTargets()) targets.push_back(target);
  for (const FuzzTarget& target : PublicFuzzTargets()) targets.push_back(target);
  for (const FuzzTarget& target : ValueFileFuzzTargets()) targets.push_back(target);
  for (const FuzzTarget& target : HistoryFuzzTargets()) targets.push_back(target);
  return targets;
}

void Require(bool kept, std::string_view promise) {
  if (kept) return;
  std::cerr << "broken promise: " << promise << '\n';
  std::abort();
}

bool Accepted(const absl::Status& status) {
  Require(status.ok() || absl::IsDataLoss(status) || absl::IsUnimplemented(status),
          "bad bytes are DataLoss or Unimplemented");
  return status.ok();
}

}  // namespace siftdb::test
