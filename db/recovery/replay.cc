#include "db/recovery/replay.h"

#include <algorithm>
#include <optional>

#include "db/log/log_reader.h"
#include "db/write/batch_format.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

class Replay {
 public:
  Replay(std::span<const TreeContents> families, FamilyId next_family_id)
      : families_(families), next_family_id_(next_family_id) {}

  const Replayed& outcome() const { return outcome_; }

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
      sound = sound && change.family < next_family_id_ && sequence > outcome_.last_sequence &&
              sequence <= kMaxSequence;
      if (!sound) return;
      const Entry entry{sequence, change.kind, change.value};
      const auto family = std::ranges::lower_bound(families_, change.family, {}, &TreeContents::id);
      if (family != families_.end() && family->id == change.family &&
          sequence > family->flushed_sequence) {
        family->memtable->Add(change.key, entry);
        outcome_.has_deadlines |= entry.expires();
      }
      outcome_.last_sequence = sequence;
      sequence = sequence + 1;
    });
    return decoded && sound;
  }

  absl::Status SyncedDataMissing() const {
    return InFile(absl::DataLossError("synced log records are damaged or missing"), reached_->path,
                  reached_->offset);
  }

  const std::span<const TreeContents> families_;
  const FamilyId next_family_id_;
  Replayed outcome_;
  std::optional<Place> reached_;  // the end of the unbroken history so far
  bool ended_ = false;            // a gap follows it
};

}  // namespace

absl::StatusOr<std::vector<OpenLog>> OpenLogs(Directory& directory, const ManifestState& state) {
  std::vector<OpenLog> logs;
  for (const ListedLog& listed : state.logs) {
    const std::string name = FileName{FileKind::kLog, listed.number, state.database}.ToString();
    SIFTDB_ASSIGN_OR_RETURN(auto file, directory.Open(name, ReadMode::kCached));
    logs.push_back({listed, directory.path() / name, std::move(file)});
  }
  return logs;
}

absl::StatusOr<Replayed> ReplayLogs(std::span<const OpenLog> logs,
                                    std::span<const TreeContents> families,
                                    FamilyId next_family_id) {
  Replay replay(families, next_family_id);
  for (const OpenLog& log : logs) {
    SIFTDB_ASSIGN_OR_RETURN(const std::string bytes, ReadAll(*log.file));
    SIFTDB_RETURN_IF_ERROR(replay.AddLog(log.listed, log.path, bytes));
  }
  return replay.outcome();
}

}  // namespace siftdb::internal
