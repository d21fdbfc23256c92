#include "db/maintenance.h"

#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

absl::Status StoreSettings(
    Engine& engine, Tree& tree,
    absl::FunctionRef<absl::StatusOr<FamilySettings>(const FamilySettings&)> change) {
  return engine.scheduler().RunErrand(
      [&] { return engine.installer().ChangeSettings(tree, change); });
}

}  // namespace

absl::StatusOr<std::shared_ptr<Tree>> CreateFamily(Engine& engine, std::string_view name,
                                                   const FamilyOptions& options) {
  if (name.empty() || name.size() > kMaxFamilyNameBytes) {
    return absl::InvalidArgumentError(absl::StrCat("a family's name has 1 to ", kMaxFamilyNameBytes,
                                                   " bytes, not ", name.size()));
  }
  std::shared_ptr<Tree> tree;
  SIFTDB_RETURN_IF_ERROR(engine.scheduler().RunErrand([&] {
    SIFTDB_ASSIGN_OR_RETURN(tree, engine.installer().CreateFamily(name, options));
    return absl::OkStatus();
  }));
  return tree;
}

absl::StatusOr<std::shared_ptr<Tree>> FindFamily(Engine& engine, std::string_view name) {
  std::shared_ptr<Tree> tree = engine.forest().Find(name);
  if (tree == nullptr) {
    return absl::FailedPreconditionError(
        absl::StrCat("there is no family \"",
                     absl::CHexEscape(ToAbsl(name.substr(0, kMaxFamilyNameBytes))), "\""));
  }
  if (!tree->is_open()) return tree->ClosedStatus();
  return tree;
}

absl::Status ReplaceOptions(Engine& engine, Tree& tree, const FamilyOptions& options) {
  SIFTDB_RETURN_IF_ERROR(CheckFamilyOptions(options));
  // Handing in the merge operator stores nothing, and reads need it even while writes are refused.
  absl::Status outcome;
  bool is_stored = true;
  engine.installer().Amend([&] {
    tree.Update([&](View& view) {
      const FamilySettings& present = *view.settings;
      const absl::StatusOr<FamilySettings> wanted =
          engine.read_only() ? present.WithOperator(options.merge_operator)
                             : present.ReplacedBy(options);
      outcome = wanted.status();
      is_stored = !wanted.ok() || engine.read_only() || *wanted == present;
      if (wanted.ok() && is_stored) view.settings = std::make_shared<FamilySettings>(*wanted);
    });
  });
  tree.ReleaseOldViews();
  if (is_stored) return outcome;
  return StoreSettings(engine, tree,
                       [&](const FamilySettings& stored) { return stored.ReplacedBy(options); });
}

absl::Status DropFamily(Engine& engine, std::string_view name) {
  SIFTDB_ASSIGN_OR_RETURN(const std::shared_ptr<Tree> tree, FindFamily(engine, name));
  if (tree->id() == FamilyId::kDefault)
    return absl::InvalidArgumentError("the default family cannot be dropped");
  // Changes logs, or one that only dropped families were written to would grow for ever.
  SIFTDB_RETURN_IF_ERROR(engine.pipeline().SealMemtables({tree}));
  return engine.scheduler().RunErrand([&] {
    absl::Status outcome =
        engine.pipeline().RunSynced([&] { return engine.installer().DropFamily(*tree); });
    engine.scheduler().StartDueJobs();  // wakes whoever waits for the family
    return outcome;
  });
}

absl::Status Flush(Engine& engine, const Trees& trees) {
  SIFTDB_RETURN_IF_ERROR(engine.pipeline().SealMemtables(trees));
  for (const std::shared_ptr<Tree>& tree : trees)
    SIFTDB_RETURN_IF_ERROR(engine.scheduler().WaitUntilFlushed(*tree));
  return absl::OkStatus();
}

absl::Status Compact(Engine& engine, const std::shared_ptr<Tree>& tree, const KeySpan& keys) {
  SIFTDB_RETURN_IF_ERROR(Flush(engine, {tree}));
  return engine.scheduler()
      .CompactInCaller(*tree,
                       [&](const Version& version) { return PlanRangeCompaction(version, keys); })
      .status();
}

absl::Status RebuildFilters(Engine& engine, const std::shared_ptr<Tree>& tree,
                            const FilterOptions& filter) {
  SIFTDB_RETURN_IF_ERROR(StoreSettings(engine, *tree, [&](const FamilySettings& stored) {
    FamilyOptions options = stored.options;
    options.filter = filter;
    return stored.ReplacedBy(options);
  }));
  // Once the jobs that began under the old options have ended, every new file has the new ones.
  Scheduler& scheduler = engine.scheduler();
  SIFTDB_RETURN_IF_ERROR(scheduler.WaitUntilFlushed(*tree));
  std::optional<FileNumber> first_new;
  const auto pick = [&](const Version& version) {
    if (!first_new.has_value()) first_new = engine.site().manifest.next_file_number();
    return PlanRefilter(version, *first_new);
  };
  for (bool more = true; more;) {
    SIFTDB_ASSIGN_OR_RETURN(more, scheduler.CompactInCaller(*tree, pick));
  }
  return absl::OkStatus();
}

}  // namespace siftdb::internal
