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
#include "db/format/file_names.h"
#include "db/format/key_errors.h"
#include "db/format/wal_format.h"
#include "db/recovery/commit_replay.h"
#include "db/wal/wal_scanner.h"
#include "table/read/block_access.h"
#include "util/base/coding.h"
#include "util/base/status.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {
namespace {

class Replay {
 public:
  explicit Replay(CommitReplay& commits) : commits_(commits) {}

  Replayed Finish() && {
    outcome_.last_sequence = commits_.last_sequence();
    outcome_.last_skipped = commits_.last_skipped();
    outcome_.has_deadlines = commits_.has_deadlines();
    return std::move(outcome_);
  }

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
    if (outcome_.wals.empty()) NoteProgress(wal, offset);
    for (; const std::optional<WalRecord> record = scanner.Next(); offset = scanner.offset()) {
      if (record->type == WalRecordType::kLink && reached_.has_value() &&
          record->number != reached_->offset) {
        ended_ = true;
        return ByteReader(record->body).Varint() > reached_->offset ? SyncedDataMissing()
                                                                    : absl::OkStatus();
      }
      if (record->type == WalRecordType::kBatch) {
        absl::Status values = commits_.OpenValues(*record, wal.listed.final_size_bytes.has_value());
        if (absl::IsDataLoss(values) || absl::IsAborted(values)) {
          missing_value_ = std::move(values);
          ended_ = outcome_.lacks_a_value = true;
          break;
        }
        SIFTDB_RETURN_IF_ERROR(values);
      }
      if (record->type <= WalRecordType::kBatch)
        SIFTDB_RETURN_IF_ERROR(InFile(TakeCommit(*record), path, offset));
      if (!has_void_event_) NoteProgress(wal, scanner.offset());
    }
    reached_ = {path, offset};
    return absl::OkStatus();
  }

  absl::Status TakeCommit(const WalRecord& record) {
    // An event that the manifest lacks was cut short, and no commit is made after one that failed.
    if (has_void_event_) return absl::DataLossError("the manifest is older than this log");
    has_void_event_ = commits_.IsVoid(record);
    return commits_.Take(record);
  }

  void NoteProgress(const OpenWal& wal, uint64_t offset) {
    std::vector<KeptWal>& wals = outcome_.wals;
    if (wals.empty() || wals.back().number != wal.listed.number) wals.emplace_back();
    wals.back() = {wal.listed.number, wal.listed.id, offset, commits_.last_sequence()};
  }

  absl::Status SyncedDataMissing() const {
    if (!missing_value_.ok()) return missing_value_;
    return SyncedRecordsMissing(reached_->path, reached_->offset);
  }

  CommitReplay& commits_;
  Replayed outcome_;
  std::optional<Position> reached_;  // the end of the unbroken history so far
  bool ended_ = false;               // a gap follows it
  bool has_void_event_ = false;

  absl::Status missing_value_;
};

}  // namespace

absl::StatusOr<OpenWal> OpenWal::Of(Directory& directory, DatabaseId database,
                                    const WalMetadata& listed) {
  const std::string name = FileName{FileKind::kWal, listed.number, database}.ToString();
  SIFTDB_ASSIGN_OR_RETURN(auto file, directory.Open(name, ReadMode::kCached));
  return OpenWal{listed, directory.path() / name, std::move(file)};
}

absl::StatusOr<std::vector<OpenWal>> OpenWals(Directory& directory, const ManifestState& state,
                                              FileNumber first) {
  std::vector<OpenWal> wals;
  for (auto wal = state.wals.lower_bound(first); wal != state.wals.end(); ++wal) {
    SIFTDB_ASSIGN_OR_RETURN(wals.emplace_back(),
                            OpenWal::Of(directory, state.database, wal->second));
  }
  return wals;
}

absl::Status SyncedRecordsMissing(const std::filesystem::path& path, uint64_t offset) {
  return InFile(absl::DataLossError("synced log records are damaged or missing"), path, offset);
}

absl::StatusOr<Replayed> ReplayWals(std::span<const OpenWal> wals,
                                    std::span<FamilyContents> families, TableCache& tables,
                                    const ManifestCounters& manifest) {
  const auto find = [&](FamilyId id) {
    const auto family = std::ranges::lower_bound(families, id, {}, &FamilyContents::id);
    return family != families.end() && family->id == id ? &*family : nullptr;
  };
  CommitReplay commits(find, tables, manifest, Sequence{});
  Replay replay(commits);
  for (const OpenWal& wal : wals) {
    SIFTDB_ASSIGN_OR_RETURN(const std::string bytes, ReadAll(*wal.file));
    SIFTDB_RETURN_IF_ERROR(replay.AddWal(wal, bytes));
  }
  return std::move(replay).Finish();
}

}  // namespace siftdb::internal
