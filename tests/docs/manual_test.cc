// Runs each C++ sample of the docs in an empty directory, and compares what it prints.

#include <chrono>
#include <filesystem>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "siftdb/db.h"
#include "tests/db/api/fixtures.h"

// Outside `siftdb`, as a reader's code is.
namespace manual {

struct Sample {
  const char* place;
  void (*run)();
  std::string output;
};

}  // namespace manual

#include "manual_samples.inc"

namespace siftdb::test {
namespace {

TEST(ManualTest, EverySamplePrintsWhatItSays) {
  ASSERT_FALSE(manual::kSamples.empty());
  for (const manual::Sample& sample : manual::kSamples) {
    SCOPED_TRACE(sample.place);
    const TempDirectory directory = QuickTempDirectory();
    const absl::Cleanup go_back = [from = std::filesystem::current_path()] {
      std::filesystem::current_path(from);
    };
    std::filesystem::current_path(directory.path());
    testing::internal::CaptureStdout();
    EXPECT_NO_THROW(sample.run());
    EXPECT_EQ(testing::internal::GetCapturedStdout(), sample.output);
  }
}

}  // namespace
}  // namespace siftdb::test
