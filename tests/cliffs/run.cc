#include "tests/cliffs/run.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/api/open.h"
#include "db/format/file_names.h"
#include "siftdb/db.h"
#include "siftdb/event.h"
#include "siftdb/memory_file_system.h"
#include "siftdb/merge_operator.h"
#include "tests/cliffs/family_driver.h"
#include "util/base/clock.h"
#include "util/base/status.h"
#include "util/fs/file_system.h"
#include "util/sync/executor.h"

namespace siftdb::test {
namespace {

constexpr char kDatabasePath[] = "/db";
constexpr int kSecondsToRest = 5;

// Runs tasks inline, and the periodic chore when it is told to.
class TickedExecutor final : public internal::Executor {
 public:
  void Run(std::function<void()> task) override { task(); }
  void Repeat(std::chrono::milliseconds, std::function<void()> chore) override {
    chore_ = std::move(chore);
  }
  void Tick() { chore_(); }

 private:
  std::function<void()> chore_;
};

// Its steady time moves with its calendar time. A database would not believe the calendar alone.
class SteppedClock final : public internal::Clock {
 public:
  std::chrono::steady_clock::time_point Now() override {
    return std::chrono::steady_clock::time_point(elapsed_);
  }
  void Sleep(std::chrono::nanoseconds) override {}
  internal::WallTime WallNow() override {
    return std::chrono::sys_days(std::chrono::year(2020) / 1 / 1) + elapsed_;
  }
  void set_elapsed(std::chrono::milliseconds elapsed) { elapsed_ = elapsed; }

 private:
  std::chrono::milliseconds elapsed_{0};
};

uint64_t TableBytesWritten(const Stats& stats) {
  return stats.flush_bytes_written + stats.compaction_bytes_written + stats.value_bytes_written;
}

class ScenarioRun {
 public:
  ScenarioRun(const Scenario& scenario, uint64_t size_bytes)
      : scenario_(scenario), size_bytes_(size_bytes) {}

  absl::StatusOr<Counts> Run() {
    SIFTDB_RETURN_IF_ERROR(Open());
    SIFTDB_RETURN_IF_ERROR(Load());
    if (scenario_.leaks_snapshot) snapshot_ = db_->GetSnapshot();
    for (FamilyDriver& driver : drivers_) SIFTDB_RETURN_IF_ERROR(driver.RunPurge());
    if (!scenario_.leaks_snapshot) snapshot_.reset();
    SIFTDB_RETURN_IF_ERROR(NotePeaks());
    Rest();
    SIFTDB_ASSIGN_OR_RETURN(counts_.disk_bytes, FileBytes(std::nullopt));
    SIFTDB_RETURN_IF_ERROR(db_->Flush());
    Rest();
    for (size_t i = 0; i < drivers_.size(); ++i) NoteAtRest(drivers_[i], counts_.families[i]);
    Rest();
    for (size_t i = 0; i < drivers_.size(); ++i) {
      counts_.families[i].bytes_written_while_idle =
          TableBytesWritten(drivers_[i].family().GetStats()) -
          counts_.families[i].table_bytes_written;
      SIFTDB_RETURN_IF_ERROR(drivers_[i].Verify());
    }
    SIFTDB_RETURN_IF_ERROR(watch_status_);
    for (const auto& [name, bytes] : written_files_) counts_.file_bytes_written += bytes;
    return counts_;
  }

 private:
  absl::Status Open() {
    const Options options = {
        .write_buffer_size = scenario_.write_buffer_bytes,
        .on_event = [this](const Event&) { watch_status_.Update(NoteWrittenFiles()); },
        .file_system = files_};
    internal::Environment environment = internal::Environment::For(options);
    environment.clock = &clock_;
    environment.executor = executor_;
    environment.background_threads = 2;
    environment.least_edit_log_bytes = kCliffBufferBytes / 4;
    SIFTDB_RETURN_IF_ERROR(environment.file_system->CreateDirectories("/load"));
    SIFTDB_RETURN_IF_ERROR(environment.file_system->CreateDirectories(kDatabasePath));
    SIFTDB_ASSIGN_OR_RETURN(directory_, environment.file_system->OpenDirectory(kDatabasePath));
    SIFTDB_ASSIGN_OR_RETURN(db_, internal::OpenDatabase(kDatabasePath, options, environment));

    for (const FamilyMix& mix : scenario_.families) weights_.push_back(mix.weight);
    const uint64_t all_weight = std::reduce(weights_.begin(), weights_.end());
    for (const FamilyMix& mix : scenario_.families) {
      SIFTDB_ASSIGN_OR_RETURN(Family family,
                              db_->CreateFamily(absl::StrCat(drivers_.size()),
                                                {.write_buffer_size = scenario_.write_buffer_bytes,
                                                 .merge_operator = AppendOperator()}));
      drivers_.emplace_back(
          std::move(family), mix,
          FamilyDriver::Setup{.seed = random_(),
                              .expected_bytes = size_bytes_ * mix.weight / all_weight,
                              .run_time = TimeToPut(size_bytes_),
                              .files = files_,
                              .clock = &clock_});
    }
    counts_.families.resize(drivers_.size());
    return absl::OkStatus();
  }

  std::chrono::milliseconds TimeToPut(uint64_t bytes) const {
    return std::chrono::milliseconds(bytes * 1000 / scenario_.bytes_per_second);
  }

  absl::Status Load() {
    const uint64_t snapshot_bytes = size_bytes_ * scenario_.snapshot_percent / 100;
    for (uint64_t bytes = 0; bytes < size_bytes_;) {
      FamilyDriver& driver = drivers_[DrawWeighted(random_, weights_)];
      const uint64_t driver_before = driver.bytes_put();
      SIFTDB_RETURN_IF_ERROR(driver.Step());
      const uint64_t before = std::exchange(bytes, bytes + driver.bytes_put() - driver_before);
      const auto has_passed = [&](uint64_t period) {
        return period > 0 && bytes / period != before / period;
      };
      if (has_passed(snapshot_bytes)) snapshot_ = db_->GetSnapshot();
      if (has_passed(scenario_.bytes_per_flush)) SIFTDB_RETURN_IF_ERROR(driver.family().Flush());
      if (has_passed(kCliffBufferBytes / 2)) SIFTDB_RETURN_IF_ERROR(NotePeaks());
      if (has_passed(kCliffBufferBytes)) {
        clock_.set_elapsed(TimeToPut(bytes));
        for (FamilyDriver& each : drivers_) each.Expire();
      }
      if (has_passed(scenario_.bytes_per_second)) executor_->Tick();
    }
    return absl::OkStatus();
  }

  // The calendar stands still, so that what is alive stays the same.
  void Rest() {
    for (int second = 0; second < kSecondsToRest; ++second) executor_->Tick();
  }

  absl::Status NotePeaks() {
    for (size_t i = 0; i < drivers_.size(); ++i) {
      const Stats stats = drivers_[i].family().GetStats();
      FamilyCounts& counts = counts_.families[i];
      counts.peak_memtable_bytes = std::max(counts.peak_memtable_bytes, stats.memtable_bytes);
      counts.peak_runs = std::max(counts.peak_runs, stats.sorted_runs);
    }
    SIFTDB_ASSIGN_OR_RETURN(const uint64_t log_bytes, FileBytes(internal::FileKind::kWal));
    counts_.peak_log_bytes = std::max(counts_.peak_log_bytes, log_bytes);
    return absl::OkStatus();
  }

  static void NoteAtRest(FamilyDriver& driver, FamilyCounts& counts) {
    const Stats stats = driver.family().GetStats();
    counts.bytes_put = driver.bytes_put();
    counts.seeks = driver.seeks();
    counts.popped_keys = driver.popped_keys();
    counts.deaths = driver.live().deaths();
    counts.live_bytes = driver.live().TotalBytes();
    counts.live_keys = driver.live().keys().size();
    counts.table_bytes_written = TableBytesWritten(stats);
    counts.dead_keys_skipped = stats.dead_keys_skipped;
    counts.table_bytes = stats.table_bytes;
    counts.value_file_bytes = stats.value_file_bytes;
    counts.tables = stats.tables;
    counts.index_and_filter_bytes = stats.index_bytes + stats.filter_bytes;
  }

  // `Stats` counts only the tables of the levels, so this looks at the disk after every job.
  absl::Status NoteWrittenFiles() {
    SIFTDB_ASSIGN_OR_RETURN(const std::vector<std::string> names, directory_->List());
    for (const std::string& name : names) {
      if (name.ends_with(".sst") && written_files_.contains(name)) continue;
      const std::optional<internal::FileName> parsed = internal::FileName::Parse(name);
      if (!parsed.has_value() || parsed->kind == internal::FileKind::kWal) continue;
      SIFTDB_ASSIGN_OR_RETURN(written_files_[name], SizeOf(name));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<uint64_t> SizeOf(const std::string& name) const {
    SIFTDB_ASSIGN_OR_RETURN(const auto file, directory_->Open(name, internal::ReadMode::kCached));
    return file->Size();
  }

  // Of the files of one kind, or of all.
  absl::StatusOr<uint64_t> FileBytes(std::optional<internal::FileKind> kind) const {
    SIFTDB_ASSIGN_OR_RETURN(const std::vector<std::string> names, directory_->List());
    uint64_t total = 0;
    for (const std::string& name : names) {
      const std::optional<internal::FileName> parsed = internal::FileName::Parse(name);
      if (kind.has_value() && (!parsed.has_value() || parsed->kind != kind)) continue;
      SIFTDB_ASSIGN_OR_RETURN(const uint64_t bytes, SizeOf(name));
      total += bytes;
    }
    return total;
  }

  const Scenario& scenario_;
  const uint64_t size_bytes_;
  std::mt19937_64 random_{scenario_.seed};
  SteppedClock clock_;
  const std::shared_ptr<TickedExecutor> executor_ = std::make_shared<TickedExecutor>();
  const std::shared_ptr<MemoryFileSystem> files_ = std::make_shared<MemoryFileSystem>();
  std::shared_ptr<internal::Directory> directory_;
  std::map<std::string, uint64_t> written_files_;
  absl::Status watch_status_;
  std::unique_ptr<DB> db_;
  std::vector<FamilyDriver> drivers_;
  std::vector<uint64_t> weights_;
  std::optional<Snapshot> snapshot_;
  Counts counts_;
};

}  // namespace

absl::StatusOr<Counts> RunScenario(const Scenario& scenario, uint64_t size_bytes) {
  return ScenarioRun(scenario, size_bytes).Run();
}

}  // namespace siftdb::test
