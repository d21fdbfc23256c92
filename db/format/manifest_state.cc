#include "db/format/manifest_state.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

#include "db/format/wal_format.h"
#include "table/format/block_frame.h"
#include "util/base/clock.h"
#include "util/base/coding.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

bool HaveRisen(const ManifestCounters& from, const ManifestCounters& to) {
  return from.next_file_number <= to.next_file_number && from.next_family_id <= to.next_family_id &&
         from.last_sequence <= to.last_sequence && to.last_sequence <= kMaxSequence &&
         from.last_event_sequence <= to.last_event_sequence &&
         from.last_logged_event <= to.last_logged_event;
}

bool FitsFamily(const FamilyEdit& edit, const FamilyState& family) {
  const Sequence flushed = edit.flushed_sequence.value_or(family.flushed_sequence);
  if (flushed < family.flushed_sequence || flushed > kMaxSequence) return false;
  std::set<FileNumber> removed;
  for (const FileNumber number : edit.removed_tables) {
    if (!family.tables.contains(number) || !removed.insert(number).second) return false;
  }
  for (const FileNumber number : edit.removed_value_files) {
    if (!family.value_files.contains(number) || !removed.insert(number).second) return false;
  }
  std::set<FileNumber> added;
  for (const ValueFileMetadata& file : edit.added_value_files) {
    if (family.value_files.contains(file.number) || !added.insert(file.number).second) return false;
  }
  return std::ranges::all_of(edit.added_tables, [&](const FileMetadata& table) {
    return (table.level < kLevelCount || table.level == kRangeTombstoneLevel) &&
           table.global_sequence <= flushed && added.insert(table.number).second &&
           (!family.tables.contains(table.number) || removed.contains(table.number)) &&
           (!table.bounds.has_value() || table.bounds->first <= table.bounds->second);
  });
}

bool FitsHistory(const ManifestEdit& edit, const HistoryMarks& before) {
  const HistoryMarks marks = edit.history.value_or(before);
  return before.start <= marks.start && before.live_after <= marks.live_after &&
         std::max(marks.start, marks.live_after) <= kMaxSequence &&
         std::ranges::all_of(edit.kept_wals, [&](const KeptWal& wal) {
           return wal.after <= wal.last && wal.last <= marks.live_after &&
                  wal.size_bytes >= kWalHeaderBytes;
         });
}

// Version 1 lists the tables of level 0 newest first, and those of other levels in key order.
absl::Status ReadVersion1Family(ByteReader& reader, FamilyEdit& family) {
  family.id = reader.Fixed<FamilyId>();
  family.created_as = reader.String();
  SIFTDB_ASSIGN_OR_RETURN(family.settings, FamilySettings::Read(reader));
  family.flushed_sequence = Sequence{reader.Varint()};
  for (size_t left = reader.Count(12); left > 0; --left) {
    family.added_tables.push_back({reader.Fixed<uint8_t>(), FileNumber{reader.Varint()},
                                   reader.Varint(), reader.Fixed<TableId>(),
                                   Sequence{reader.Varint()}, kNever, Epoch{left}});
    if (family.added_tables.back().level == kRangeTombstoneLevel && left > 1)
      return MalformedManifest();
  }
  return absl::OkStatus();
}

absl::StatusOr<ManifestEdit> ReadVersion1(ByteReader& reader) {
  ManifestEdit edit;
  ManifestCounters& counters = edit.counters;
  counters.next_file_number = FileNumber{reader.Varint()};
  counters.next_family_id = reader.Fixed<FamilyId>();
  counters.last_sequence = counters.last_event_sequence = counters.last_logged_event =
      Sequence{reader.Varint()};
  edit.wals.resize(reader.Count(10));
  for (WalMetadata& wal : edit.wals) {
    wal.number = FileNumber{reader.Varint()};
    wal.id = reader.Fixed<WalId>();
    if (const uint64_t size = reader.Varint(); size > 0) wal.final_size_bytes = size;
  }
  edit.families.resize(reader.Count(32));
  for (FamilyEdit& family : edit.families) {
    SIFTDB_RETURN_IF_ERROR(ReadVersion1Family(reader, family));
    counters.last_sequence =
        std::max(counters.last_sequence, family.flushed_sequence.value_or(Sequence{}));
  }
  if (!reader.finished()) return MalformedManifest();
  edit.history = {{}, counters.last_sequence, counters.last_sequence};
  return edit;
}

}  // namespace

absl::Status ManifestState::Check(const ManifestEdit& edit) const {
  const auto fits = [&](const FamilyEdit& change) {
    if (change.dropped && change.id == FamilyId::kDefault) return false;
    if (change.created_as.has_value()) {
      return change.id >= counters.next_family_id && change.id < edit.counters.next_family_id &&
             FitsFamily(change, {});
    }
    const auto family = families.find(change.id);
    return family != families.end() && FitsFamily(change, family->second);
  };
  const bool sound =
      HaveRisen(counters, edit.counters) && FitsHistory(edit, history) &&
      std::ranges::all_of(edit.families, fits) &&
      std::ranges::adjacent_find(edit.families, std::greater_equal(), &FamilyEdit::id) ==
          edit.families.end() &&
      std::ranges::all_of(edit.removed_wals, [&](FileNumber wal) { return wals.contains(wal); });
  return sound ? absl::OkStatus() : MalformedManifest();
}

void ManifestState::Apply(const ManifestEdit& edit) {
  counters = edit.counters;
  if (edit.clock.has_value()) clock = edit.clock;
  for (const WalMetadata& wal : edit.wals) wals[wal.number] = wal;
  for (const FileNumber wal : edit.removed_wals) wals.erase(wal);
  for (const FamilyEdit& change : edit.families) {
    FamilyState& family = families[change.id];
    family.id = change.id;
    if (change.created_as.has_value()) family.name = *change.created_as;
    if (change.settings.has_value()) family.settings = *change.settings;
    family.flushed_sequence = change.flushed_sequence.value_or(family.flushed_sequence);
    for (const FileNumber table : change.removed_tables) family.tables.erase(table);
    for (const FileMetadata& table : change.added_tables) family.tables[table.number] = table;
    for (const FileNumber file : change.removed_value_files) family.value_files.erase(file);
    for (const ValueFileMetadata& file : change.added_value_files)
      family.value_files[file.number] = file;
    if (change.dropped) families.erase(change.id);
  }
  for (const KeptWal& wal : edit.kept_wals) kept_wals[wal.number] = wal;
  std::ranges::copy(edit.dropped_families, std::back_inserter(dropped_families));
  if (!edit.history.has_value()) return;
  history = *edit.history;
  std::erase_if(kept_wals, [&](const auto& wal) { return wal.second.last <= history.start; });
  std::erase_if(dropped_families,
                [&](const DroppedFamily& family) { return family.sequence <= history.start; });
}

// Two families of one name would be taken for one, and a file with two owners be removed by either.
absl::Status ManifestState::CheckWhole() const {
  std::set<std::string_view> names;
  size_t file_count = wals.size() + kept_wals.size() + (edit_log.has_value() ? 1 : 0);
  for (const auto& [id, family] : families) {
    if (!names.insert(family.name).second) return MalformedManifest();
    file_count += family.tables.size() + family.value_files.size();
  }
  const bool sound = families.contains(FamilyId::kDefault) && ListedFiles().size() == file_count;
  return sound ? absl::OkStatus() : MalformedManifest();
}

bool ManifestState::IsClosed() const {
  return std::ranges::all_of(
      wals, [](const auto& wal) { return wal.second.final_size_bytes.has_value(); });
}

std::set<FileNumber> ManifestState::UnsealedWals() const {
  std::set<FileNumber> unsealed;
  for (const auto& [number, wal] : wals) {
    if (!wal.final_size_bytes.has_value()) unsealed.insert(number);
  }
  return unsealed;
}

std::set<FileNumber> ManifestState::ListedFiles() const {
  std::set<FileNumber> listed;
  if (edit_log.has_value()) listed.insert(edit_log->number);
  for (const auto& [number, wal] : wals) listed.insert(number);
  for (const auto& [number, wal] : kept_wals) listed.insert(number);
  for (const auto& [id, family] : families) {
    for (const auto& [number, table] : family.tables) listed.insert(number);
    for (const auto& [number, file] : family.value_files) listed.insert(number);
  }
  return listed;
}

std::string ManifestState::Encode() const {
  ManifestEdit edit{counters, clock};
  for (const auto& [number, wal] : wals) edit.wals.push_back(wal);
  if (history != HistoryMarks()) edit.history = history;
  for (const auto& [number, wal] : kept_wals) edit.kept_wals.push_back(wal);
  edit.dropped_families = dropped_families;
  for (const auto& [id, family] : families) {
    edit.families.push_back({id, family.name, family.settings, family.flushed_sequence});
    for (const auto& [number, table] : family.tables)
      edit.families.back().added_tables.push_back(table);
    for (const auto& [number, file] : family.value_files)
      edit.families.back().added_value_files.push_back(file);
  }
  std::string out;
  AppendFixed(out, database);
  AppendVarint(out, edit_log.has_value() ? Raw(edit_log->number) : 0);
  if (edit_log.has_value()) AppendFixed(out, edit_log->id);
  edit.AppendTo(out);
  return CloseEnvelope(std::move(out), kManifestFormat);
}

absl::StatusOr<ManifestState> ManifestState::Decode(std::string_view bytes) {
  SIFTDB_ASSIGN_OR_RETURN(const std::string_view payload, OpenEnvelope(bytes, kManifestFormat));
  const bool is_version1 = LoadFixed<uint32_t>(payload.data() + payload.size()) == 1;
  ByteReader reader(payload);
  ManifestState state{.database = reader.Fixed<DatabaseId>(), .families = {}};
  state.counters.next_family_id = FamilyId::kDefault;
  state.is_version1 = is_version1;
  if (const uint64_t number = is_version1 ? 0 : reader.Varint(); number != 0)
    state.edit_log = {FileNumber{number}, reader.Fixed<WalId>(), std::nullopt};
  SIFTDB_ASSIGN_OR_RETURN(const ManifestEdit edit,
                          is_version1 ? ReadVersion1(reader) : ManifestEdit::Decode(reader.Rest()));
  SIFTDB_RETURN_IF_ERROR(state.Check(edit));
  state.Apply(edit);
  SIFTDB_RETURN_IF_ERROR(state.CheckWhole());
  return state;
}

}  // namespace siftdb::internal
