#include "tests/support/model_workload.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/support/model_actions.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

std::vector<ModelAction> AllModelActions() {
  std::vector<ModelAction> all;
  for (const auto group :
       {ModelWrites, ModelReads, ModelTransactions, ModelGraveyards, ModelUpkeep, ModelOpenings}) {
    for (const ModelAction& action : group()) all.push_back(action);
  }
  return all;
}

const ModelAction& DrawAction(const std::vector<ModelAction>& actions, ModelGenerator& random) {
  uint64_t total = 0;
  for (const ModelAction& action : actions) total += action.weight;
  uint64_t draw = random.Below(total);
  auto action = actions.begin();
  for (; draw >= action->weight; ++action) draw -= action->weight;
  return *action;
}

absl::Status During(const std::string& activity, const absl::Status& status) {
  return status.ok() ? status : absl::InternalError(activity + ": " + status.ToString());
}

absl::Status PutFirstKeys(ModelRun& run) {
  for (int left = run.workload.first_keys; left > 0; --left) {
    const ModelChange put = {ModelChange::Kind::kPut, run.random.KeyNear(run.random.Key()),
                             run.random.Bytes(1000)};
    SIFTDB_RETURN_IF_ERROR(run.Write(run.families.front(), put));
  }
  return absl::OkStatus();
}

absl::Status TakeEveryStep(ModelRun& run) {
  const std::vector<ModelAction> actions = AllModelActions();
  SIFTDB_RETURN_IF_ERROR(During("the first opening", StartModelRun(run)));
  SIFTDB_RETURN_IF_ERROR(During("the first keys", PutFirstKeys(run)));
  for (int step = 1; step <= run.workload.steps; ++step) {
    const ModelAction& action = DrawAction(actions, run.random);
    ModelFamily& family = run.AnyFamily();
    const std::string activity =
        absl::StrCat("step ", step, ", ", internal::ToAbsl(action.name), " in ", family.name);
    SIFTDB_RETURN_IF_ERROR(During(activity, action.take(run, family)));
  }
  return During("the last reopening", ReopenModelRun(run));
}

}  // namespace

absl::StatusOr<ModelCoverage> RunModelWorkload(const std::filesystem::path& directory,
                                               const ModelWorkload& workload) {
  ModelRun run = {.directory = directory, .workload = workload};
  const absl::Status status = TakeEveryStep(run);
  if (status.ok()) return run.coverage;
  return absl::InternalError(absl::StrCat("seed ", workload.seed, ", ", status.message()));
}

}  // namespace siftdb::test
