// The decoders that recovery runs: logs, the manifest and batches.

#include <algorithm>
#include <string>
#include <vector>

#include "db/wal/wal_scanner.h"
#include "tests/db/wal/log_bytes.h"
#include "tests/fuzz/targets.h"
#include "tests/table/table_bytes.h"

namespace siftdb::test {

using namespace internal;

namespace {

// An input holds several logs. A separator survives insertions, which a length would not.
constexpr std::string_view kNextLog = "<log>";

std::vector<Change> SeedChanges() {
  return {{EntryKind::kValue, "key", "value"},
          {EntryKind::kDeletion, "key"},
          {EntryKind::kValue, "", ""},
          {EntryKind::kOperand, "key", "1"},
          {EntryKind::kRangeDeletion, "a", "l"},
          {.kind = EntryKind::kValue, .key = "brief", .value = "value", .deadline = WallTime()},
          {.kind = EntryKind::kOperand, .key = "brief", .value = "1", .deadline = WallTime()}};
}

// Each log follows a varint: its sealed size, or 0.
std::string JoinLogs(const std::vector<LogBytes>& logs, bool sealed) {
  std::string input;
  for (const LogBytes& log : logs) {
    if (!input.empty()) input += kNextLog;
    AppendVarint(input, sealed ? log.bytes().size() : 0);
    input += log.bytes();
  }
  return input;
}

std::vector<std::string> LogSeeds() {
  LogBytes first(WalId{1});
  first.Batch(1, SeedChanges()).Sync().Batch(8, SeedChanges());
  LogBytes second(WalId{2});
  second.Continue(first).Batch(15, SeedChanges()).Sync();
  const LogBytes spare(WalId{3});
  return {JoinLogs({first}, /*sealed=*/false) + std::string(16, '\0'),
          JoinLogs({first, second, spare}, /*sealed=*/false),
          JoinLogs({first, second, spare}, /*sealed=*/true)};
}

// Gives the records their right checks, except those whose head check starts with a zero byte: so
// an input can still have damage, with intact records after it.
void RepairRecords(std::string& log, WalId id) {
  for (size_t offset = kWalHeaderBytes; offset < log.size();) {
    ByteReader reader(std::string_view(log).substr(offset));
    const bool damaged = static_cast<uint8_t>(reader.Fixed<uint64_t>()) == 0;
    const uint64_t body_bytes = reader.Varint() / 4;
    reader.Varint();
    reader.Varint();
    const std::string_view body = reader.Bytes(body_bytes);
    if (!reader.ok()) return;
    if (!damaged) {
      const uint64_t seed = Raw(id) + offset;
      char* const head = &log[offset + sizeof(uint32_t)];
      StoreFixed(head, static_cast<uint32_t>(Checksum(body, seed)));
      StoreFixed(&log[offset], static_cast<uint32_t>(Checksum({head, body.data()}, seed)));
    }
    offset = log.size() - reader.remaining();
  }
}

StoredLog RepairedLog(std::string_view input, FileNumber number) {
  ByteReader reader(input);
  StoredLog log;
  log.listing.number = number;
  if (const uint64_t size = reader.Varint(); size > 0) log.listing.final_size_bytes = size;
  log.bytes = reader.Bytes(std::min(kWalHeaderBytes, reader.remaining()));
  RepairEnvelope(log.bytes);
  log.bytes += reader.Rest();
  log.listing.id = ByteReader(log.bytes).Fixed<WalId>();
  RepairRecords(log.bytes, log.listing.id);
  return log;
}

// The count of changes in the records before any damage.
uint64_t ReadLog(std::string_view log) {
  absl::StatusOr<WalScanner> reader = WalScanner::Open(log);
  if (!Accepted(reader.status())) return 0;
  uint64_t changes = 0;
  for (uint64_t offset = reader->offset(); const auto record = reader->Next();
       offset = reader->offset()) {
    Require(reader->offset() > offset && reader->offset() <= log.size(), "a record is in its log");
    ForEachChange(record->body, [&](const Change&) { ++changes; });
  }
  return changes;
}

bool FuzzLog(std::string_view input) {
  std::vector<StoredLog> logs;
  uint64_t changes = 0;
  for (size_t start = 0, end = 0; end < input.size(); start = end + kNextLog.size()) {
    end = std::min(input.find(kNextLog, start), input.size());
    logs.push_back(RepairedLog(input.substr(start, end - start), FileNumber{logs.size()}));
    changes += ReadLog(logs.back().bytes);
  }
  Memtable memtable(input.size());
  if (!Accepted(ReplayStored(logs, /*flushed=*/Sequence{2}, memtable))) return false;
  Require(memtable.key_count() <= changes, "replay invents nothing");
  Require(memtable.last_sequence() <= kMaxSequence, "sequence numbers fit their tags");
  return !memtable.empty();
}

std::vector<std::string> ManifestSeeds() {
  ManifestState full;
  full.next_family_id = FamilyId{2};
  full.next_file_number = FileNumber{300};
  full.logs = {{FileNumber{7}, WalId{1}, 5000}, {FileNumber{299}, WalId{2}, std::nullopt}};
  full.families[0].tables = {{0, FileNumber{5}, 1000, TableId{3}},
                             {kLastLevel, FileNumber{4}, 1 << 30, TableId{4}},
                             {kRangeTombstoneLevel, FileNumber{6}, 200, TableId{5}}};
  const FamilyOptions options = {
      .filter = {.false_positive_rate = 0.01, .kind = FilterKind::kRibbon, .prefix_delimiter = '/'},
      .compression = Compression::kNone,
      .last_level_compression = Compression::kZstd,
      .time_to_live = std::chrono::hours(1)};
  full.families.push_back({FamilyId{1}, "other", {options, "an operator"}, kMaxSequence, {}});
  return {ManifestState().Encode(), full.Encode()};
}

bool FuzzManifest(std::string_view input) {
  std::string bytes(input);
  RepairEnvelope(bytes);
  const absl::StatusOr<ManifestState> state = ManifestState::Decode(bytes);
  if (!Accepted(state.status())) return false;
  const absl::StatusOr<ManifestState> again = ManifestState::Decode(state->Encode());
  Require(again.ok() && again->Encode() == state->Encode(), "a manifest survives encoding");
  Require(state->families.at(0).id == FamilyId::kDefault, "the default family is first");
  for (const FamilyState& family : state->families) {
    for (const FileMetadata& table : family.tables) {
      Require(table.level < kLevelCount || table.level == kRangeTombstoneLevel,
              "a table's level exists");
    }
  }
  return true;
}

std::vector<std::string> BatchSeeds() {
  const std::string long_text(200, 'x');
  return {EncodeChanges(SeedChanges()),
          EncodeChanges({{EntryKind::kValue, long_text, long_text, FamilyId{0xffffffff}}})};
}

bool FuzzBatch(std::string_view input) {
  std::vector<Change> changes;
  const bool sound = ForEachChange(input, [&](const Change& change) { changes.push_back(change); });
  const std::string encoded = EncodeChanges(changes);
  std::vector<Change> again;
  Require(ForEachChange(encoded, [&](const Change& change) { again.push_back(change); }) &&
              again == changes && encoded.size() <= input.size(),
          "changes survive encoding");
  return sound;
}

}  // namespace

std::vector<FuzzTarget> DbFuzzTargets() {
  return {{"log", LogSeeds, FuzzLog},
          {"manifest", ManifestSeeds, FuzzManifest},
          {"batch", BatchSeeds, FuzzBatch}};
}

}  // namespace siftdb::test
