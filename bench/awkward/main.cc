// Runs awkward workloads on the engine that it is linked with. compare.py sets engines side by
// side.

#include <iostream>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "bench/awkward/experiment.h"
#include "bench/support/check.h"
#include "bench/support/flags.h"

ABSL_FLAG(std::string, workload, "", "the one to run; default all, which muddles memory figures");
ABSL_FLAG(bool, list, false, "print the engine's name and then the workloads'");

int main(int argc, char** argv) {
  namespace bench = siftdb::bench;
  const bench::Settings settings =
      bench::ParseFlags(argc, argv, "Runs awkward workloads, whose sizes follow --keys.");
  const std::string wanted = absl::GetFlag(FLAGS_workload);
  if (absl::GetFlag(FLAGS_list)) std::cout << bench::Database::EngineName() << '\n';
  bool is_known = false;
  for (const std::vector<bench::Workload>& group :
       {bench::CompactionWorkloads(), bench::DeadKeyWorkloads(), bench::ScaleWorkloads(),
        bench::LargeValueWorkloads(), bench::SharingWorkloads()}) {
    for (const bench::Workload& workload : group) {
      if (!wanted.empty() && workload.name != wanted) continue;
      is_known = true;
      if (wanted.empty()) std::cout << workload.name << '\n';
      if (absl::GetFlag(FLAGS_list)) continue;
      bench::Experiment experiment(settings, workload.tuning);
      workload.run(experiment);
      experiment.Finish();
    }
  }
  if (!is_known) bench::Fail("there is no workload ", wanted, "; see --list");
}
