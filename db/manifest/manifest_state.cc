#include "db/manifest/manifest_state.h"

#include <bit>

#include "siftdb/limits.h"
#include "util/status.h"

namespace siftdb::internal {
namespace {

void AppendFamily(std::string& out, const FamilyState& family) {
  AppendFixed(out, family.id);
  AppendString(out, family.name);
  AppendFixed(out, std::bit_cast<uint64_t>(family.settings.filter_bits_per_key));
  AppendFixed(out, family.settings.codec);
  AppendVarint(out, Raw(family.flushed_sequence));
  AppendVarint(out, family.tables.size());
  for (const ListedTable& table : family.tables) {
    AppendFixed(out, table.level);
    AppendVarint(out, Raw(table.number));
    AppendVarint(out, table.size_bytes);
    AppendFixed(out, table.id);
  }
}

// False if a field is out of range.
bool ReadFamily(ByteReader& reader, FamilyState& family) {
  family.id = reader.Fixed<FamilyId>();
  family.name = reader.String();
  const auto bits_per_key = std::bit_cast<double>(reader.Fixed<uint64_t>());
  family.settings = {bits_per_key, reader.Fixed<Codec>()};
  family.flushed_sequence = Sequence{reader.Varint()};
  family.tables.resize(reader.Count(11));
  for (ListedTable& table : family.tables) {
    table = {reader.Fixed<uint8_t>(), FileNumber{reader.Varint()}, reader.Varint(),
             reader.Fixed<TableId>()};
    if (table.level >= kLevelCount) return false;
  }
  return bits_per_key >= 0 && bits_per_key <= kMaxFilterBitsPerKey &&
         family.flushed_sequence <= kMaxSequence;
}

}  // namespace

std::string ManifestState::Encode() const {
  std::string out;
  AppendFixed(out, database);
  AppendVarint(out, Raw(next_file_number));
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
  state.logs.resize(reader.Count(10));
  for (ListedLog& log : state.logs) {
    log.number = FileNumber{reader.Varint()};
    log.id = reader.Fixed<LogId>();
    if (const uint64_t size = reader.Varint(); size > 0) log.sealed_bytes = size;
  }
  state.families.resize(reader.Count(16));
  bool sound = !state.families.empty();
  for (FamilyState& family : state.families) sound = sound && ReadFamily(reader, family);
  if (!sound || !reader.finished() || state.families[0].id != FamilyId::kDefault) {
    return absl::DataLossError("the manifest is malformed");
  }
  return state;
}

}  // namespace siftdb::internal
