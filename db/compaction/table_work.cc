#include "db/compaction/table_work.h"

#include <algorithm>
#include <utility>

#include "db/compaction/filter_budget.h"
#include "db/compaction/retention.h"
#include "db/read/merge_cursor.h"
#include "table/build/table_copier.h"

namespace siftdb::internal {
namespace {

// What a merge reads, and what lies under that.
struct MergeInputs {
  Memtables memtables;
  std::span<const Run> runs;
  const Version& older;
};

absl::StatusOr<std::vector<TableRef>> Merge(const WorkOrder& order, const MergeInputs& inputs,
                                            int level, const FilterSpec& filter,
                                            uint64_t table_bytes) {
  const View& view = *order.view;
  const RangeDeletions range_deletions = view.RangeDeletionsWith(inputs.memtables);
  Retention retention(order.readers, inputs.older, range_deletions,
                      view.options().merge_operator.get());
  NewRun output(order.site,
                {.family = order.family,
                 .filter = filter,
                 .codec = CodecFor(view.options(), level),
                 .swept_sequence =
                     std::min(order.readers.front().sequence, view.LastSequence(inputs.memtables))},
                table_bytes);

  constexpr uint64_t kKeysBetweenChecks = 64;
  MergeCursor cursor(inputs.memtables, inputs.runs, {});
  uint64_t keys = 0;
  for (cursor.Seek(""); cursor.valid(); cursor.Advance()) {
    if (keys++ % kKeysBetweenChecks == 0) SIFTDB_RETURN_IF_ERROR(order.interruption());
    SIFTDB_RETURN_IF_ERROR(output.Add(cursor.key(), retention.Select(cursor)));
  }
  SIFTDB_RETURN_IF_ERROR(cursor.status());
  return output.Finish();
}

// The tables that will lie under a plan's output.
Levels OlderThan(const CompactionPlan& plan, const Version& version) {
  Levels older = version.levels();
  if (plan.output_level == 0) {
    older[0].erase(older[0].begin(), std::ranges::find(older[0], plan.runs.back().front()) + 1);
  } else {
    std::fill_n(older.begin(), plan.output_level + 1, std::vector<TableRef>());
  }
  return older;
}

absl::StatusOr<TableRef> WithNewFilters(const WorkOrder& order, const LiveTable& source,
                                        const FilterSpec& filter, Executor& executor) {
  NewTable table(order.site);
  SIFTDB_ASSIGN_OR_RETURN(auto file, table.Create());
  TableCopier copier(std::move(file), table.id());
  SIFTDB_RETURN_IF_ERROR(
      copier.CopyWithNewFilters(source.table(), filter, executor, order.interruption));
  copier.properties().family = order.family;  // a linked table does not say
  SIFTDB_RETURN_IF_ERROR(copier.Finish());
  return table.Open(copier.size_bytes());
}

}  // namespace

absl::StatusOr<std::vector<TableRef>> WriteMemtables(const WorkOrder& order, Memtables memtables) {
  const Version& version = *order.view->version;
  return Merge(order, {memtables, {}, version}, 0,
               FilterForFlush(order.view->options().filter, memtables, version), NewRun::kOneTable);
}

absl::StatusOr<std::vector<TableRef>> CarryOut(const WorkOrder& order, const CompactionPlan& plan,
                                               const TreeSizes& sizes, Executor& executor) {
  const Version& version = *order.view->version;
  const FamilyOptions& options = order.view->options();
  const int level = plan.output_level;
  std::vector<TableRef> tables = plan.tables();
  if (plan.action == CompactionAction::kDrop) return std::vector<TableRef>();
  if (plan.action == CompactionAction::kRefilter) {
    for (TableRef& table : tables) {
      SIFTDB_ASSIGN_OR_RETURN(
          table, WithNewFilters(order, *table,
                                FilterForRebuild(options.filter, table, level, version), executor));
    }
    return tables;
  }

  const Levels rest = VersionEdit{.removed = tables, .added = {}}.AppliedTo(version.levels());
  const FilterSpec filter = FilterForLevel(options.filter, TotalKeys(tables), level, rest);
  const auto has_codec = [&](const TableRef& table) {
    return table->properties().codec == CodecFor(options, level);
  };
  if (plan.action == CompactionAction::kMove && std::ranges::all_of(tables, has_codec)) {
    for (TableRef& table : tables) {
      if (SuitsLevel(table->properties(), filter,
                     FilterSpecFor(options.filter, level).bits_per_key))
        continue;
      SIFTDB_ASSIGN_OR_RETURN(table, WithNewFilters(order, *table, filter, executor));
    }
    return tables;
  }

  const Version older(OlderThan(plan, version));
  const auto merge = [&](std::span<const Run> runs) {
    return Merge(order, {{}, runs, older}, level, filter,
                 level == 0 ? NewRun::kOneTable : sizes.table_bytes);
  };
  if (plan.action == CompactionAction::kMerge)
    return merge(std::vector<Run>(plan.runs.begin(), plan.runs.end()));

  // One by one, as tables of the level may lie between them.
  std::vector<TableRef> recompressed;
  for (const TableRef& table : tables) {
    const Run alone(&table, 1);
    SIFTDB_ASSIGN_OR_RETURN(const std::vector<TableRef> pieces, merge({&alone, 1}));
    recompressed.insert(recompressed.end(), pieces.begin(), pieces.end());
  }
  return recompressed;
}

}  // namespace siftdb::internal
