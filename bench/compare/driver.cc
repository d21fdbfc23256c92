#include "bench/compare/driver.h"

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <utility>
#include <vector>

#include "absl/flags/flag.h"
#include "bench/support/check.h"
#include "bench/support/flags.h"

ABSL_FLAG(std::string, suite, "core", "core, extras or dedup; for siftdb also calls or scale");
ABSL_FLAG(std::vector<std::string>, rows, {}, "the rows to run, separated by commas; default all");
ABSL_FLAG(uint32_t, passes, siftdb::bench::kDefaultPasses,
          "passes for each read row; many make it stand out in a profile");
ABSL_FLAG(bool, tuned, false, "use the peer's tuned settings");
ABSL_FLAG(std::string, json, "", "a file to write the figures to");

namespace siftdb::bench {

int RunDriver(int argc, char** argv, Engine engine, Suites suites) {
  const TrialSettings settings = {
      ParseFlags(argc, argv, "Runs one suite of the comparison on " + engine.name + "."),
      absl::GetFlag(FLAGS_suite), absl::GetFlag(FLAGS_passes), absl::GetFlag(FLAGS_tuned),
      absl::GetFlag(FLAGS_rows)};
  suites.emplace("core", RunCoreSuite);
  suites.emplace("dedup", RunDedupSuite);
  suites.emplace("extras", RunExtrasSuite);
  if (!suites.contains(settings.suite)) Fail(engine.name, " has no suite ", settings.suite);
  if (settings.tuned && !engine.can_be_tuned) Fail(engine.name, " has no tuned settings");
  if (settings.passes == 0) Fail("--passes must be at least 1");

  Trial trial(std::move(engine), settings);
  suites.at(settings.suite)(trial);
  trial.CheckRowsWereOffered();

  if (const std::string path = absl::GetFlag(FLAGS_json); !path.empty()) {
    std::ofstream file(path);
    trial.WriteJson(file);
    if (!file.flush()) Fail("cannot write ", path);
  }
  return EXIT_SUCCESS;
}

}  // namespace siftdb::bench
