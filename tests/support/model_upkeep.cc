#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/support/model_actions.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

absl::Status FlushSomeFamilies(ModelRun& run, ModelFamily& family) {
  return run.random.OneIn(2) ? run.db->Flush() : family.handle().Flush();
}

absl::Status SyncTheLog(ModelRun& run, ModelFamily& /*family*/) { return run.db->SyncLog(); }

absl::Status LetCompactionsEnd(ModelRun& run, ModelFamily& /*family*/) {
  return run.db->WaitForCompactions();
}

absl::Status CountLevels(ModelRun& run, ModelFamily& family) {
  const int64_t levels = std::ranges::count_if(
      family.handle().GetStats().levels, [](const LevelStats& level) { return level.tables > 0; });
  run.coverage.most_levels = std::max(run.coverage.most_levels, levels);
  return absl::OkStatus();
}

absl::Status CompactSomeKeys(ModelRun& run, ModelFamily& family) {
  const std::string one = family.AnyKey(run.random);
  const std::string other = family.AnyKey(run.random);
  std::optional<std::string_view> lower = std::min(one, other);
  std::optional<std::string_view> upper = std::max(one, other);
  if (run.random.OneIn(4)) (run.random.OneIn(2) ? lower : upper).reset();
  return family.handle().Compact(lower, upper);
}

absl::Status CompactEveryFamily(ModelRun& run, ModelFamily& /*family*/) {
  SIFTDB_RETURN_IF_ERROR(run.db->Compact());
  for (ModelFamily& family : run.families) {
    if (family.handle().GetStats().sorted_runs > 1) return absl::InternalError("several runs left");
  }
  return absl::OkStatus();
}

// What is cut short leaves tables that have lost their fronts.
absl::Status CancelACompaction(ModelRun& run, ModelFamily& family) {
  uint64_t steps = run.random.Below(4);
  absl::Status status =
      family.handle().Compact({}, {}, [&](const Progress&) { return steps-- > 0; });
  return absl::IsCancelled(status) ? absl::OkStatus() : status;
}

absl::Status CompactWhileTheClockIsWrong(ModelRun& run, ModelFamily& family) {
  const std::chrono::hours error(1 + run.random.Below(10'000));
  run.clock.Jump(error);
  absl::Status status =
      run.random.OneIn(2) ? run.db->WaitForCompactions() : CompactSomeKeys(run, family);
  run.clock.Jump(-error);
  return status;
}

absl::Status RebuildAnyFilters(ModelRun& run, ModelFamily& family) {
  family.options.filter = AnyFilterOptions(run.random);
  return family.handle().RebuildFilters(family.options.filter);
}

// The old handle stays in use. The default family keeps the sizes that the workload was given.
absl::Status ReplaceOptions(ModelRun& run, ModelFamily& family) {
  if (family.name == kDefaultFamily) return absl::OkStatus();
  family.options = AnyFamilyOptions(family.contents.merge_operator(), run.random);
  return run.db->OpenFamily(family.name, family.options).status();
}

absl::Status DropModelFamily(ModelRun& run, std::list<ModelFamily>::iterator family) {
  SIFTDB_RETURN_IF_ERROR(run.db->DropFamily(family->name));
  if (!absl::IsFailedPrecondition(family->handle().Put("key", "1"))) {
    return absl::InternalError("a dropped family did not refuse a write");
  }
  for (ModelSnapshot& snapshot : run.snapshots) snapshot.models.erase(family->name);
  run.families.erase(family);
  return absl::OkStatus();
}

// There are few names, so a new family often has a dropped one's.
absl::Status CreateOrDropFamily(ModelRun& run, ModelFamily& /*family*/) {
  const std::string name = absl::StrCat("family ", run.random.Below(5));
  const auto family = std::ranges::find(run.families, name, &ModelFamily::name);
  if (family != run.families.end()) {
    SIFTDB_RETURN_IF_ERROR(DropModelFamily(run, family));
    if (run.random.OneIn(2)) return absl::OkStatus();
  }
  return AddModelFamily(run, name, static_cast<ModelOperator>(run.random.Below(4)));
}

}  // namespace

absl::Status AddModelFamily(ModelRun& run, const std::string& name, ModelOperator merge_operator) {
  const FamilyOptions options = AnyFamilyOptions(merge_operator, run.random);
  SIFTDB_ASSIGN_OR_RETURN(const Family handle, run.db->CreateFamily(name, options));
  run.families.push_back({name, options, ModelContents(merge_operator), handle});
  return absl::OkStatus();
}

std::vector<ModelAction> ModelUpkeep() {
  return {{"Flush", 20, FlushSomeFamilies},
          {"SyncLog", 5, SyncTheLog},
          {"WaitForCompactions", 40, LetCompactionsEnd},
          {"GetStats", 200, CountLevels},
          {"compacting a range", 8, CompactSomeKeys},
          {"Compact", 1, CompactEveryFamily},
          {"a cancelled Compact", 4, CancelACompaction},
          {"a wrong clock", 3, CompactWhileTheClockIsWrong},
          {"RebuildFilters", 8, RebuildAnyFilters},
          {"replacing options", 10, ReplaceOptions},
          {"creating or dropping a family", 6, CreateOrDropFamily}};
}

}  // namespace siftdb::test
