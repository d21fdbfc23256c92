#include "db/catalog/catalog.h"

#include <algorithm>
#include <cassert>
#include <deque>
#include <iterator>
#include <set>
#include <utility>
#include <variant>

#include "db/files/live_table.h"
#include "db/format/file_names.h"
#include "db/format/key_errors.h"
#include "db/format/settings.h"
#include "db/version/range_tombstone_table.h"
#include "db/version/run.h"
#include "memtable/memtable.h"
#include "siftdb/options.h"
#include "util/base/coding.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

ManifestEdit EventAt(Sequence last, bool is_logged) {
  return {.counters = {.last_sequence = last,
                       .last_event_sequence = last,
                       .last_logged_event = is_logged ? last : Sequence{}}};
}

// Lists the added tables as well: from now on a manifest that has them may survive a crash, even if
// storing it fails.
FamilyEdit Describe(const VersionEdit& tables, const Version& before, const Version& after) {
  FamilyEdit edit;
  const auto add = [&](const LiveTable& table, RunId run) {
    table.handle()->SetListed(true);
    edit.added_tables.push_back(table.Metadata(run.level, run.epoch));
  };
  for (const auto& [run, change] : tables.runs) {
    for (const LiveTable* table : change.removed) edit.removed_tables.push_back(table->number());
    for (const TableRef& table : change.added) add(*table, run);
  }
  for (const TableRef& file : before.tombstone_tables().Without(after.tombstone_tables()))
    edit.removed_tables.push_back(file->number());
  for (const TableRef& file : after.tombstone_tables().Without(before.tombstone_tables()))
    add(*file, {kRangeTombstoneLevel});
  for (const auto& file : after.value_files().Without(before.value_files())) {
    file->SetListed(true);
    edit.added_value_files.push_back(file->Metadata());
  }
  for (const auto& file : before.value_files().Without(after.value_files()))
    edit.removed_value_files.push_back(file->number());
  return edit;
}

void UnlistRemoved(const VersionEdit& tables, const Version& before, const Version& after) {
  std::set<FileNumber> staying;
  for (const auto& [run, change] : tables.runs) {
    for (const TableRef& table : change.added) staying.insert(table->number());
  }
  for (const auto& [run, change] : tables.runs) {
    for (const LiveTable* table : change.removed) {
      if (!staying.contains(table->number())) table->handle()->SetListed(false);
    }
  }
  for (const TableRef& file : before.tombstone_tables().Without(after.tombstone_tables()))
    file->handle()->SetListed(false);
  for (const auto& file : before.value_files().Without(after.value_files())) file->SetListed(false);
}

// Recovery passes over what the logs have of these memtables, so it needs no more of their files.
void UnlistValueFilesOf(Memtables gone, const ReadState& before, const Version& after) {
  for (const UnflushedValueFile& each : before.unflushed_value_files) {
    if (each.IsOf(gone) && after.value_files().Find(each.file->origin()) == nullptr)
      each.file->SetListed(false);
  }
}

}  // namespace

Catalog::FamilyChange Catalog::ChangeFor(const FlushEdit& edit,
                                         std::shared_ptr<const ReadState> before) {
  FamilyChange change{edit.family,           std::move(before),   {},
                      edit.flushed_sequence, edit.memtable_count, edit.range_tombstones};
  change.tables.runs[change.before->version->NewestRunId(edit.flushed_sequence)].added =
      edit.tables;
  change.tables.values.new_files = edit.value_files;
  return change;
}

// Another edit may have retired a log while it was being finished.
void Catalog::DropRetired(std::vector<WalMetadata>& finished) const {
  if (finished.empty()) return;
  const std::vector<FileNumber> listed = manifest_.ListedWals();
  std::erase_if(finished, [&](const WalMetadata& wal) {
    return !std::ranges::binary_search(listed, wal.number);
  });
}

absl::Status Catalog::Apply(const FlushEdit& edit) {
  std::shared_ptr<const ReadState> state = edit.family->state();
  if (state == nullptr) return absl::OkStatus();
  // A batch may have writes in other families too, which only the logs hold. Those logs are synced
  // first, or a power loss could leave the flushed half alone. That is slow, so it needs no lock.
  ManifestEdit stored;
  const Sequence needless_through =
      wals_.keeps_history() ? Sequence{}
                            : FlushedThrough(state->immutable().last(edit.memtable_count));
  SIFTDB_ASSIGN_OR_RETURN(stored.wals, wals_.FinishOlder(needless_through, edit.flushed_sequence));

  const MutexLock lock(mutex_);
  if (!edit.family->is_open()) return absl::OkStatus();
  DropRetired(stored.wals);
  FamilyChange change = ChangeFor(edit, edit.family->state());
  return Install({&change, 1}, std::move(stored));
}

absl::Status Catalog::Apply(const CompactionEdit& edit) {
  const MutexLock lock(mutex_);
  if (!edit.family->is_open()) return absl::OkStatus();
  FamilyChange change{edit.family, edit.family->state(), edit.tables};
  return Install({&change, 1}, {});
}

absl::Status Catalog::Apply(const SettingsEdit& edit) {
  const MutexLock lock(mutex_);
  std::shared_ptr<const ReadState> state = edit.family->state();
  if (state == nullptr) return edit.family->ClosedStatus();
  const FamilyOptions only_operator{.merge_operator = edit.wanted.merge_operator};
  SIFTDB_ASSIGN_OR_RETURN(const FamilySettings settings,
                          state->settings->With(edit.operator_only ? only_operator : edit.wanted,
                                                edit.merge_operator_name));
  // Handing in the merge operator stores nothing, and reads need it even while writes are refused.
  if (!edit.operator_only && settings != *state->settings) {
    SIFTDB_RETURN_IF_ERROR(error_.status());
    SIFTDB_RETURN_IF_ERROR(
        error_.Record(Store({.families = {{.id = edit.family->id(), .settings = settings}}})));
  }
  state
      .reset();  // or it might be the last to hold the old operator, whose destructor is the user's
  edit.family->InstallSettings(settings);
  return absl::OkStatus();
}

void Catalog::Apply(const FilterEdit& edit) {
  const MutexLock lock(mutex_);
  if (const std::shared_ptr<const ReadState> state = edit.family->state())
    edit.family->InstallVersion(state->version->WithPresentFilters(), state->flushed_sequence, 0,
                                {});
}

absl::Status Catalog::Apply(SpareWalEdit edit) {
  // Flushes finish logs, but logs also change where nothing is flushed.
  ManifestEdit stored;
  if (const std::optional<Sequence> through = wals_.EndOfTooManyUnfinished()) {
    SIFTDB_ASSIGN_OR_RETURN(stored.wals, wals_.FinishOlder(Sequence{}, *through));
  }
  const MutexLock lock(mutex_);
  DropRetired(stored.wals);
  stored.wals.push_back(edit.wal->Metadata());
  SIFTDB_RETURN_IF_ERROR(Store(std::move(stored)));
  wals_.SetSpare(std::move(edit.wal));
  return absl::OkStatus();
}

absl::Status Catalog::Apply(SettleEdit /*edit*/) {
  const MutexLock lock(mutex_);
  const bool frees_files = manifest_.ShedEdits() || manifest_.is_in_doubt() ||
                           manifest_.HasStaleHistory(expiry_clock_.Now());
  return frees_files ? Store({}) : absl::OkStatus();
}

absl::Status Catalog::Apply(const EarlyTombstonesEdit& edit) {
  const MutexLock lock(mutex_);
  return ApplyOrdered(RangeTombstoneEdit{{&edit.family, 1}}, edit.newest + 1, /*is_logged=*/false);
}

absl::Status Catalog::Apply(ExpireHistoryEdit /*edit*/) {
  if (!wals_.keeps_history() || !manifest_.HasStaleHistory(expiry_clock_.Now()))
    return absl::OkStatus();
  const MutexLock lock(mutex_);
  SIFTDB_RETURN_IF_ERROR(error_.status());
  return error_.Record(Store({}));
}

absl::Status Catalog::Apply(RestartEdit edit) {
  const MutexLock lock(mutex_);
  std::vector<FamilyChange> changes;
  for (const FlushEdit& flush : edit.flushes)
    changes.push_back(ChangeFor(flush, flush.family->state()));
  SIFTDB_RETURN_IF_ERROR(
      Install(changes, {.wals = {edit.live_wal->Metadata(), edit.spare_wal->Metadata()},
                        .removed_wals = manifest_.ListedWals()}));
  wals_.Restart(std::move(edit.live_wal), std::move(edit.spare_wal));
  for (const std::shared_ptr<ColumnFamily>& family : families_.all())
    family->ForgetUnflushedValueFiles();
  return absl::OkStatus();
}

void Catalog::Apply(const RecoveryEdit& edit) noexcept {
  // They outlive the lock, as one may be the last to hold its merge operator.
  const ColumnFamilies known = families_.all();
  ColumnFamilies dropped;
  for (const std::shared_ptr<ColumnFamily>& family : known) {
    // If a creation fails after a reader has seen it, the writer gives that id to another family.
    const auto found =
        std::ranges::lower_bound(edit.families, family->id(), {}, &FamilyContents::id);
    if (found == edit.families.end() || found->id != family->id() || found->name != family->name())
      dropped.push_back(family);
  }
  const MutexLock lock(mutex_);
  Adopt(edit.families, dropped, edit.last_sequence);
}

void Catalog::Apply(const FollowEdit& edit) noexcept {
  const MutexLock lock(mutex_);
  Adopt(edit.changed, edit.dropped, edit.last_sequence);
}

// A read state shows an earlier moment, whole, to a read point that is too late for it. To one that
// is too early it may show nonsense, as compactions have dropped what that would see.
void Catalog::Adopt(std::span<const FamilyContents> changed, const ColumnFamilies& dropped,
                    Sequence last) {
  sequencer_.Publish(std::max(last, sequencer_.visible()));
  for (const std::shared_ptr<ColumnFamily>& family : dropped) {
    family->Close(ColumnFamily::End::kDropped);
    families_.Remove(*family);
  }
  for (const FamilyContents& contents : changed) {
    if (const std::shared_ptr<ColumnFamily> family = families_.Find(contents.id)) {
      family->Replace(contents);
    } else {
      families_.Add(std::make_shared<ColumnFamily>(contents, tables_.ledger()));
    }
  }
  sequencer_.Publish(last);
}

absl::Status Catalog::Apply(CloseEdit /*edit*/) {
  // The states own the writers of the value files that have yet to be finished.
  std::vector<std::shared_ptr<const ReadState>> states;
  const MutexLock lock(mutex_);
  for (const std::shared_ptr<ColumnFamily>& family : families_.all()) {
    states.push_back(family->state());
    family->Close(ColumnFamily::End::kClosed);
  }
  SIFTDB_ASSIGN_OR_RETURN(std::vector<WalMetadata> wals, wals_.FinishAll());
  if (wals.empty()) return absl::OkStatus();  // it was never written to
  return Store({.wals = std::move(wals)}, {}, Manifest::Turn::kLast);
}

absl::StatusOr<std::optional<WalEvent>> Catalog::Prepare(const OrderedEdit& edit) {
  if (const auto* create = std::get_if<CreateFamilyEdit>(&edit)) {
    if (families_.Find(create->name) != nullptr)
      return absl::AlreadyExistsError("there is already a family " + Quoted(create->name));
    return WalEvent{WalEvent::Kind::kCreateFamily, manifest_.next_family_id(), 1, create->name};
  }
  if (const auto* deletion = std::get_if<RangeTombstoneEdit>(&edit)) {
    for (const ColumnFamily* family : deletion->families) {
      if (!family->is_open()) return family->ClosedStatus();
    }
    return std::nullopt;
  }
  const auto* const ingest = std::get_if<IngestEdit>(&edit);
  const ColumnFamily& family =
      ingest != nullptr ? *ingest->family : *std::get<DropFamilyEdit>(edit).family;
  if (ingest != nullptr ? !family.is_open() : !family.exists()) return family.ClosedStatus();
  if (ingest != nullptr)
    return WalEvent{WalEvent::Kind::kIngest, family.id(), ingest->tables.size(), family.name()};
  return WalEvent{WalEvent::Kind::kDropFamily, family.id(), 1, family.name()};
}

absl::Status Catalog::Apply(const OrderedEdit& edit, Sequence first, bool is_logged) {
  return std::visit(
      [&](const auto& each)
          ABSL_NO_THREAD_SAFETY_ANALYSIS { return ApplyOrdered(each, first, is_logged); },
      edit);
}

absl::Status Catalog::ApplyOrdered(const IngestEdit& edit, Sequence first, bool is_logged) {
  FamilyChange change{edit.family, edit.family->state()};
  assert(change.before->memtables.size() == 1 && change.before->memtables.front()->empty());
  assert(edit.ranges.size() >= edit.tables.size());
  change.ingested = edit.ranges;
  change.tables.values.new_files = edit.value_files;
  RunId run = change.before->version->NewestRunId(first);
  for (size_t i = 0; i < edit.tables.size(); ++i) {
    const TableRef& table = edit.tables[i];
    table->handle()->SetGlobals(change.flushed_sequence = first + i, edit.deadline);
    // Tables share a run as long as they do not overlap.
    const auto overlaps = [&](const TableRef& other) {
      return other->range().Overlaps(table->range());
    };
    if (std::ranges::any_of(change.tables.runs[run].added, overlaps))
      run.epoch = Epoch{Raw(run.epoch) + 1};
    change.tables.runs[run].added.push_back(table);
  }
  return Install({&change, 1}, EventAt(change.flushed_sequence, is_logged));
}

absl::Status Catalog::ApplyOrdered(const CreateFamilyEdit& edit, Sequence first, bool is_logged) {
  const FamilyId id = manifest_.next_family_id();
  ManifestEdit stored = EventAt(first, is_logged);
  stored.counters.next_family_id = FamilyId{Raw(id) + 1};
  stored.families = {{id, edit.name, edit.settings}};
  SIFTDB_RETURN_IF_ERROR(Store(std::move(stored)));
  *edit.created = std::make_shared<ColumnFamily>(
      FamilyContents::Empty({id, edit.name, edit.settings}, tables_.ledger()), tables_.ledger());
  families_.Add(*edit.created);
  return absl::OkStatus();
}

absl::Status Catalog::ApplyOrdered(const DropFamilyEdit& edit, Sequence first, bool is_logged) {
  std::shared_ptr<const ReadState> state = edit.family->state();
  ManifestEdit stored = EventAt(first, is_logged);
  stored.families = {{.id = edit.family->id(), .dropped = true}};
  stored.dropped_families = {{first, edit.family->id(), edit.family->name()}};
  SIFTDB_RETURN_IF_ERROR(
      Store(std::move(stored), state != nullptr ? state->memtables : Memtables()));
  VersionEdit all;
  if (state != nullptr) {
    for (const auto& run : state->version->runs())
      all.runs[run->id()].removed.assign(run->tables().begin(), run->tables().end());
    const Version nothing;
    UnlistRemoved(all, *state->version, nothing);
    UnlistValueFilesOf(state->memtables, *state, nothing);
  }
  state.reset();  // or it might be the last, and remove every file under the commit lock
  edit.family->Close(ColumnFamily::End::kDropped);
  families_.Remove(*edit.family);
  return absl::OkStatus();
}

absl::Status Catalog::ApplyOrdered(const RangeTombstoneEdit& edit, Sequence first, bool is_logged) {
  std::vector<FamilyChange> changes;
  std::deque<RangeTombstones> owners;
  for (ColumnFamily* family : edit.families) {
    FamilyChange& change = changes.emplace_back(FamilyChange{family, family->state()});
    // The memtables' go along, as a compaction takes all up to the newest stored for applied.
    change.new_tombstones = owners.emplace_back(RangeTombstonesOf(change.before->memtables)).List();
  }
  for (size_t i = 0; i < edit.range_deletions.size(); ++i) {
    const Change& range = edit.range_deletions[i];
    const auto family =
        std::ranges::lower_bound(edit.families, range.family, {}, &ColumnFamily::id);
    changes[family - edit.families.begin()].new_tombstones.push_back(
        {range.key, range.value, first + i});
  }
  return Install(changes,
                 EventAt(Sequence{Raw(first) + edit.range_deletions.size() - 1}, is_logged));
}

std::optional<CatalogSnapshot> Catalog::Freeze() const {
  const MutexLock lock(mutex_);
  // No compaction lands while the lock is held, so the states have all that this point can see.
  CatalogSnapshot frozen{sequencer_.Present(), {}};
  for (const std::shared_ptr<ColumnFamily>& family : families_.all()) {
    if (!family->exists()) return std::nullopt;
    if (family->is_unreadable()) {
      frozen.damage.Update(family->ClosedStatus());
    } else {
      frozen.states[family->id()] = family->state();
    }
  }
  return frozen;
}

absl::Status Catalog::Install(std::span<FamilyChange> changes, ManifestEdit edit) {
  for (FamilyChange& change : changes) SIFTDB_RETURN_IF_ERROR(BuildVersion(change));
  std::vector<std::shared_ptr<const Memtable>> leaving;
  for (const FamilyChange& change : changes) {
    FamilyEdit& family =
        edit.families.emplace_back(Describe(change.tables, *change.before->version, *change.after));
    family.id = change.family->id();
    family.flushed_sequence = change.flushed_sequence;
    const Memtables flushed = change.before->immutable().last(change.flushed_memtables);
    leaving.insert(leaving.end(), flushed.begin(), flushed.end());
  }
  SIFTDB_RETURN_IF_ERROR(Store(std::move(edit), leaving));
  for (const FamilyChange& change : changes) {
    change.family->InstallVersion(change.after, change.flushed_sequence, change.flushed_memtables,
                                  change.ingested);
    UnlistRemoved(change.tables, *change.before->version, *change.after);
    UnlistValueFilesOf(change.before->immutable().last(change.flushed_memtables), *change.before,
                       *change.after);
  }
  return absl::OkStatus();
}

absl::Status Catalog::BuildVersion(FamilyChange& change) const {
  const Version& before = *change.before->version;
  if (!before.HasRoomFor(change.tables))
    return absl::InternalError("an edit was refused: the tables of a level would overlap");
  SortedRuns runs = before.RunsAfter(change.tables);
  SIFTDB_ASSIGN_OR_RETURN(RangeTombstoneTables tombstones, TombstonesAfter(change, runs));
  WorkCounters& work = change.family->work_counters();
  for (const TableRef& file : tombstones.Without(before.tombstone_tables()))
    (change.flushed_memtables > 0 ? work.flush_bytes : work.compaction_bytes) += file->file_bytes();
  std::shared_ptr<const ValueFileSet> value_files = before.ValueFilesAfter(change.tables, runs);
  change.after =
      std::make_shared<Version>(std::move(runs), std::move(tombstones), std::move(value_files));
  return absl::OkStatus();
}

// `runs` are the family's after the change.
absl::StatusOr<RangeTombstoneTables> Catalog::TombstonesAfter(const FamilyChange& change,
                                                              const SortedRuns& runs) const {
  const RangeTombstoneTables& before = change.before->version->tombstone_tables();
  const auto is_spent = [&](const RangeTombstone& tombstone) {
    return tombstone.sequence <= change.flushed_sequence && !MayHideAnything(tombstone, runs);
  };
  // Those that were stored ahead of their flush come again.
  const auto is_needless = [&](const RangeTombstone& tombstone) {
    return before.tombstones().Newest(tombstone.begin, tombstone.sequence) == tombstone.sequence ||
           is_spent(tombstone);
  };
  std::vector<RangeTombstone> added;
  std::ranges::remove_copy_if(change.new_tombstones, std::back_inserter(added), is_needless);
  const bool removes_tables = std::ranges::any_of(
      change.tables.runs, [](const auto& run) { return !run.second.removed.empty(); });
  const bool flushes_stored =
      std::min(change.flushed_sequence, before.newest()) > change.before->flushed_sequence;
  if (removes_tables || flushes_stored) {
    std::vector<RangeTombstone> kept = before.tombstones().List();
    const size_t spent = std::erase_if(kept, is_spent);
    // Spent ones do no harm, so a few are not worth writing all the others again, and none is worth
    // failing an edit that frees a full disk.
    if (spent > kept.size() / 8) {
      kept.insert(kept.end(), added.begin(), added.end());
      auto fewer = RangeTombstoneTables().With(std::move(kept), change.family->id(), tables_);
      if (!absl::IsResourceExhausted(fewer.status())) return fewer;
    }
  }
  return before.With(std::move(added), change.family->id(), tables_);
}

// No write up to the result is in any memtable but those `leaving`.
Sequence Catalog::FlushedThrough(Memtables leaving) const {
  const Sequence visible = sequencer_.visible();  // first, as later writes may be missed below
  std::set<Sequence> firsts;
  for (const auto& memtable : leaving) firsts.insert(memtable->first_sequence());
  return std::min(visible, Sequence{Raw(families_.FirstUnflushed(firsts)) - 1});
}

// Every edit also retires the logs that have become needless, unless it replaces them all.
Retirement Catalog::RetirementFor(ManifestEdit& edit, Memtables leaving) const {
  Retirement retirement;
  if (edit.removed_wals.empty()) {
    retirement.wals = wals_.CoveredBy(FlushedThrough(leaving));
    for (const KeptWal& wal : retirement.wals) edit.removed_wals.push_back(wal.number);
  } else {
    retirement.wals = wals_.All(sequencer_.visible());
    retirement.live_after = std::max(sequencer_.visible(), wals_.last_failed());
  }
  for (const KeptWal& wal : retirement.wals) {
    // A log that cannot be made durable ends the history, rather than the database.
    if (wals_.keeps_history() && !wals_.Secure(wal).ok()) retirement.unreadable_through = wal.last;
  }
  for (const auto& memtable : leaving) {
    if (memtable->referenced_bytes() == 0) continue;
    // Its own last write may be in the middle of a batch.
    const Sequence end =
        wals_.EndOfWalWith(memtable->last_sequence()).value_or(sequencer_.visible());
    retirement.unreadable_through = std::max(retirement.unreadable_through, end);
  }
  return retirement;
}

absl::Status Catalog::Store(ManifestEdit edit, Memtables leaving, Manifest::Turn turn) {
  const Retirement retirement = RetirementFor(edit, leaving);
  const std::vector<FileNumber> needless =
      manifest_.Retain(retirement, wals_.keeps_history() ? expiry_clock_.Now() : WallTime{}, edit);
  edit.counters.last_sequence = std::max(edit.counters.last_sequence, sequencer_.visible());
  edit.clock = expiry_clock_.history();
  SIFTDB_RETURN_IF_ERROR(manifest_.Write(std::move(edit), turn));
  families_.RemoveUnflushed(leaving);
  wals_.Retire(retirement.wals, needless);
  return absl::OkStatus();
}

}  // namespace siftdb::internal
