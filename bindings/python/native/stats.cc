// Stats as dicts, whose keys are the fields of the classes in siftdb/stats.py.

#include "siftdb/stats.h"

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "bindings/python/native/bytes.h"
#include "bindings/python/native/errors.h"
#include "bindings/python/native/module.h"
#include "bindings/python/native/space.h"

namespace siftdb::python {
namespace {

constexpr std::pair<const char*, uint64_t Stats::*> kCounts[] = {
    {"filter_checks", &Stats::filter_checks},
    {"filter_negatives", &Stats::filter_negatives},
    {"filter_false_positives", &Stats::filter_false_positives},
    {"prefix_filter_checks", &Stats::prefix_filter_checks},
    {"prefix_filter_negatives", &Stats::prefix_filter_negatives},
    {"data_block_reads", &Stats::data_block_reads},
    {"cache_hits", &Stats::cache_hits},
    {"cache_misses", &Stats::cache_misses},
    {"dead_keys_skipped", &Stats::dead_keys_skipped},
    {"log_bytes_written", &Stats::log_bytes_written},
    {"log_syncs", &Stats::log_syncs},
    {"flushes", &Stats::flushes},
    {"flush_bytes_written", &Stats::flush_bytes_written},
    {"compactions", &Stats::compactions},
    {"compaction_bytes_written", &Stats::compaction_bytes_written},
    {"tables", &Stats::tables},
    {"table_bytes", &Stats::table_bytes},
    {"sorted_runs", &Stats::sorted_runs},
    {"compaction_debt_bytes", &Stats::compaction_debt_bytes},
    {"range_deletions", &Stats::range_deletions},
    {"memtable_bytes", &Stats::memtable_bytes},
    {"cache_bytes", &Stats::cache_bytes},
    {"filter_bytes", &Stats::filter_bytes},
    {"index_bytes", &Stats::index_bytes},
    {"memory_budget_bytes", &Stats::memory_budget_bytes},
    {"unloaded_filter_bytes", &Stats::unloaded_filter_bytes},
    {"over_budget_bytes", &Stats::over_budget_bytes},
    {"large_value_reads", &Stats::large_value_reads},
    {"value_bytes_written", &Stats::value_bytes_written},
    {"value_files", &Stats::value_files},
    {"value_file_bytes", &Stats::value_file_bytes},
    {"dead_value_bytes", &Stats::dead_value_bytes},
};

nb::dict ToDict(const LevelStats& level) {
  nb::dict dict;
  dict["tables"] = level.tables;
  dict["table_bytes"] = level.table_bytes;
  dict["keys"] = level.keys;
  dict["filter_bytes"] = level.filter_bytes;
  dict["filter_checks"] = level.filter_checks;
  dict["filter_negatives"] = level.filter_negatives;
  dict["filter_false_positives"] = level.filter_false_positives;
  dict["expected_false_positive_rate"] = level.expected_false_positive_rate;
  dict["measured_false_positive_rate"] = level.measured_false_positive_rate();
  return dict;
}

nb::dict ToDict(const Stats& stats) {
  using Seconds = std::chrono::duration<double>;
  nb::dict dict;
  for (const auto& [name, field] : kCounts) dict[name] = stats.*field;
  dict["stall_time"] = Seconds(stats.stall_time).count();
  dict["compaction_stall_time"] = Seconds(stats.compaction_stall_time).count();
  dict["flush_stall_time"] = Seconds(stats.flush_stall_time).count();
  dict["write_error"] = ToException(stats.write_error);
  dict["filter_probe"] = ToText(stats.filter_probe);
  nb::list levels;
  for (const LevelStats& level : stats.levels) levels.append(ToDict(level));
  dict["levels"] = levels;
  return dict;
}

Stats StatsOf(const Database& database) {
  return database.session->Ask([&] { return database.session->db().GetStats(); });
}

nb::dict FamilyStats(const Space& space) {
  return ToDict(space.session()->Ask([&] { return space.family().GetStats(); }));
}

std::string PrometheusPage(const nb::dict& databases) {
  std::vector<NamedStats> named;
  for (const auto [name, database] : databases) {
    named.push_back({std::string(*Bytes(name, "name")), StatsOf(nb::cast<Database&>(database))});
  }
  return ToPrometheus(named);
}

}  // namespace

void BindStats(nb::module_& module) {
  module.def("database_stats", [](const Database& database) { return ToDict(StatsOf(database)); });
  module.def("family_stats", FamilyStats);
  module.def("to_prometheus", PrometheusPage);
}

}  // namespace siftdb::python
