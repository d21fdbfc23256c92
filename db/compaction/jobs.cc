#include "db/compaction/jobs.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "db/compaction/table_work.h"

namespace siftdb::internal {
namespace {

auto OrClosed(const Tree& tree, Interruption interruption) {
  return [&tree, interruption] { return tree.is_open() ? interruption() : tree.ClosedStatus(); };
}

}  // namespace

absl::Status Jobs::FlushOldestMemtable(Tree& tree, Interruption interruption) {
  const auto start = clock_.Now();
  const absl::StatusOr<TreeEdit> edit = WriteOldest(tree, 1, OrClosed(tree, interruption));
  if (!tree.is_open()) return absl::OkStatus();
  SIFTDB_RETURN_IF_ERROR(edit.status());
  SIFTDB_RETURN_IF_ERROR(installer_.Install({&*edit, 1}));
  Report(Event::Kind::kFlush, *edit, start);
  return absl::OkStatus();
}

absl::Status Jobs::FlushEverything(const Trees& trees) {
  const auto start = clock_.Now();
  std::vector<TreeEdit> edits;
  for (const std::shared_ptr<Tree>& tree : trees) {
    if (!tree->active_memtable().empty()) tree->SealActiveMemtable();
    const size_t sealed = tree->view()->sealed_count();
    if (sealed == 0) continue;
    SIFTDB_ASSIGN_OR_RETURN(TreeEdit edit,
                            WriteOldest(*tree, sealed, [] { return absl::OkStatus(); }));
    edits.push_back(std::move(edit));
  }
  SIFTDB_RETURN_IF_ERROR(installer_.Install(edits, Installer::Logs::kLeaveAlone));
  for (const TreeEdit& edit : edits) Report(Event::Kind::kFlush, edit, start);
  return absl::OkStatus();
}

absl::StatusOr<TreeEdit> Jobs::WriteOldest(Tree& tree, size_t memtables,
                                           Interruption interruption) {
  const std::shared_ptr<const View> view = tree.view();
  if (view == nullptr) return tree.ClosedStatus();
  TreeEdit edit{&tree, {}, memtables};
  SIFTDB_ASSIGN_OR_RETURN(
      edit.tables.added, WriteMemtables({tree.id(), view, timeline_.Readers(), site_, interruption},
                                        view->sealed().last(memtables)));
  return edit;
}

absl::Status Jobs::Compact(Tree& tree, const CompactionPlan& plan, Interruption interruption) {
  const auto start = clock_.Now();
  std::shared_ptr<const View> view = installer_.SettledView(tree);
  if (view == nullptr) return absl::OkStatus();
  // A long compaction must not keep them in memory.
  auto tables_only = std::make_shared<View>(*view);
  tables_only->memtables.clear();
  view = std::move(tables_only);

  absl::StatusOr<std::vector<TableRef>> added =
      CarryOut({tree.id(), view, timeline_.Readers(), site_, OrClosed(tree, interruption)}, plan,
               TreeSizes(tree.write_buffer_bytes()), executor_);
  if (!tree.is_open()) return absl::OkStatus();
  SIFTDB_RETURN_IF_ERROR(added.status());
  const TreeEdit edit{&tree, {plan.tables(), *std::move(added), plan.output_level}};
  SIFTDB_RETURN_IF_ERROR(installer_.Install({&edit, 1}));
  Report(Event::Kind::kCompaction, edit, start);
  return absl::OkStatus();
}

void Jobs::Report(Event::Kind kind, const TreeEdit& edit,
                  std::chrono::steady_clock::time_point start) {
  uint64_t written_bytes = 0;
  for (const TableRef& table : edit.tables.added) {
    if (std::ranges::count(edit.tables.removed, table) == 0) written_bytes += table->size_bytes();
  }
  const bool is_flush = kind == Event::Kind::kFlush;
  WorkCounters& counters = edit.tree->work_counters();
  counters.Add(is_flush ? WorkEvent::kFlush : WorkEvent::kCompaction);
  counters.Add(is_flush ? WorkEvent::kFlushByte : WorkEvent::kCompactionByte, written_bytes);
  events_({kind, edit.tree->name(), clock_.Now() - start, written_bytes});
}

}  // namespace siftdb::internal
