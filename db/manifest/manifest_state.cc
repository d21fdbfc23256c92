#include "db/manifest/manifest_state.h"

#include <algorithm>
#include <utility>

#include "util/base/coding.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

absl::Status MalformedManifest() { return absl::DataLossError("the manifest is malformed"); }

void AppendFamily(std::string& out, const FamilyState& family) {
  AppendFixed(out, family.id);
  AppendString(out, family.name);
  family.settings.AppendTo(out);
  AppendVarint(out, Raw(family.flushed_sequence));
  AppendVarint(out, family.tables.size());
  for (const ListedTable& table : family.tables) {
    AppendFixed(out, table.level);
    AppendVarint(out, Raw(table.number));
    AppendVarint(out, table.size_bytes);
    AppendFixed(out, table.id);
    AppendVarint(out, Raw(table.ingested_as));
  }
}

absl::Status ReadFamily(ByteReader& reader, FamilyState& family) {
  family.id = reader.Fixed<FamilyId>();
  family.name = reader.String();
  SIFTDB_ASSIGN_OR_RETURN(family.settings, FamilySettings::Read(reader));
  family.flushed_sequence = Sequence{reader.Varint()};
  family.tables.resize(reader.Count(12));
  for (ListedTable& table : family.tables) {
    table = {reader.Fixed<uint8_t>(), FileNumber{reader.Varint()}, reader.Varint(),
             reader.Fixed<TableId>(), Sequence{reader.Varint()}};
    const bool holds_ranges = table.level == kRangeDeletionLevel && &table == &family.tables.back();
    if ((table.level >= kLevelCount && !holds_ranges) ||
        table.ingested_as > family.flushed_sequence)
      return MalformedManifest();
  }
  return family.flushed_sequence <= kMaxSequence ? absl::OkStatus() : MalformedManifest();
}

bool HasSoundFamilyIds(const ManifestState& state) {
  const std::vector<FamilyState>& families = state.families;
  return !families.empty() && families.front().id == FamilyId::kDefault &&
         families.back().id < state.next_family_id &&
         std::ranges::adjacent_find(families, std::greater_equal(), &FamilyState::id) ==
             families.end();
}

}  // namespace

FamilyState& ManifestState::family(FamilyId id) {
  return *std::ranges::lower_bound(families, id, {}, &FamilyState::id);
}

std::set<FileNumber> ManifestState::ListedFiles() const {
  std::set<FileNumber> listed;
  for (const ListedLog& log : logs) listed.insert(log.number);
  for (const FamilyState& family : families) {
    for (const ListedTable& table : family.tables) listed.insert(table.number);
  }
  return listed;
}

std::string ManifestState::Encode() const {
  std::string out;
  AppendFixed(out, database);
  AppendVarint(out, Raw(next_file_number));
  AppendFixed(out, next_family_id);
  AppendVarint(out, Raw(ingested_sequence));
  AppendVarint(out, logs.size());
  for (const ListedLog& log : logs) {
    AppendVarint(out, Raw(log.number));
    AppendFixed(out, log.id);
    AppendVarint(out, log.sealed_bytes.value_or(0));
  }
  AppendVarint(out, families.size());
  for (const FamilyState& family : families) AppendFamily(out, family);
  return Seal(std::move(out), kManifestFormat);
}

absl::StatusOr<ManifestState> ManifestState::Decode(std::string_view bytes) {
  SIFTDB_ASSIGN_OR_RETURN(const std::string_view payload, Unseal(bytes, kManifestFormat));
  ByteReader reader(payload);
  ManifestState state;
  state.database = reader.Fixed<DatabaseId>();
  state.next_file_number = FileNumber{reader.Varint()};
  state.next_family_id = reader.Fixed<FamilyId>();
  state.ingested_sequence = Sequence{reader.Varint()};
  state.logs.resize(reader.Count(10));
  for (ListedLog& log : state.logs) {
    log.number = FileNumber{reader.Varint()};
    log.id = reader.Fixed<LogId>();
    if (const uint64_t size = reader.Varint(); size > 0) log.sealed_bytes = size;
  }
  state.families.resize(reader.Count(32));
  for (FamilyState& family : state.families) SIFTDB_RETURN_IF_ERROR(ReadFamily(reader, family));
  if (!reader.finished() || !HasSoundFamilyIds(state)) return MalformedManifest();
  return state;
}

}  // namespace siftdb::internal
