#include "db/feed/feed_reader.h"

#include <algorithm>
#include <filesystem>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/catalog/manifest_reader.h"
#include "db/format/batch_format.h"
#include "db/format/key_errors.h"
#include "db/format/manifest_state.h"
#include "table/blob/value_record.h"
#include "util/base/coding.h"
#include "util/base/status.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {
namespace {

absl::Status NotInHistory(Sequence wanted, absl::string_view why, const ManifestState& manifest) {
  return absl::OutOfRangeError(absl::StrCat("cannot tell the changes since ", Raw(wanted), ", as ",
                                            why, ": the oldest number left is ",
                                            Raw(manifest.history.start)));
}

}  // namespace

absl::Status FeedReader::Start(Sequence visible, Sequence last) {
  const Sequence since = position_;
  SIFTDB_RETURN_IF_ERROR(Fill(visible));
  const ManifestState& manifest = manifest_.state();
  if (manifest.IsClosed() && queue_.empty() && cursor_.has_value())
    last = std::max(cursor_->reached, manifest.counters.last_sequence);
  return since <= last ? absl::OkStatus()
                       : NotInHistory(since, absl::StrCat("the last is ", Raw(last)), manifest);
}

// What comes before an error is told first.
absl::Status FeedReader::Fill(Sequence visible) {
  if (!queue_.empty() || !sync_failure_.ok()) return sync_failure_;
  queued_bytes_ = 0;
  SIFTDB_RETURN_IF_ERROR(ReadBesideWriter([&] {
    ManifestChanges unused;
    SIFTDB_RETURN_IF_ERROR(manifest_.CatchUp(unused));
    const absl::Status outcome = ReadLogs(visible);
    return queue_.empty() ? outcome : absl::OkStatus();
  }));
  if (queue_.empty() || !syncs_) return absl::OkStatus();
  sync_failure_ = unsynced_.Sync();
  if (std::exchange(has_unsynced_event_, false)) sync_failure_.Update(manifest_.Sync());
  return sync_failure_;
}

absl::Status FeedReader::ReadLogs(Sequence visible) {
  const ManifestState& manifest = manifest_.state();
  if (manifest.wals.empty()) return absl::OkStatus();  // the database is still being created
  if (manifest.is_version1) {
    return absl::FailedPreconditionError(
        absl::StrCat(directory_.path().native(),
                     " is of format version 1, and has no history until it is opened for writing"));
  }
  while (!is_full()) {
    SIFTDB_RETURN_IF_ERROR(PlaceCursor());
    const auto kept = manifest.kept_wals.find(cursor_->place.wal);
    if (kept != manifest.kept_wals.end()) {
      SIFTDB_RETURN_IF_ERROR(ReadKept(kept->second));
      continue;
    }
    SIFTDB_ASSIGN_OR_RETURN(const std::vector<OpenWal> wals,
                            OpenWals(directory_, manifest, cursor_->place.wal));
    return ReadRecords(wals, std::numeric_limits<uint64_t>::max(), visible);
  }
  return absl::OkStatus();
}

absl::Status FeedReader::PlaceCursor() {
  const ManifestState& manifest = manifest_.state();
  if (position_ < manifest.history.start)
    return NotInHistory(position_, "they are no longer kept", manifest);
  if (cursor_.has_value() && manifest.wals.contains(cursor_->place.wal)) return absl::OkStatus();

  Cursor next{{manifest.wals.begin()->first}, manifest.history.live_after};
  Sequence last_before = manifest.history.start;
  for (const auto& [number, wal] : manifest.kept_wals) {
    if (wal.last > position_) {
      next = {{number}, wal.after};
      break;
    }
    last_before = wal.last;
  }
  if (position_ > last_before && position_ < next.reached)
    return NotInHistory(position_, "a crash or a failed write has taken that commit back",
                        manifest);
  if (!cursor_.has_value() || cursor_->place.wal != next.place.wal) cursor_ = next;
  position_ = std::max(position_, next.reached);
  return absl::OkStatus();
}

absl::Status FeedReader::ReadKept(const KeptWal& kept) {
  SIFTDB_ASSIGN_OR_RETURN(const OpenWal wal, OpenWal::Of(directory_, manifest_.state().database,
                                                         {kept.number, kept.id, kept.size_bytes}));
  SIFTDB_RETURN_IF_ERROR(ReadRecords({&wal, 1}, kept.size_bytes, kept.last));
  if (cursor_->place.offset >= kept.size_bytes) {
    Reach(kept.last + 1, kept.last);
  } else if (!is_full()) {
    return InFile(MalformedRecord(), wal.path, cursor_->place.offset);
  }
  return absl::OkStatus();
}

absl::Status FeedReader::ReadRecords(std::span<const OpenWal> wals, uint64_t end_offset,
                                     Sequence visible) {
  for (WalChain chain(wals, cursor_->place.offset); !is_full() && chain.place().offset < end_offset;
       cursor_->place = chain.place()) {
    SIFTDB_ASSIGN_OR_RETURN(const std::optional<WalRecord> record, chain.Next());
    if (!record.has_value()) break;
    unsynced_.NoteRecord(chain.wal().listed, *record, chain.place().offset);
    if (record->type > WalRecordType::kBatch) continue;
    const absl::StatusOr<bool> taken =
        Sequence{record->number} > kMaxSequence || record->number == 0 ? MalformedRecord()
        : record->type == WalRecordType::kBatch                        ? TakeBatch(*record, visible)
                                                : TakeEvent(*record, visible);
    if (!taken.ok()) return InFile(taken.status(), chain.wal().path, cursor_->place.offset);
    if (!*taken) break;
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> FeedReader::TakeBatch(const WalRecord& record, Sequence visible) {
  Sequence last{record.number - 1};
  bool has_refs = false;
  bool is_named = true;
  const auto note = [&](const Change& change, const Entry& entry) {
    last = entry.sequence;
    is_named &= !NameOf(change.family).empty();
    has_refs |= entry.is_ref();
    if (entry.is_ref()) unsynced_.NoteValue(entry.ref());
  };
  const bool decoded = ForEachLoggedChange(record.body, Sequence{record.number}, note);
  // A crash may have taken back the unlogged writes that an empty record marks.
  if (last > visible)
    return record.body.empty() && manifest_.state().kept_wals.contains(cursor_->place.wal);
  const bool is_wanted = last > position_ && !record.body.empty();
  if (!decoded || (is_wanted && !is_named)) return MalformedRecord();
  SIFTDB_ASSIGN_OR_RETURN(std::string changes, is_wanted && has_refs
                                                   ? WithValues(record.body)
                                                   : std::string(is_wanted ? record.body : ""));
  Reach(Sequence{record.number}, last);
  if (is_wanted) Queue({FeedEvent::Kind::kBatch, last, std::move(changes)});
  return true;
}

absl::StatusOr<bool> FeedReader::TakeEvent(const WalRecord& record, Sequence visible) {
  SIFTDB_ASSIGN_OR_RETURN(WalEvent event, WalEvent::Decode(record.body));
  const Sequence last = Sequence{record.number} + (event.sequence_count - 1);
  // Until the manifest has it, it may yet fail.
  if (last > std::min(visible, manifest_.state().counters.last_logged_event)) return false;
  Reach(Sequence{record.number}, last);
  has_unsynced_event_ = true;
  Queue({event.kind == WalEvent::Kind::kIngest         ? FeedEvent::Kind::kIngest
         : event.kind == WalEvent::Kind::kCreateFamily ? FeedEvent::Kind::kCreateFamily
                                                       : FeedEvent::Kind::kDropFamily,
         last, std::move(event.family_name)});
  return true;
}

// Only where no history is kept does a log refer to value files. Its values are then still where
// they were first written, as the history's start passes them when they are flushed.
absl::StatusOr<std::string> FeedReader::WithValues(std::string_view changes) {
  std::string whole;
  std::string value;
  const auto append = [&](Change change) {
    if (change.kind == EntryKind::kValueRef) {
      const ValueRef ref = ValueRef::Decode(change.value);
      const FileName name{FileKind::kValues, FileNumber{Raw(ref.address.origin)},
                          manifest_.state().database};
      const std::filesystem::path path = directory_.path() / name.ToString();
      SIFTDB_ASSIGN_OR_RETURN(const auto file, directory_.Open(name.ToString(), ReadMode::kCached));
      SIFTDB_RETURN_IF_ERROR(
          (ValueRecord{*file, path, ref.address.offset, change.key, ref}.Read({}, value)));
      change.kind = EntryKind::kValue;
      change.value = value;
    }
    change.AppendTo(whole);
    return absl::OkStatus();
  };
  absl::Status outcome;
  ForEachChange(changes, [&](const Change& change) {
    if (outcome.ok()) outcome = append(change.Unpacked());
  });
  SIFTDB_RETURN_IF_ERROR(outcome);
  return whole;
}

void FeedReader::Reach(Sequence first, Sequence last) {
  if (first > cursor_->reached + 1) Queue({FeedEvent::Kind::kUnlogged, Sequence{Raw(first) - 1}});
  cursor_->reached = std::max(cursor_->reached, last);
}

void FeedReader::Queue(Pending event) {
  if (event.sequence <= position_) return;
  position_ = event.sequence;
  queued_bytes_ += sizeof event + event.contents.size();
  queue_.push_back(std::move(event));
}

bool FeedReader::is_full() const {
  constexpr size_t kMaxQueuedBytes = size_t{4} << 20;
  return queued_bytes_ >= kMaxQueuedBytes;
}

std::string_view FeedReader::NameOf(FamilyId family) const {
  const ManifestState& manifest = manifest_.state();
  if (const auto live = manifest.families.find(family); live != manifest.families.end())
    return live->second.name;
  const auto dropped = std::ranges::find(manifest.dropped_families, family, &DroppedFamily::id);
  return dropped != manifest.dropped_families.end() ? std::string_view(dropped->name) : "";
}

std::optional<FeedEvent> FeedReader::Take(Sequence visible) {
  if (queue_.empty() || queue_.front().sequence > visible || !sync_failure_.ok())
    return std::nullopt;
  current_ = std::move(queue_.front());
  queue_.pop_front();
  if (current_.kind != FeedEvent::Kind::kBatch)
    return FeedEvent{current_.kind, Public(current_.sequence), current_.contents};
  mutations_.clear();
  ForEachChange(current_.contents, [&](const Change& change) {
    mutations_.push_back(change.ToMutation(NameOf(change.family)));
  });
  return FeedEvent{current_.kind, Public(current_.sequence), {}, mutations_};
}

}  // namespace siftdb::internal
