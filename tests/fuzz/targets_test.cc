// Keeps the fuzz targets honest in every build, with or without libFuzzer.

#include "tests/fuzz/targets.h"

#include "gtest/gtest.h"

namespace siftdb::test {
namespace {

TEST(FuzzTargets, AcceptTheirSeeds) {
  for (const FuzzTarget& target : AllFuzzTargets()) {
    for (const std::string& seed : target.seeds()) EXPECT_TRUE(target.run(seed)) << target.name;
  }
}

// With a checksum in the way, every changed input would be refused.
TEST(FuzzTargets, LetChangedBytesReachTheDecoders) {
  for (const FuzzTarget& target : AllFuzzTargets()) {
    size_t accepted = 0;
    size_t refused = 0;
    std::string input = target.seeds().back();
    for (char& byte : input) {
      byte = static_cast<char>(~byte);
      ++(target.run(input) ? accepted : refused);
      byte = static_cast<char>(~byte);
    }
    EXPECT_GT(accepted, 0) << target.name;
    EXPECT_GT(refused, 0) << target.name;
  }
}

}  // namespace
}  // namespace siftdb::test
