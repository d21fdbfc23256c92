// A fuzz target for each decoder.
//
// Checksums are recomputed, as they would otherwise stop nearly every input at the door. Whatever
// a decoder accepts is then used, and a target aborts if that shows a broken promise.

#ifndef SIFTDB_TESTS_FUZZ_TARGETS_H_
#define SIFTDB_TESTS_FUZZ_TARGETS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace siftdb::test {

struct FuzzTarget {
  std::string_view name;
  // Sound inputs, made by the engine's encoders.
  std::vector<std::string> (*seeds)();
  // Whether the input was accepted as sound.
  bool (*run)(std::string_view input);
};

std::vector<FuzzTarget> TableFuzzTargets();
std::vector<FuzzTarget> ValueFileFuzzTargets();
std::vector<FuzzTarget> FilterFuzzTargets();
std::vector<FuzzTarget> DbFuzzTargets();
std::vector<FuzzTarget> ManifestFuzzTargets();
std::vector<FuzzTarget> HistoryFuzzTargets();
std::vector<FuzzTarget> PublicFuzzTargets();
std::vector<FuzzTarget> AllFuzzTargets();

// Aborts, naming the promise, unless it was kept.
void Require(bool kept, std::string_view promise);

// Whether `status` is OK. Bad bytes may only be called damaged, or too new.
bool Accepted(const absl::Status& status);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_FUZZ_TARGETS_H_
