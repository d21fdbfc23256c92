// The decoders of the manifest: the whole in both versions, one edit, and the edit log.

#include <string>
#include <vector>

#include "db/catalog/manifest_reader.h"
#include "tests/db/format/manifest_samples.h"
#include "tests/db/wal/log_bytes.h"
#include "tests/fuzz/targets.h"
#include "tests/support/simulated_file_system.h"
#include "tests/table/table_bytes.h"

namespace siftdb::test {

using namespace internal;

namespace {

// What a reader has accepted, the next writer stores whole.
void RequireSound(const ManifestState& state) {
  const absl::StatusOr<ManifestState> again = ManifestState::Decode(state.Encode());
  Require(again.ok() && again->Encode() == state.Encode(), "a manifest survives encoding");
  Require(state.families.contains(FamilyId::kDefault), "there is a default family");
  for (const auto& [id, family] : state.families) {
    for (const auto& [number, table] : family.tables) {
      Require(table.level < kLevelCount || table.level == kRangeTombstoneLevel,
              "a table's level exists");
    }
  }
}

bool DecodesWhole(std::string_view bytes) {
  const absl::StatusOr<ManifestState> state = ManifestState::Decode(bytes);
  if (Accepted(state.status())) RequireSound(*state);
  return state.ok();
}

std::vector<std::string> ManifestSeeds() {
  return {ManifestState().Encode(), SampleManifest().Encode()};
}

bool FuzzManifest(std::string_view input) {
  std::string bytes(input);
  RepairEnvelope(bytes);
  return DecodesWhole(bytes);
}

// Without the envelope, so that every input is of version 1.
std::vector<std::string> Version1Seeds() {
  return {Version1Payload({}), Version1Payload(SampleManifest())};
}

bool FuzzVersion1(std::string_view input) {
  return DecodesWhole(CloseEnvelope(std::string(input), kVersion1Manifest));
}

std::vector<std::string> EditSeeds() {
  return {EncodeEdit({SampleManifest().counters}), EncodeEdit(SampleEdit())};
}

bool FuzzEdit(std::string_view input) {
  const absl::StatusOr<ManifestEdit> edit = ManifestEdit::Decode(input);
  if (!Accepted(edit.status())) return false;
  const absl::StatusOr<ManifestEdit> again = ManifestEdit::Decode(EncodeEdit(*edit));
  Require(again.ok() && *again == *edit, "an edit survives encoding");
  ManifestState state = SampleManifest();
  if (!Accepted(state.Check(*edit))) return false;
  state.Apply(*edit);
  if (!Accepted(state.CheckWhole())) return false;
  RequireSound(state);
  return true;
}

std::vector<std::string> EditLogSeeds() {
  LogBytes log(SampleManifest().edit_log.value().id);
  std::vector<std::string> seeds = {log.bytes()};
  for (const std::string& edit : EditSeeds())
    seeds.push_back(log.Add({WalRecordType::kBatch, 0, 0, edit}).Sync().bytes());
  return seeds;
}

bool FuzzEditLog(std::string_view input) {
  ManifestState state = SampleManifest();
  std::string log(input);
  RepairRecords(log, state.edit_log.value().id);
  SimulatedFileSystem files;
  Require(files.CreateDirectories("/db").ok(), "a directory can be made");
  files.WriteFile("/db/" + state.EditLogName(), log);
  uint64_t offset = 0;
  const bool accepted = Accepted(ApplyEditLog(*files.OpenDirectory("/db").value(), state, offset));
  if (!Accepted(state.CheckWhole())) return false;
  RequireSound(state);  // also after damage, which a repair goes on from
  return accepted;
}

}  // namespace

std::vector<FuzzTarget> ManifestFuzzTargets() {
  return {{"manifest", ManifestSeeds, FuzzManifest},
          {"manifest1", Version1Seeds, FuzzVersion1},
          {"edit", EditSeeds, FuzzEdit},
          {"edit_log", EditLogSeeds, FuzzEditLog}};
}

}  // namespace siftdb::test
