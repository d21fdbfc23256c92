#include "db/catalog/manifest_tail.h"

#include <algorithm>
#include <filesystem>

#include "absl/status/statusor.h"
#include "db/catalog/manifest_reader.h"
#include "util/base/envelope.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// Call before `state` changes. An earlier note of the same table stands.
void NoteTable(const ManifestState& state, FamilyId id, FileNumber table,
               ManifestChanges& changes) {
  const auto [note, is_new] = changes[id].try_emplace(table);
  const auto family = state.families.find(id);
  if (is_new && family != state.families.end() && family->second.tables.contains(table))
    note->second = family->second.tables.at(table);
}

void NoteEdit(const ManifestState& state, const ManifestEdit& edit, ManifestChanges& changes) {
  for (const FamilyEdit& family : edit.families) {
    changes.try_emplace(family.id);
    for (const FileNumber table : family.removed_tables)
      NoteTable(state, family.id, table, changes);
    for (const FileMetadata& table : family.added_tables)
      NoteTable(state, family.id, table.number, changes);
  }
}

void NoteDifferences(const ManifestState& before, const ManifestState& after,
                     ManifestChanges& changes) {
  for (const auto& [one, other] : {std::pair(&before, &after), std::pair(&after, &before)}) {
    for (const auto& [id, family] : one->families) {
      const auto twin = other->families.find(id);
      if (twin != other->families.end() && twin->second == family) continue;
      changes.try_emplace(id);
      for (const auto& [number, table] : family.tables) NoteTable(before, id, number, changes);
    }
  }
}

}  // namespace

absl::Status ManifestTail::CatchUp(ManifestChanges& changes) {
  return ReadBesideWriter([&] { return TryToCatchUp(changes); });
}

absl::Status ManifestTail::TryToCatchUp(ManifestChanges& changes) {
  SIFTDB_ASSIGN_OR_RETURN(const auto file, directory_.Open(kManifestName, ReadMode::kCached));
  SIFTDB_ASSIGN_OR_RETURN(const uint64_t size_bytes, file->Size());
  std::string envelope(std::min<uint64_t>(size_bytes, kEnvelopeBytes), '\0');
  SIFTDB_RETURN_IF_ERROR(file->ReadAt(size_bytes - envelope.size(), envelope).status());
  if (!envelope.empty() && envelope == envelope_) {
    return ApplyEditLog(directory_, state_, edit_log_offset_,
                        [&](const ManifestEdit& edit) { NoteEdit(state_, edit, changes); });
  }
  SIFTDB_RETURN_IF_ERROR(ReadWhole(*file, changes));
  envelope_ = std::move(envelope);
  return absl::OkStatus();
}

absl::Status ManifestTail::ReadWhole(const ReadableFile& file, ManifestChanges& changes) {
  const std::filesystem::path path = directory_.path() / kManifestName;
  SIFTDB_ASSIGN_OR_RETURN(const std::string bytes, ReadAll(file));
  absl::StatusOr<ManifestState> next = ManifestState::Decode(bytes);
  SIFTDB_RETURN_IF_ERROR(InFile(next.status(), path, 0));
  if (next->database != state_.database) return DatabaseGoneError(directory_.path());
  uint64_t offset = 0;
  SIFTDB_RETURN_IF_ERROR(ApplyEditLog(directory_, *next, offset));
  NoteDifferences(state_, *next, changes);
  state_ = *std::move(next);
  edit_log_offset_ = offset;
  return absl::OkStatus();
}

absl::Status ManifestTail::Sync() {
  if (state_.edit_log.has_value()) {
    // One that is gone has been replaced by a whole, which is synced before it gets its name.
    absl::Status synced = directory_.SyncFile(state_.EditLogName());
    if (!synced.ok() && !absl::IsDataLoss(synced)) return synced;
  }
  return directory_.SyncShared();
}

}  // namespace siftdb::internal
