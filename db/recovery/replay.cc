#include "db/recovery/replay.h"

#include <algorithm>
#include <optional>

#include "db/log/log_reader.h"
#include "db/write/batch_format.h"
#include "util/status.h"

namespace siftdb::internal {
namespace {

class Replay {
 public:
  Replay(Sequence flushed, Memtable& memtable) : flushed_(flushed), memtable_(memtable) {}

  absl::Status AddLog(const ListedLog& listed, const std::filesystem::path& path,
                      std::string_view bytes) {
    absl::StatusOr<LogReader> reader = LogReader::Open(bytes);
    SIFTDB_RETURN_IF_ERROR(InFile(reader.status(), path, 0));
    if (reader->id() != listed.id) {
      return InFile(absl::DataLossError("this is not the log that the manifest lists"), path, 0);
    }
    if (!ended_) SIFTDB_RETURN_IF_ERROR(ReadRecords(*reader, path));

    // A log is synced only after all of those before it, so any claim here covers them too.
    const uint64_t synced =
        std::max(listed.sealed_bytes.value_or(0), reader->SyncedBytesClaimedAhead());
    return synced > (ended_ ? kLogHeaderBytes : reader->offset()) ? SyncedDataMissing()
                                                                  : absl::OkStatus();
  }

 private:
  struct Place {
    std::filesystem::path path;
    uint64_t offset;
  };

  absl::Status ReadRecords(LogReader& reader, const std::filesystem::path& path) {
    uint64_t offset = reader.offset();
    for (; const std::optional<LogRecord> record = reader.Next(); offset = reader.offset()) {
      if (record->type == LogRecordType::kLink && reached_.has_value() &&
          record->number != reached_->offset) {
        ended_ = true;
        return ByteReader(record->body).Varint() > reached_->offset ? SyncedDataMissing()
                                                                    : absl::OkStatus();
      }
      if (record->type == LogRecordType::kBatch && !Apply(*record)) {
        return InFile(absl::DataLossError("a log record is malformed"), path, offset);
      }
    }
    reached_ = {path, offset};
    return absl::OkStatus();
  }

  bool Apply(const LogRecord& record) {
    Sequence sequence{record.number};
    bool sound = true;
    const bool decoded = ForEachChange(record.body, [&](const Change& change) {
      sound = sound && change.family == FamilyId::kDefault &&
              sequence > memtable_.last_sequence() && sequence <= kMaxSequence;
      if (sound && sequence > flushed_)
        memtable_.Add(change.key, {sequence, change.kind, change.value});
      sequence = sequence + 1;
    });
    return decoded && sound;
  }

  absl::Status SyncedDataMissing() const {
    return InFile(absl::DataLossError("synced log records are damaged or missing"), reached_->path,
                  reached_->offset);
  }

  const Sequence flushed_;
  Memtable& memtable_;
  std::optional<Place> reached_;  // the end of the unbroken history so far
  bool ended_ = false;            // a gap follows it
};

}  // namespace

absl::Status ReplayLogs(Directory& directory, const ManifestState& state, Memtable& memtable) {
  Replay replay(state.families.front().flushed_sequence, memtable);
  for (const ListedLog& log : state.logs) {
    const std::string name = FileName{FileKind::kLog, log.number, state.database}.ToString();
    SIFTDB_ASSIGN_OR_RETURN(const std::string bytes, ReadWholeFile(directory, name));
    SIFTDB_RETURN_IF_ERROR(replay.AddLog(log, directory.path() / name, bytes));
  }
  return absl::OkStatus();
}

}  // namespace siftdb::internal
