// The steps of the model workload. Each makes some calls, keeps the model in step with them, and
// returns an error if the database failed or gave a wrong answer.

#ifndef SIFTDB_TESTS_SUPPORT_MODEL_ACTIONS_H_
#define SIFTDB_TESTS_SUPPORT_MODEL_ACTIONS_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "tests/support/model_run.h"

namespace siftdb::test {

struct ModelAction {
  std::string_view name;
  uint64_t weight;  // against the sum of all
  absl::Status (*take)(ModelRun& run, ModelFamily& family);
};

std::vector<ModelAction> ModelWrites();
std::vector<ModelAction> ModelReads();
std::vector<ModelAction> ModelTransactions();
// Long stretches of dead keys, written into and read across.
std::vector<ModelAction> ModelGraveyards();
// Flushes, compactions, families and their settings.
std::vector<ModelAction> ModelUpkeep();
// Reopenings, checkpoints and read-only followers.
std::vector<ModelAction> ModelOpenings();

// Creates the database, with a family for each merge operator.
absl::Status StartModelRun(ModelRun& run);
// Checks everything, before and after.
absl::Status ReopenModelRun(ModelRun& run);
absl::Status AddModelFamily(ModelRun& run, const std::string& name, ModelOperator merge_operator);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_MODEL_ACTIONS_H_
