#include "db/recovery/salvage/log_scan.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/wal/wal_scanner.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// What the first record of the next log says of a log.
struct LogLink {
  uint64_t size_bytes = 0;
  uint64_t synced_bytes = 0;
};

class LogScanner {
 public:
  explicit LogScanner(const StoredLog& log) : log_(log) {}

  absl::Status Read() {
    absl::StatusOr<ReadableContents> contents = log_.ReadWhatCanBe();
    absl::Status problem = contents.ok() ? FindId(contents->bytes) : contents.status();
    if (!problem.ok() && !IsDamage(problem)) return problem;
    if (!problem.ok()) scan_.gaps.push_back({DamageOf(log_.path, problem), /*was_synced=*/true});
    if (!contents.ok()) return absl::OkStatus();
    // At the end of a log, their zeros would pass for space that was never used.
    for (const Damage& sectors : contents->unreadable)
      scan_.gaps.push_back({sectors, /*was_synced=*/true});
    scan_.bytes = std::make_shared<std::string>(std::move(contents->bytes));
    return FindRecords(*scan_.bytes);
  }

  const LogLink& link() const { return link_; }

  bool has_commits() const { return last_commit_.has_value(); }

  // A log is synced only after all of those before it.
  bool has_been_synced() const { return synced_bytes_ > 0 || sealed_bytes() > kWalHeaderBytes; }

  LogScan Finish(const LogLink& next, bool commits_follow, bool is_synced_later) && {
    const uint64_t sealed = sealed_bytes();
    const uint64_t synced = std::max({synced_bytes_, sealed, next.synced_bytes});
    const uint64_t size = std::max({written_bytes_, sealed, next.size_bytes});
    scan_.synced_bytes = is_synced_later ? end_ : synced;
    if (scan_.bytes != nullptr && size > end_) holes_.push_back({end_, size - end_});
    for (const Hole& hole : holes_) {
      const std::string changes =
          hole.changes ? absl::StrCat(", which held up to ", *hole.changes, " changes") : "";
      scan_.gaps.push_back(
          {{log_.path, hole.offset,
            absl::StrCat(hole.size, " bytes of log records are damaged or missing", changes)},
           hole.offset < synced,
           hole.offset >= synced && hole.offset == end_ && !commits_follow});
    }
    for (LoggedEvent& event : scan_.events)
      event.is_confirmed = commits_follow || Raw(event.sequence) < last_commit_->number;
    return std::move(scan_);
  }

 private:
  struct Hole {
    uint64_t offset;
    uint64_t size;
    std::optional<uint64_t> changes = {};
  };

  uint64_t sealed_bytes() const {
    return log_.listed ? log_.listed->final_size_bytes.value_or(0) : 0;
  }

  // Damage to the header seldom touches the id, and the manifest has it too.
  absl::Status FindId(std::string_view bytes) {
    id_ = log_.listed ? log_.listed->id : ByteReader(bytes).Fixed<WalId>();
    return InFile(WalScanner::Open(bytes, id_).status(), log_.path, 0);
  }

  absl::Status FindRecords(std::string_view bytes) {
    WalScanner scanner(bytes, id_);
    written_bytes_ = scanner.written_bytes();
    while (scanner.SkipGap()) {
      if (scanner.offset() > end_) holes_.push_back({end_, scanner.offset() - end_});
      for (end_ = scanner.offset(); const auto record = scanner.Next(); end_ = scanner.offset())
        SIFTDB_RETURN_IF_ERROR(Take(*record));
    }
    return absl::OkStatus();
  }

  // `end_` is where the record starts.
  absl::Status Take(const WalRecord& record) {
    synced_bytes_ = std::max(synced_bytes_, record.synced_bytes);
    if (record.type == WalRecordType::kLink)
      link_ = {record.number, ByteReader(record.body).Varint()};
    if (record.type > WalRecordType::kBatch) return absl::OkStatus();
    if (holes_.size() > counted_holes_ && has_commits())
      holes_.back().changes = record.number - std::min(NextSequence(), record.number);
    counted_holes_ = holes_.size();
    if (record.type == WalRecordType::kBatch) {
      scan_.batches.push_back(record);
    } else if (absl::StatusOr<WalEvent> event = WalEvent::Decode(record.body); event.ok()) {
      scan_.events.push_back({*std::move(event), Sequence{record.number}});
    } else {
      const absl::Status problem = InFile(event.status(), log_.path, end_);
      scan_.gaps.push_back({DamageOf(log_.path, problem), /*was_synced=*/true});
      return IsDamage(problem) ? absl::OkStatus() : problem;
    }
    last_commit_ = record;
    return absl::OkStatus();
  }

  // The first that the last commit did not take.
  uint64_t NextSequence() const {
    uint64_t next = last_commit_->number;
    if (last_commit_->type == WalRecordType::kEvent)
      return next + scan_.events.back().sequence_count;
    ForEachChange(last_commit_->body, [&](const Change&) { ++next; });
    return next;
  }

  const StoredLog& log_;
  WalId id_{};
  LogScan scan_;
  std::vector<Hole> holes_;
  size_t counted_holes_ = 0;
  uint64_t end_ = kWalHeaderBytes;  // of the last intact record
  uint64_t written_bytes_ = 0;
  uint64_t synced_bytes_ = 0;
  LogLink link_;
  std::optional<WalRecord> last_commit_;
};

}  // namespace

void LogScan::ForEachChange(absl::FunctionRef<void(const Change&, const Entry&)> visit) const {
  for (const WalRecord& batch : batches)
    ForEachLoggedChange(batch.body, Sequence{batch.number}, visit);
}

absl::StatusOr<std::vector<LogScan>> ScanLogs(std::span<const StoredLog> logs) {
  // A record that was being written as it was read looks like damage, but only once.
  constexpr int kMaxAttempts = 100;
  std::vector<std::pair<std::string, std::optional<uint64_t>>> earlier;
  for (int attempt = 1;; ++attempt) {
    std::vector<LogScanner> scanners(logs.begin(), logs.end());
    for (LogScanner& scanner : scanners) SIFTDB_RETURN_IF_ERROR(scanner.Read());
    std::vector<LogScan> scans;
    decltype(earlier) places;
    for (size_t i = 0; i < logs.size(); ++i) {
      const LogLink next = i + 1 < logs.size() ? scanners[i + 1].link() : LogLink();
      const auto later = std::span(scanners).subspan(i + 1);
      const bool commits_follow = std::ranges::any_of(later, &LogScanner::has_commits);
      const bool is_synced_later = std::ranges::any_of(later, &LogScanner::has_been_synced);
      scans.push_back(std::move(scanners[i]).Finish(next, commits_follow, is_synced_later));
      for (const LogGap& gap : scans.back().gaps) {
        if (!gap.is_torn_end) places.emplace_back(gap.damage.file, gap.damage.offset);
      }
    }
    if (places.empty() || places == earlier || attempt == kMaxAttempts) return scans;
    earlier = std::move(places);
  }
}

}  // namespace siftdb::internal
