#include "bindings/leveldb/properties.h"

#include <charconv>
#include <cstddef>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace siftdb::drop_in {
namespace {

constexpr size_t kLevelDbLevels = 7;

double Mebibytes(uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

LevelStats LevelIn(const Stats& stats, size_t level) {
  return level < stats.levels.size() ? stats.levels[level] : LevelStats{};
}

std::optional<std::string> TablesAtLevel(const Stats& stats, std::string_view digits) {
  size_t level = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, level);
  if (error != std::errc() || stop != end || level >= kLevelDbLevels) return std::nullopt;
  return absl::StrCat(LevelIn(stats, level).tables);
}

std::string DescribeWork(const Stats& stats) {
  std::string text = "Level  Files Size(MB)\n";
  for (size_t level = 0; level < stats.levels.size(); ++level) {
    const LevelStats& shape = stats.levels[level];
    if (shape.tables == 0) continue;
    text += absl::StrFormat("%5d %6d %8.0f\n", level, shape.tables, Mebibytes(shape.table_bytes));
  }
  text += absl::StrFormat("Large values: %.0f MB, after writing %.0f MB\n",
                          Mebibytes(stats.value_file_bytes), Mebibytes(stats.value_bytes_written));
  return text + absl::StrFormat("Flushes: %d, writing %.0f MB\nCompactions: %d, writing %.0f MB\n",
                                stats.flushes, Mebibytes(stats.flush_bytes_written),
                                stats.compactions, Mebibytes(stats.compaction_bytes_written));
}

std::string DescribeTables(const Stats& stats) {
  std::string text;
  for (size_t level = 0; level < kLevelDbLevels; ++level) {
    absl::StrAppend(&text, "--- level ", level, " ---\n");
    const LevelStats shape = LevelIn(stats, level);
    if (shape.tables == 0) continue;
    absl::StrAppend(&text, " tables: ", shape.tables, ", bytes: ", shape.table_bytes,
                    ", keys: ", shape.keys, "\n");
  }
  return text;
}

}  // namespace

std::optional<std::string> PropertyOf(const DB& db, std::string_view name) {
  constexpr std::string_view kTablesAtLevel = "leveldb.num-files-at-level";
  const Stats stats = db.GetStats();
  if (name.starts_with(kTablesAtLevel))
    return TablesAtLevel(stats, name.substr(kTablesAtLevel.size()));
  if (name == "leveldb.stats") return DescribeWork(stats);
  if (name == "leveldb.sstables") return DescribeTables(stats);
  if (name == "leveldb.approximate-memory-usage")
    return absl::StrCat(stats.memtable_bytes + stats.cache_bytes + stats.filter_bytes +
                        stats.index_bytes);
  if (name == "siftdb.stats") return ToPrometheus(stats);
  return std::nullopt;
}

}  // namespace siftdb::drop_in
