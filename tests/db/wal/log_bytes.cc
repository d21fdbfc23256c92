#include "tests/db/wal/log_bytes.h"

#include "db/format/file_names.h"
#include "db/recovery/replay.h"
#include "tests/support/simulated_file_system.h"
#include "util/base/status.h"

namespace siftdb::test {

using namespace internal;

std::string EncodeChanges(const std::vector<Change>& changes) {
  std::string bytes;
  for (const Change& change : changes) {
    bytes.resize(bytes.size() + change.EncodedSize());
    change.EncodeTo(&bytes[bytes.size() - change.EncodedSize()]);
  }
  return bytes;
}

LogBytes& LogBytes::Add(const WalRecord& record) {
  bytes_.append(WalRecordHead(record, id_, bytes_.size()).bytes()).append(record.body);
  return *this;
}

LogBytes& LogBytes::Batch(uint64_t first_sequence, const std::vector<Change>& changes) {
  return Add({WalRecordType::kBatch, synced_bytes_, first_sequence, EncodeChanges(changes)});
}

LogBytes& LogBytes::Event(uint64_t first_sequence, const WalEvent& event) {
  return Add({WalRecordType::kEvent, synced_bytes_, first_sequence, event.Encode()});
}

LogBytes& LogBytes::Sync() {
  synced_bytes_ = bytes_.size();
  return Add({WalRecordType::kSyncMark, synced_bytes_, 0, {}});
}

LogBytes& LogBytes::Continue(const LogBytes& previous) {
  std::string body;
  AppendVarint(body, previous.synced_bytes_);
  return Add({WalRecordType::kLink, synced_bytes_, previous.bytes_.size(), body});
}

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

absl::Status ReplayStored(const std::vector<StoredLog>& logs, Sequence flushed, Memtable& memtable,
                          const ManifestCounters& counters) {
  SimulatedFileSystem files;
  SIFTDB_RETURN_IF_ERROR(files.CreateDirectories("/logs"));
  SIFTDB_ASSIGN_OR_RETURN(const auto directory, files.OpenDirectory("/logs"));
  ManifestState state;
  for (const StoredLog& log : logs) {
    const FileName name{FileKind::kWal, log.listing.number, state.database};
    files.WriteFile(directory->path() / name.ToString(), log.bytes);
    state.wals[log.listing.number] = log.listing;
  }
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<OpenWal> opened, OpenWals(*directory, state));
  FamilyContents family;
  family.flushed_sequence = flushed;
  family.memtable = {std::shared_ptr<Memtable>(), &memtable};
  const auto tables = std::make_shared<TableCache>(directory, state.database, Options());
  SIFTDB_ASSIGN_OR_RETURN(const Replayed replayed,
                          ReplayWals(opened, {&family, 1}, *tables, counters));
  return replayed.manifest_lag;
}

}  // namespace siftdb::test
