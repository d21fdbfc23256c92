#include "bench/support/flags.h"

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/flags/usage_config.h"
#include "absl/strings/match.h"
#include "bench/support/check.h"

ABSL_FLAG(uint64_t, keys, siftdb::bench::Settings::kFullSizeKeys, "keys to store");
ABSL_FLAG(std::string, shape, "numbers", "the keys' shape: numbers, binary, prefixed or mixed");
ABSL_FLAG(std::string, dir, ".", "where to make the databases; on a disk, not in memory");

namespace siftdb::bench {

Settings ParseFlags(int argc, char** argv, const std::string& usage) {
  absl::FlagsUsageConfig config;
  config.contains_help_flags = [](absl::string_view file) {
    return absl::StrContains(file, "bench/");
  };
  absl::SetFlagsUsageConfig(config);
  absl::SetProgramUsageMessage(usage);
  const std::vector<char*> operands = absl::ParseCommandLine(argc, argv);
  if (operands.size() > 1) Fail("unexpected argument ", operands[1]);

  constexpr size_t kFewestKeys = 10'000;
  const size_t keys = absl::GetFlag(FLAGS_keys);
  if (keys < kFewestKeys || keys > KeySpace::kMaxStoredKeys) {
    Fail("--keys must be from ", kFewestKeys, " to ", KeySpace::kMaxStoredKeys);
  }
  const std::string shape_name = absl::GetFlag(FLAGS_shape);
  const std::optional<KeyShape> shape = ParseKeyShape(shape_name);
  if (!shape) Fail("--shape must be numbers, binary, prefixed or mixed");
  return {shape_name, *shape, keys, absl::GetFlag(FLAGS_dir)};
}

}  // namespace siftdb::bench
