#include "db/recovery/replay.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "db/files/value_file.h"
#include "db/format/batch_format.h"
#include "db/format/file_names.h"
#include "db/format/key_errors.h"
#include "db/format/wal_format.h"
#include "db/wal/wal_scanner.h"
#include "table/read/block_access.h"
#include "util/base/coding.h"
#include "util/base/status.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {
namespace {

class Replay {
 public:
  Replay(std::span<FamilyContents> families, TableCache& tables, const ManifestCounters& manifest)
      : families_(families), tables_(tables), manifest_(manifest) {}

  const Replayed& outcome() const { return outcome_; }

  absl::Status AddWal(const OpenWal& wal, std::string_view bytes) {
    absl::StatusOr<WalScanner> scanner = WalScanner::Open(bytes, wal.listed.id);
    SIFTDB_RETURN_IF_ERROR(InFile(scanner.status(), wal.path, 0));
    const bool is_reached = !ended_;
    if (is_reached) SIFTDB_RETURN_IF_ERROR(ReadRecords(*scanner, wal));
    // A log is synced only after all of those before it, so any claim here covers them too.
    const uint64_t synced =
        std::max(wal.listed.final_size_bytes.value_or(0), scanner->SyncedBytesClaimedAhead());
    const uint64_t replayed =
        is_reached && reached_->path == wal.path ? reached_->offset : kWalHeaderBytes;
    return synced > replayed ? SyncedDataMissing() : absl::OkStatus();
  }

 private:
  struct Position {
    std::filesystem::path path;
    uint64_t offset;
  };

  absl::Status ReadRecords(WalScanner& scanner, const OpenWal& wal) {
    const std::filesystem::path& path = wal.path;
    uint64_t offset = scanner.offset();
    for (; const std::optional<WalRecord> record = scanner.Next(); offset = scanner.offset()) {
      if (record->type == WalRecordType::kLink && reached_.has_value() &&
          record->number != reached_->offset) {
        ended_ = true;
        return ByteReader(record->body).Varint() > reached_->offset ? SyncedDataMissing()
                                                                    : absl::OkStatus();
      }
      if (record->type == WalRecordType::kBatch) {
        absl::Status values = OpenValues(*record, wal.listed.final_size_bytes.has_value());
        if (absl::IsDataLoss(values) || absl::IsAborted(values)) {
          missing_value_ = std::move(values);
          ended_ = outcome_.lacks_a_value = true;
          break;
        }
        SIFTDB_RETURN_IF_ERROR(values);
      }
      if (record->type <= WalRecordType::kBatch)
        SIFTDB_RETURN_IF_ERROR(InFile(TakeCommit(*record), path, offset));
    }
    reached_ = {path, offset};
    return absl::OkStatus();
  }

  // Null if the write is in a table already, or its family has been dropped.
  FamilyContents* Unflushed(FamilyId id, Sequence sequence) const {
    const auto family = std::ranges::lower_bound(families_, id, {}, &FamilyContents::id);
    return family != families_.end() && family->id == id && sequence > family->flushed_sequence
               ? &*family
               : nullptr;
  }

  absl::Status OpenValues(const WalRecord& batch, bool is_sealed) {
    absl::Status outcome;
    Sequence next{batch.number};
    ForEachChange(batch.body, [&](const Change& change) {
      const Entry entry{std::exchange(next, next + 1), change.kind, change.value};
      FamilyContents* const family =
          entry.is_ref() ? Unflushed(change.family, entry.sequence) : nullptr;
      if (family != nullptr && outcome.ok())
        outcome = AboutKey(OpenValue(*family, change.key, entry.ref(), is_sealed), change.key,
                           family->name);
    });
    return outcome;
  }

  // A sealed log's value files were finished before it. Any other may have holes, so each value is
  // read.
  absl::Status OpenValue(FamilyContents& family, std::string_view key, const ValueRef& ref,
                         bool is_sealed) {
    const FileNumber number{Raw(ref.address.origin)};
    std::shared_ptr<ValueFile>& file = value_files_[number];
    const bool is_new = file == nullptr;
    if (is_new) {
      tables_.file_numbers().SkipTo(FileNumber{Raw(number) + 1});  // also if a power loss took it
      SIFTDB_ASSIGN_OR_RETURN(file, is_sealed ? ValueFile::Open(tables_, number, nullptr)
                                              : ValueFile::Unfinished(tables_, number));
    }
    if (!is_sealed) SIFTDB_RETURN_IF_ERROR(file->Read(key, ref, {}, CacheUse::kNone, value_));
    if (is_new) family.value_files.push_back(file);
    return absl::OkStatus();
  }

  absl::Status TakeCommit(const WalRecord& record) {
    // An event that the manifest lacks was cut short, and no commit is made after one that failed.
    if (has_void_event_) return absl::DataLossError("the manifest is older than this log");
    const Sequence first{record.number};
    bool sound = first > outcome_.last_sequence && first <= kMaxSequence;
    if (sound && record.type == WalRecordType::kBatch) sound = AddChanges(first, record.body);
    if (!sound) return absl::DataLossError("a log record is malformed");
    if (record.type == WalRecordType::kBatch) return absl::OkStatus();

    SIFTDB_ASSIGN_OR_RETURN(const WalEvent event, WalEvent::Decode(record.body));
    outcome_.last_sequence = first + (event.sequence_count - 1);
    if (outcome_.last_sequence > kMaxSequence)
      return absl::DataLossError("a log record is malformed");
    has_void_event_ = first > manifest_.last_event_sequence;
    return absl::OkStatus();
  }

  bool AddChanges(Sequence sequence, std::string_view changes) {
    bool sound = true;
    const bool decoded = ForEachChange(changes, [&](const Change& change) {
      sound = sound && change.family < manifest_.next_family_id && sequence <= kMaxSequence;
      if (!sound) return;
      const Entry entry{sequence, change.kind, change.value};
      if (const FamilyContents* const family = Unflushed(change.family, sequence)) {
        family->memtable->Add(change.key, entry);
        outcome_.has_deadlines |= entry.expires();
      }
      outcome_.last_sequence = sequence;
      sequence = sequence + 1;
    });
    return decoded && sound;
  }

  absl::Status SyncedDataMissing() const {
    if (!missing_value_.ok()) return missing_value_;
    return InFile(absl::DataLossError("synced log records are damaged or missing"), reached_->path,
                  reached_->offset);
  }

  const std::span<FamilyContents> families_;
  TableCache& tables_;
  const ManifestCounters manifest_;
  Replayed outcome_;
  std::optional<Position> reached_;  // the end of the unbroken history so far
  bool ended_ = false;               // a gap follows it
  bool has_void_event_ = false;
  std::map<FileNumber, std::shared_ptr<ValueFile>> value_files_;
  std::string value_;
  absl::Status missing_value_;
};

}  // namespace

absl::StatusOr<std::vector<OpenWal>> OpenWals(Directory& directory, const ManifestState& state) {
  std::vector<OpenWal> wals;
  for (const auto& [number, listed] : state.wals) {
    const std::string name = FileName{FileKind::kWal, number, state.database}.ToString();
    SIFTDB_ASSIGN_OR_RETURN(auto file, directory.Open(name, ReadMode::kCached));
    wals.push_back({listed, directory.path() / name, std::move(file)});
  }
  return wals;
}

absl::StatusOr<Replayed> ReplayWals(std::span<const OpenWal> wals,
                                    std::span<FamilyContents> families, TableCache& tables,
                                    const ManifestCounters& manifest) {
  Replay replay(families, tables, manifest);
  for (const OpenWal& wal : wals) {
    SIFTDB_ASSIGN_OR_RETURN(const std::string bytes, ReadAll(*wal.file));
    SIFTDB_RETURN_IF_ERROR(replay.AddWal(wal, bytes));
  }
  return replay.outcome();
}

}  // namespace siftdb::internal
