#include "db/recovery/follower.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "db/format/file_names.h"
#include "db/format/wal_format.h"
#include "db/recovery/commit_replay.h"
#include "memtable/memtable.h"
#include "util/base/status.h"
#include "util/kv/key.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {
namespace {

absl::Status NeedsRecovery() { return absl::AbortedError("the writer has taken a change back"); }

// It may have replaced its manifest at any moment, and has no record of its events in the logs.
bool HasVersion1Writer(const ManifestState& manifest) {
  return !manifest.edit_log.has_value() && !manifest.IsClosed();
}

// Oldest first.
std::vector<std::pair<std::string_view, Entry>> WritesAfter(Sequence since,
                                                            const Memtable& memtable) {
  std::vector<std::pair<std::string_view, Entry>> writes;
  std::string from;
  while (const auto key = memtable.FirstWrittenAfter(since, {from}, Direction::kForward)) {
    memtable.Find(*key).ForEachEntry([&](const Entry& entry) {
      if (entry.sequence > since) writes.emplace_back(*key, entry);
      return entry.sequence > since;
    });
    from = KeyAfter(*key);
  }
  if (const auto tombstones = memtable.range_tombstones().Indexed()) {
    for (const auto& [begin, end, sequence] : tombstones->List()) {
      if (sequence > since)
        writes.emplace_back(begin, Entry{sequence, EntryKind::kRangeDeletion, end});
    }
  }
  std::ranges::sort(writes, {}, [](const auto& write) { return write.second.sequence; });
  return writes;
}

}  // namespace

Follower::Follower(const Recovered& recovered, const ColumnFamilySet& families,
                   Sequencer& sequencer, Catalog& catalog)
    : tables_(*recovered.tables),
      families_(families),
      sequencer_(sequencer),
      catalog_(catalog),
      manifest_(tables_.directory(), recovered.manifest),
      last_unlogged_(recovered.last_unlogged) {
  if (!recovered.wals.empty())
    place_ = {recovered.wals.back().number, recovered.wals.back().size_bytes};
}

absl::StatusOr<bool> Follower::CatchUp(TableNotes& notes) {
  constexpr int kMaxAttempts = 4;
  if (HasVersion1Writer(manifest_.state())) return NeedsRecovery();
  const absl::Cleanup forget = [this] { drafts_.clear(); };
  const FamilyId first_new = manifest_.state().counters.next_family_id;
  ManifestChanges changes;
  absl::StatusOr<std::vector<OpenWal>> wals;
  int attempts = 0;
  do {
    SIFTDB_RETURN_IF_ERROR(manifest_.CatchUp(changes));
    if (RevivesAFamily(changes, first_new)) return NeedsRecovery();
    wals = Prepare(changes, notes);
  } while (absl::IsDataLoss(wals.status()) && ++attempts < kMaxAttempts);
  SIFTDB_RETURN_IF_ERROR(wals.status());
  const absl::StatusOr<Sequence> last = Replay(*wals, notes);
  const bool has_new_files = ShareNewValueFiles();
  SIFTDB_RETURN_IF_ERROR(last.status());
  if (notes.has_deadlines) sequencer_.NoteDeadlines();
  return Publish(changes, *last) || has_new_files;
}

// A drop whose edit failed may be taken back, and the family's logged writes are behind `place_`.
bool Follower::RevivesAFamily(const ManifestChanges& changes, FamilyId first_new) const {
  return std::ranges::any_of(changes, [&](const auto& change) {
    const FamilyId id = change.first;
    return id < first_new && manifest_.state().families.contains(id) &&
           families_.Find(id) == nullptr;
  });
}

absl::StatusOr<std::vector<OpenWal>> Follower::Prepare(const ManifestChanges& changes,
                                                       TableNotes& notes) {
  const ManifestState& manifest = manifest_.state();
  if (manifest.wals.empty() || HasVersion1Writer(manifest)) return NeedsRecovery();
  tables_.file_numbers().SkipTo(manifest.counters.next_file_number);  // for checkpoints
  const bool is_place_gone = !manifest.wals.contains(place_.wal);
  SIFTDB_ASSIGN_OR_RETURN(
      std::vector<OpenWal> wals,
      OpenWals(tables_.directory(), manifest, is_place_gone ? FileNumber{} : place_.wal));
  drafts_.clear();
  // All that the memtables hold is then in tables, or has been taken back.
  if (is_place_gone) {
    for (const std::shared_ptr<ColumnFamily>& family : families_.all()) {
      if (family->is_open() && !family->active_memtable().empty())
        DropWritesThrough(kMaxSequence, *DraftOf(family->id()));
    }
  }
  for (const auto& [id, tables] : changes) {
    if (manifest.families.contains(id))
      SIFTDB_RETURN_IF_ERROR(LoadFamily(manifest.families.at(id), tables, notes));
  }
  return wals;
}

absl::Status Follower::LoadFamily(const FamilyState& stored, const TableChanges& changes,
                                  TableNotes& notes) {
  if (families_.Find(stored.id) == nullptr)
    drafts_[stored.id].contents = FamilyContents::Empty(stored, tables_.ledger());
  Draft* const draft = DraftOf(stored.id);
  if (draft == nullptr || draft->contents.name != stored.name ||
      draft->contents.flushed_sequence > stored.flushed_sequence)
    return NeedsRecovery();
  FamilyContents& contents = draft->contents;
  SIFTDB_ASSIGN_OR_RETURN(contents.version,
                          LoadVersion(stored, *contents.version, changes, tables_, notes));
  contents.settings = stored.settings;
  if (std::exchange(contents.flushed_sequence, stored.flushed_sequence) < stored.flushed_sequence)
    DropWritesThrough(stored.flushed_sequence, *draft);
  draft->needs_new_state = true;
  return absl::OkStatus();
}

void Follower::DropWritesThrough(Sequence last, Draft& draft) const {
  FamilyContents& contents = draft.contents;
  const std::shared_ptr<const Memtable> old = std::exchange(
      contents.memtable, std::make_shared<Memtable>(draft.family->write_buffer_bytes()));
  std::set<ValueOrigin> origins;
  for (const auto& [key, entry] : WritesAfter(last, *old)) {
    contents.memtable->Add(key, entry);
    if (entry.is_ref()) origins.insert(entry.ref().address.origin);
  }
  std::erase_if(contents.value_files,
                [&](const auto& file) { return !origins.contains(file->origin()); });
  draft.known_value_files = contents.value_files.size();
  draft.needs_new_state = true;
}

Follower::Draft* Follower::DraftOf(FamilyId id) {
  if (const auto known = drafts_.find(id); known != drafts_.end()) return &known->second;
  const std::shared_ptr<ColumnFamily> family = families_.Find(id);
  if (family == nullptr || !family->is_open()) return nullptr;
  Draft& draft = drafts_[id] = {family, family->Contents()};
  draft.known_value_files = draft.contents.value_files.size();
  return &draft;
}

absl::StatusOr<Sequence> Follower::Replay(std::span<const OpenWal> wals, TableNotes& notes) {
  const ManifestState& manifest = manifest_.state();
  const auto find = [&](FamilyId id) {
    Draft* const draft = manifest.families.contains(id) ? DraftOf(id) : nullptr;
    return draft != nullptr ? &draft->contents : nullptr;
  };
  CommitReplay replay(find, tables_, manifest.counters, sequencer_.visible());
  if (place_.wal != wals.front().listed.number) place_ = {wals.front().listed.number};
  for (WalChain chain(wals, place_.offset);; place_ = chain.place()) {
    SIFTDB_ASSIGN_OR_RETURN(const std::optional<WalRecord> record, chain.Next());
    if (!record.has_value() || replay.IsVoid(*record)) break;
    SIFTDB_RETURN_IF_ERROR(replay.OpenValues(*record, chain.wal().listed));
    if (record->type <= WalRecordType::kBatch) SIFTDB_RETURN_IF_ERROR(replay.Take(*record));
  }
  notes.has_deadlines |= replay.has_deadlines();
  Sequence stored = std::max(manifest.history.live_after, manifest.counters.last_event_sequence);
  for (const auto& [id, draft] : drafts_)
    stored = std::max(stored, draft.contents.flushed_sequence);
  last_unlogged_ = std::max({last_unlogged_, replay.last_skipped(),
                             stored > replay.last_sequence() ? stored : Sequence{}});
  return std::max(replay.last_sequence(), stored);
}

// The present read states need them as soon as the records are visible, and after a failure a
// recovery makes them so a moment before it replaces the states.
bool Follower::ShareNewValueFiles() {
  bool any = false;
  for (const auto& [id, draft] : drafts_) {
    for (const auto& file :
         std::span(draft.contents.value_files).subspan(draft.known_value_files)) {
      if (draft.family != nullptr) draft.family->AddValueFile(file, nullptr);
      any = true;
    }
  }
  return any;
}

bool Follower::Publish(const ManifestChanges& changes, Sequence last) {
  const ManifestState& manifest = manifest_.state();
  FollowEdit edit{last};
  for (const auto& [id, tables] : changes) {
    const std::shared_ptr<ColumnFamily> family = families_.Find(id);
    if (family != nullptr && !manifest.families.contains(id)) edit.dropped.push_back(family);
  }
  for (auto& [id, draft] : drafts_) {
    if (draft.needs_new_state && manifest.families.contains(id))
      edit.changed.push_back(std::move(draft.contents));
  }
  catalog_.Apply(edit);
  return !edit.dropped.empty() || !edit.changed.empty();
}

}  // namespace siftdb::internal
