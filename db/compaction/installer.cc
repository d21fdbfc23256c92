#include "db/compaction/installer.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "db/compaction/garbage.h"
#include "util/base/status.h"

namespace siftdb::internal {

struct Installer::Outcome {
  const TreeEdit* edit;
  std::shared_ptr<const Version> before;
  std::shared_ptr<const Version> after;
  Sequence flushed_sequence;
};

namespace {

std::set<TableRef> FilesOf(const Version& version) {
  const std::vector<TableRef> tables = version.tables();
  std::set<TableRef> files(tables.begin(), tables.end());
  if (const TableRef& file = version.range_deletion_table().file) files.insert(file);
  return files;
}

void Unlist(const std::set<TableRef>& before, const std::set<TableRef>& after) {
  for (const TableRef& file : before) {
    if (!after.contains(file)) file->SetListed(false);
  }
}

}  // namespace

absl::Status Installer::Install(std::span<const TreeEdit> edits, Logs logs) {
  const MutexLock lock(mutex_);
  std::vector<Outcome> outcomes;
  Sequence flushed{};
  for (const TreeEdit& edit : edits) {
    const std::shared_ptr<const View> view = edit.tree->view();
    if (view == nullptr) continue;
    SIFTDB_ASSIGN_OR_RETURN(Outcome outcome, Prepare(edit, *view));
    if (edit.flushed_memtables > 0) flushed = std::max(flushed, outcome.flushed_sequence);
    outcomes.push_back(std::move(outcome));
  }
  if (outcomes.empty()) return absl::OkStatus();

  const Sequence needless_through = NeedlessThrough(outcomes, nullptr);
  std::vector<ListedLog> sealed;
  if (logs == Logs::kSyncIfNeeded && flushed != Sequence{}) {
    SIFTDB_ASSIGN_OR_RETURN(sealed, logs_.SealOlder(needless_through, flushed));
  }
  // From here on a manifest that lists them may survive, even if storing it fails.
  for (const Outcome& outcome : outcomes) {
    for (const TableRef& file : FilesOf(*outcome.after)) file->SetListed(true);
  }
  SIFTDB_RETURN_IF_ERROR(Store(needless_through, [&](ManifestState& state) {
    for (const Outcome& outcome : outcomes) {
      FamilyState& family = state.family(outcome.edit->tree->id());
      family.tables = outcome.after->Listing();
      family.flushed_sequence = outcome.flushed_sequence;
      state.ingested_sequence = outcome.edit->ingested_sequence.value_or(state.ingested_sequence);
    }
    for (ListedLog& log : state.logs) {
      if (const auto found = std::ranges::find(sealed, log.number, &ListedLog::number);
          found != sealed.end())
        log = *found;
    }
  }));

  for (const Outcome& outcome : outcomes) {
    outcome.edit->tree->Update([&](View& view) {
      view.version = outcome.after;
      view.flushed_sequence = outcome.flushed_sequence;
      view.memtables.resize(view.memtables.size() - outcome.edit->flushed_memtables);
    });
    if (const std::optional<Sequence>& last = outcome.edit->ingested_sequence)
      timeline_.MakeVisible(*last);
    Unlist(FilesOf(*outcome.before), FilesOf(*outcome.after));
  }
  return absl::OkStatus();
}

absl::StatusOr<Installer::Outcome> Installer::Prepare(const TreeEdit& edit,
                                                      const View& view) const {
  const Memtables flushed = view.sealed().last(edit.flushed_memtables);
  Levels levels = edit.tables.AppliedTo(view.version->levels());

  RangeDeletionTable table = view.version->range_deletion_table();
  const RangeDeletions known = view.RangeDeletionsWith(flushed);
  std::vector<RangeDeletion> needed = known.List();
  std::erase_if(needed, [runs = RunsOf(levels)](const RangeDeletion& deletion) {
    return !MayHideAnything(deletion, runs);
  });
  if (needed.size() != known.count() || needed.size() != table.deletions.count()) {
    SIFTDB_ASSIGN_OR_RETURN(table,
                            RangeDeletionTable::Write(std::move(needed), edit.tree->id(), site_));
  }
  return Outcome{&edit, view.version,
                 std::make_shared<Version>(std::move(levels), std::move(table)),
                 edit.ingested_sequence.value_or(view.LastSequence(flushed))};
}

// No write up to the result will be in a memtable any more.
Sequence Installer::NeedlessThrough(std::span<const Outcome> outcomes, const Tree* dropped) const {
  Sequence through = timeline_.visible();  // first, as later writes may be missed below
  for (const std::shared_ptr<Tree>& tree : forest_.trees()) {
    const std::shared_ptr<const View> view = tree->view();
    if (view == nullptr || tree.get() == dropped) continue;
    size_t staying = view->memtables.size();
    for (const Outcome& outcome : outcomes)
      staying -= outcome.edit->tree == tree.get() ? outcome.edit->flushed_memtables : 0;
    const Sequence first = view->memtables[staying - 1]->first_sequence();
    if (first != Sequence{}) through = std::min(through, Sequence{Raw(first) - 1});
  }
  return through;
}

absl::Status Installer::Store(Sequence needless_through,
                              absl::FunctionRef<void(ManifestState&)> change) {
  const std::vector<FileNumber> needless = logs_.CoveredBy(needless_through);
  SIFTDB_RETURN_IF_ERROR(site_.manifest.Update([&](ManifestState& state) {
    change(state);
    std::erase_if(state.logs, [&](const ListedLog& log) {
      return std::ranges::count(needless, log.number) > 0;
    });
  }));
  logs_.Retire(needless);
  return absl::OkStatus();
}

std::shared_ptr<const View> Installer::SettledView(const Tree& tree) const {
  const MutexLock lock(mutex_);
  return tree.view();
}

std::optional<FrozenForest> Installer::Freeze() const {
  const MutexLock lock(mutex_);
  // The moment can come first, since no compaction lands meanwhile, and so misses no memtable.
  FrozenForest frozen{timeline_.Present(), forest_.trees(), {}};
  for (const std::shared_ptr<Tree>& tree : frozen.trees) {
    const auto& view = frozen.views[tree->id()] = tree->view();
    if (view == nullptr) return std::nullopt;
  }
  return frozen;
}

absl::StatusOr<std::shared_ptr<Tree>> Installer::CreateFamily(std::string_view name,
                                                              const FamilyOptions& options) {
  SIFTDB_ASSIGN_OR_RETURN(const FamilySettings settings, FamilySettings().ReplacedBy(options));
  const MutexLock lock(mutex_);
  if (forest_.Find(name) != nullptr) {
    return absl::AlreadyExistsError(
        absl::StrCat("there is already a family \"", absl::CHexEscape(ToAbsl(name)), "\""));
  }
  FamilyId id{};
  SIFTDB_RETURN_IF_ERROR(gate_.ShutOnError(site_.manifest.Update([&](ManifestState& state) {
    id = std::exchange(state.next_family_id, FamilyId{Raw(state.next_family_id) + 1});
    state.families.push_back({id, std::string(name), settings});
  })));
  MemoryLedger& ledger = site_.store.ledger();
  auto tree = std::make_shared<Tree>(
      TreeContents{id,
                   std::string(name),
                   settings,
                   {},
                   std::make_shared<Version>(Levels{}),
                   std::make_shared<Memtable>(WriteBufferBytes(options, ledger))},
      ledger);
  forest_.Add(tree);
  return tree;
}

absl::Status Installer::ChangeSettings(
    Tree& tree, absl::FunctionRef<absl::StatusOr<FamilySettings>(const FamilySettings&)> change) {
  const MutexLock lock(mutex_);
  const std::shared_ptr<const View> view = tree.view();
  if (view == nullptr) return tree.ClosedStatus();
  SIFTDB_ASSIGN_OR_RETURN(const FamilySettings settings, change(*view->settings));

  SIFTDB_RETURN_IF_ERROR(gate_.ShutOnError(site_.manifest.Update(
      [&](ManifestState& state) { state.family(tree.id()).settings = settings; })));
  tree.Update([&](View& next) { next.settings = std::make_shared<FamilySettings>(settings); });
  return absl::OkStatus();
}

absl::Status Installer::DropFamily(Tree& tree) {
  const MutexLock lock(mutex_);
  if (!tree.is_open()) return tree.ClosedStatus();
  const Sequence needless_through = NeedlessThrough({}, &tree);
  SIFTDB_RETURN_IF_ERROR(gate_.ShutOnError(Store(needless_through, [&](ManifestState& state) {
    std::erase_if(state.families,
                  [&](const FamilyState& family) { return family.id == tree.id(); });
  })));
  Unlist(FilesOf(*tree.view()->version), {});
  tree.Close(Tree::End::kDropped);
  forest_.Remove(tree);
  return absl::OkStatus();
}

void Installer::Amend(absl::FunctionRef<void()> work) noexcept {
  const MutexLock lock(mutex_);
  work();
}

}  // namespace siftdb::internal
