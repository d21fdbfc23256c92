#include "tools/salvage/log_scan.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

using internal::WalRecord;
using internal::WalRecordType;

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
    if (!problem.ok()) scan_.gaps.push_back({Damage::Of(log_.path, problem), /*was_synced=*/true});
    if (!contents.ok()) return absl::OkStatus();
    // At the end of a log, their zeros would pass for space that was never used.
    for (const Damage& sectors : contents->unreadable)
      scan_.gaps.push_back({sectors, /*was_synced=*/true});
    scan_.bytes = std::make_shared<std::string>(std::move(contents->bytes));
    FindRecords(*scan_.bytes);
    return absl::OkStatus();
  }

  const LogLink& link() const { return link_; }

  bool has_batches() const { return !scan_.batches.empty(); }

  LogScan Finish(const LogLink& next, bool batches_follow) && {
    const uint64_t sealed = log_.listed ? log_.listed->final_size_bytes.value_or(0) : 0;
    const uint64_t synced = std::max({synced_bytes_, sealed, next.synced_bytes});
    const uint64_t size = std::max({written_bytes_, sealed, next.size_bytes});
    if (scan_.bytes != nullptr && size > end_) holes_.push_back({end_, size - end_});
    for (const Hole& hole : holes_) {
      const std::string changes =
          hole.changes ? absl::StrCat(", which held up to ", *hole.changes, " changes") : "";
      scan_.gaps.push_back(
          {{log_.path, hole.offset,
            absl::StrCat(hole.size, " bytes of log records are damaged or missing", changes)},
           hole.offset < synced,
           hole.offset >= synced && hole.offset == end_ && !batches_follow});
    }
    return std::move(scan_);
  }

 private:
  struct Hole {
    uint64_t offset;
    uint64_t size;
    std::optional<uint64_t> changes = {};
  };

  // Damage to the header seldom touches the id, and the manifest has it too.
  absl::Status FindId(std::string_view bytes) {
    id_ = log_.listed ? log_.listed->id : internal::ByteReader(bytes).Fixed<internal::WalId>();
    const absl::StatusOr<internal::WalId> stated = internal::DecodeWalHeader(bytes);
    const absl::Status problem =
        stated.ok() && *stated != id_
            ? absl::DataLossError("this is not the log that the manifest lists")
            : stated.status();
    return internal::InFile(problem, log_.path, 0);
  }

  void FindRecords(std::string_view bytes) {
    // No record starts in the zeros that a mapped log has reserved.
    written_bytes_ = bytes.find_last_not_of('\0') + 1;
    for (uint64_t offset = end_; offset < written_bytes_;) {
      const std::optional<WalRecord> record = DecodeWalRecord(bytes, id_, offset);
      if (!record.has_value()) {
        ++offset;
        continue;
      }
      if (offset > end_) holes_.push_back({end_, offset - end_});
      offset = end_ = record->body.end() - bytes.begin();
      Take(*record);
    }
  }

  void Take(const WalRecord& record) {
    synced_bytes_ = std::max(synced_bytes_, record.synced_bytes);
    if (record.type == WalRecordType::kLink)
      link_ = {record.number, internal::ByteReader(record.body).Varint()};
    if (record.type != WalRecordType::kBatch) return;
    if (holes_.size() > counted_holes_ && !scan_.batches.empty()) {
      uint64_t next = scan_.batches.back().number;
      internal::ForEachChange(scan_.batches.back().body, [&](const internal::Change&) { ++next; });
      holes_.back().changes = record.number - std::min(next, record.number);
    }
    counted_holes_ = holes_.size();
    scan_.batches.push_back(record);
  }

  const StoredLog& log_;
  internal::WalId id_{};
  LogScan scan_;
  std::vector<Hole> holes_;
  size_t counted_holes_ = 0;
  uint64_t end_ = internal::kWalHeaderBytes;  // of the last intact record
  uint64_t written_bytes_ = 0;
  uint64_t synced_bytes_ = 0;
  LogLink link_;
};

}  // namespace

void LogScan::ForEachChange(
    absl::FunctionRef<void(const internal::Change&, internal::Sequence)> visit) const {
  for (const WalRecord& batch : batches) {
    uint64_t sequence = batch.number;
    internal::ForEachChange(batch.body, [&](const internal::Change& change) {
      visit(change, internal::Sequence{sequence++});
    });
  }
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
      const bool batches_follow =
          std::ranges::any_of(std::span(scanners).subspan(i + 1), &LogScanner::has_batches);
      scans.push_back(std::move(scanners[i]).Finish(next, batches_follow));
      for (const LogGap& gap : scans.back().gaps) {
        if (!gap.is_torn_end) places.emplace_back(gap.damage.file, gap.damage.offset);
      }
    }
    if (places.empty() || places == earlier || attempt == kMaxAttempts) return scans;
    earlier = std::move(places);
  }
}

}  // namespace siftdb::tools
