// The decoders that recovery runs: logs, and the batches and events in them.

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
  second.Continue(first).Event(15, {WalEvent::Kind::kIngest, FamilyId::kDefault, 2, "default"});
  second.Batch(17, SeedChanges()).Sync();
  const LogBytes spare(WalId{3});
  return {JoinLogs({first}, /*sealed=*/false) + std::string(16, '\0'),
          JoinLogs({first, second, spare}, /*sealed=*/false),
          JoinLogs({first, second, spare}, /*sealed=*/true)};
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
uint64_t ReadLog(std::string_view log, WalId id) {
  absl::StatusOr<WalScanner> reader = WalScanner::Open(log, id);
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
    changes += ReadLog(logs.back().bytes, logs.back().listing.id);
  }
  Memtable memtable(input.size());
  if (!Accepted(ReplayStored(logs, /*flushed=*/Sequence{2}, memtable,
                             {.last_logged_event = Sequence{16}})))
    return false;
  Require(memtable.key_count() <= changes, "replay invents nothing");
  Require(memtable.last_sequence() <= kMaxSequence, "sequence numbers fit their tags");
  return !memtable.empty();
}

std::vector<std::string> EventSeeds() {
  return {WalEvent{WalEvent::Kind::kCreateFamily, FamilyId{1}, 1, "new"}.Encode(),
          WalEvent{WalEvent::Kind::kDropFamily, FamilyId{1}, 1, "new"}.Encode(),
          WalEvent{WalEvent::Kind::kIngest, FamilyId::kDefault, 200, "default"}.Encode()};
}

bool FuzzEvent(std::string_view input) {
  const absl::StatusOr<WalEvent> event = WalEvent::Decode(input);
  if (!Accepted(event.status())) return false;
  const absl::StatusOr<WalEvent> again = WalEvent::Decode(event->Encode());
  Require(again.ok() && *again == *event, "an event survives encoding");
  Require(event->sequence_count > 0 && event->sequence_count <= kMaxIngestFiles,
          "an event takes a few sequence numbers");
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
          {"event", EventSeeds, FuzzEvent},
          {"batch", BatchSeeds, FuzzBatch}};
}

}  // namespace siftdb::test
