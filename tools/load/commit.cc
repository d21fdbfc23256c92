#include "tools/load/commit.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tools/files/stop_signals.h"
#include "tools/files/whole_file.h"
#include "tools/report/progress.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

// Cuts a stream of keys into standalone tables.
class TableSeries {
 public:
  TableSeries(std::filesystem::path directory, const FamilyOptions& family, uint64_t total_bytes)
      : directory_(std::move(directory)),
        options_{.filter = family.filter,
                 .compression = family.last_level_compression.value_or(family.compression)},
        // As large as the family's own, unless that would make more than an ingest takes.
        table_bytes_(std::max(family.write_buffer_size / 2, total_bytes / (kMaxIngestFiles - 1))) {}

  absl::Status Put(std::string_view key, std::string_view value) {
    const bool is_full = writer_.has_value() && writer_->size_bytes() >= table_bytes_;
    if (is_full && paths_.size() < kMaxIngestFiles) SIFTDB_RETURN_IF_ERROR(FinishTable());
    if (!writer_.has_value()) {
      paths_.push_back(directory_ / absl::StrCat(paths_.size(), ".sst"));
      SIFTDB_ASSIGN_OR_RETURN(writer_, TableWriter::Create(paths_.back(), options_));
    }
    return writer_->Put(key, value);
  }

  absl::Status FinishTable() {
    return writer_.has_value() ? std::exchange(writer_, {})->Finish() : absl::OkStatus();
  }

  const std::vector<std::filesystem::path>& paths() const { return paths_; }

 private:
  const std::filesystem::path directory_;
  const TableOptions options_;
  const uint64_t table_bytes_;
  std::vector<std::filesystem::path> paths_;
  std::optional<TableWriter> writer_;
};

absl::StatusOr<uint64_t> DrainInto(SortedRecords sorted, const LoadTally& tally, RecordSink sink) {
  Progress progress("writing", Progress::Unit::kKeys, tally.rows);
  uint64_t keys = 0;
  SIFTDB_RETURN_IF_ERROR(sorted([&](std::string_view key, std::string_view value) {
    progress.Set(++keys);
    return StopSignals::Arrived() ? StopSignals::Check() : sink(key, value);
  }));
  return keys;
}

// Ingested keys never expire, so these go through the log.
absl::StatusOr<uint64_t> CommitAsBatch(SortedRecords sorted, const LoadTally& tally, Family& family,
                                       size_t memory_bytes) {
  // The batch, its copy with deadlines, and the memtable.
  const uint64_t needed_bytes = 4 * (tally.bytes + 32 * tally.rows);
  if (needed_bytes > memory_bytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the family has a time to live, so the load is one batch and needs --memory ",
                     (needed_bytes >> 20) + 1, "MiB; give that, or load the file in parts"));
  }
  WriteBatch batch;
  SIFTDB_ASSIGN_OR_RETURN(
      const uint64_t keys,
      DrainInto(sorted, tally, [&](std::string_view key, std::string_view value) {
        batch.Put(key, value);
        return absl::OkStatus();
      }));
  SIFTDB_RETURN_IF_ERROR(family.Write(batch, {.sync = true}));
  return keys;
}

}  // namespace

absl::StatusOr<uint64_t> CommitLoad(SortedRecords sorted, const LoadTally& tally, Family& family,
                                    const std::filesystem::path& scratch, size_t memory_bytes) {
  SIFTDB_ASSIGN_OR_RETURN(const FamilyOptions options, family.GetFamilyOptions());
  if (options.time_to_live != kForever) return CommitAsBatch(sorted, tally, family, memory_bytes);

  TableSeries tables(scratch, options, tally.bytes);
  SIFTDB_ASSIGN_OR_RETURN(
      const uint64_t keys,
      DrainInto(sorted, tally, [&](std::string_view key, std::string_view value) {
        return tables.Put(key, value);
      }));
  SIFTDB_RETURN_IF_ERROR(tables.FinishTable());
  SIFTDB_RETURN_IF_ERROR(StopSignals::Check());
  // A copy, unlike a link, says which family it is of and how new, which a repair may need.
  const Progress progress = Progress::OfReading("ingesting", 2 * TotalFileBytes(tables.paths()));
  SIFTDB_RETURN_IF_ERROR(family.Ingest(tables.paths()));
  return keys;
}

void SettleLoad(DB& db) {
  const Progress progress = Progress::OfReading("compacting", 0);
  for (;;) {
    const Stats stats = db.GetStats();
    if (stats.compaction_debt_bytes == 0 || !stats.write_error.ok() || StopSignals::Arrived())
      return;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

}  // namespace siftdb::tools
