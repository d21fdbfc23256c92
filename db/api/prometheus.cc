#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "siftdb/stats.h"
#include "util/base/status.h"

namespace siftdb {
namespace {

template <typename Owner>
struct Metric {
  std::string_view name;  // one that ends in "_total" is a counter
  uint64_t Owner::*value;
  std::string_view help;
};

constexpr Metric<Stats> kMetrics[] = {
    {"filter_checks_total", &Stats::filter_checks, "Table filters asked"},
    {"filter_negatives_total", &Stats::filter_negatives, "Filters that said no"},
    {"filter_false_positives_total", &Stats::filter_false_positives, "Filters that were fooled"},
    {"prefix_filter_checks_total", &Stats::prefix_filter_checks, "Prefix filters asked"},
    {"prefix_filter_negatives_total", &Stats::prefix_filter_negatives, "Tables that scans skipped"},
    {"data_block_reads_total", &Stats::data_block_reads, "Data blocks that reads needed"},
    {"cache_hits_total", &Stats::cache_hits, "Blocks found in the cache"},
    {"cache_misses_total", &Stats::cache_misses, "Blocks read from files"},
    {"dead_keys_skipped_total", &Stats::dead_keys_skipped, "Dead keys that iterators passed"},
    {"log_written_bytes_total", &Stats::log_bytes_written, "Bytes appended to logs"},
    {"log_syncs_total", &Stats::log_syncs, "Syncs of the log"},
    {"flushes_total", &Stats::flushes, "Write buffers flushed"},
    {"flush_written_bytes_total", &Stats::flush_bytes_written, "Table bytes from flushes"},
    {"compactions_total", &Stats::compactions, "Compactions finished"},
    {"compaction_written_bytes_total", &Stats::compaction_bytes_written, "Table bytes rewritten"},
    {"large_value_reads_total", &Stats::large_value_reads, "Values read from value files"},
    {"value_written_bytes_total", &Stats::value_bytes_written, "Value file bytes from writes"},
    {"value_files", &Stats::value_files, "Live value files"},
    {"value_file_bytes", &Stats::value_file_bytes, "Size of the live value files"},
    {"dead_value_bytes", &Stats::dead_value_bytes, "Garbage in the value files"},
    {"tables", &Stats::tables, "Live tables"},
    {"table_bytes", &Stats::table_bytes, "Size of the live tables"},
    {"sorted_runs", &Stats::sorted_runs, "The most tables that a lookup may ask"},
    {"compaction_debt_bytes", &Stats::compaction_debt_bytes, "Table bytes due to move down"},
    {"range_deletions", &Stats::range_deletions, "Live range deletions"},
    {"memtable_bytes", &Stats::memtable_bytes, "Memory of the write buffers"},
    {"cache_bytes", &Stats::cache_bytes, "Memory of the block cache"},
    {"filter_bytes", &Stats::filter_bytes, "Memory of the filters"},
    {"index_bytes", &Stats::index_bytes, "Memory of the indexes"},
    {"memory_budget_bytes", &Stats::memory_budget_bytes, "The memory budget, or 0"},
    {"unloaded_filter_bytes", &Stats::unloaded_filter_bytes, "Filters that do not fit the budget"},
    {"over_budget_bytes", &Stats::over_budget_bytes, "Indexes beyond the budget"},
};

constexpr Metric<LevelStats> kLevelMetrics[] = {
    {"level_tables", &LevelStats::tables, "Live tables"},
    {"level_table_bytes", &LevelStats::table_bytes, "Size of the live tables"},
    {"level_keys", &LevelStats::keys, "Keys in the tables"},
    {"level_filter_bytes", &LevelStats::filter_bytes, "Memory of the key filters"},
    {"level_filter_checks_total", &LevelStats::filter_checks, "Table filters asked"},
    {"level_filter_negatives_total", &LevelStats::filter_negatives, "Block reads saved"},
    {"level_filter_false_positives_total", &LevelStats::filter_false_positives, "Reads wasted"},
};

// The format wants all samples of a metric together, under one heading.
class Exposition {
 public:
  explicit Exposition(std::span<const NamedStats> databases) : databases_(databases) {}

  // `value` gives a number, or its text, for a database's stats.
  template <typename Value>
  void Add(std::string_view name, std::string_view help, Value value) {
    Begin(name, help);
    for (const NamedStats& each : databases_) Write(each, "", value(each.stats));
  }

  // The same for a level's.
  template <typename Value>
  void AddByLevel(std::string_view name, std::string_view help, Value value) {
    Begin(name, help);
    for (const NamedStats& each : databases_) {
      for (size_t level = 0; level < each.stats.levels.size(); ++level)
        Write(each, absl::StrCat("level=\"", level, "\""), value(each.stats.levels[level]));
    }
  }

  const std::string& text() const { return text_; }

 private:
  void Begin(std::string_view name, std::string_view help) {
    name_ = std::string("siftdb_").append(name);
    absl::StrAppend(&text_, "# HELP ", name_, " ", internal::ToAbsl(help), ".\n# TYPE ", name_,
                    name.ends_with("_total") ? " counter\n" : " gauge\n");
  }

  void Write(const NamedStats& owner, std::string labels, const absl::AlphaNum& value) {
    if (!owner.database.empty()) {
      const std::string escaped =
          absl::StrReplaceAll(owner.database, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}});
      labels = absl::StrCat("database=\"", escaped, labels.empty() ? "\"" : "\",", labels);
    }
    absl::StrAppend(&text_, name_, labels.empty() ? "" : "{" + labels + "}", " ", value, "\n");
  }

  const std::span<const NamedStats> databases_;
  std::string name_;
  std::string text_;
};

}  // namespace

std::string ToPrometheus(const Stats& stats, std::string_view database) {
  return ToPrometheus(std::vector<NamedStats>{{std::string(database), stats}});
}

std::string ToPrometheus(const std::vector<NamedStats>& databases) {
  Exposition out(databases);
  for (const Metric<Stats>& metric : kMetrics)
    out.Add(metric.name, metric.help, std::mem_fn(metric.value));
  const auto seconds = [](std::chrono::nanoseconds Stats::*time) {
    return [time](const Stats& stats) {
      return absl::StrFormat("%f", std::chrono::duration<double>(stats.*time).count());
    };
  };
  out.Add("stall_seconds_total", "Time that writes were held back", seconds(&Stats::stall_time));
  out.Add("compaction_stall_seconds_total", "Of that, for compactions",
          seconds(&Stats::compaction_stall_time));
  out.Add("flush_stall_seconds_total", "Of that, for flushes", seconds(&Stats::flush_stall_time));
  out.Add("writes_refused", "1 while writes are refused",
          [](const Stats& stats) { return stats.write_error.ok() ? 0 : 1; });
  for (const Metric<LevelStats>& metric : kLevelMetrics)
    out.AddByLevel(metric.name, metric.help, std::mem_fn(metric.value));
  out.AddByLevel("level_expected_false_positive_ratio", "Absent keys that the filters should pass",
                 std::mem_fn(&LevelStats::expected_false_positive_rate));
  return out.text();
}

}  // namespace siftdb
