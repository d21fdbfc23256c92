#include "db/compaction/garbage_picker.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "db/format/settings.h"
#include "db/version/run.h"
#include "db/version/sorted_run.h"
#include "table/format/index_block.h"
#include "table/format/properties.h"
#include "table/format/table_filters.h"
#include "util/base/clock.h"
#include "util/kv/key.h"

namespace siftdb::internal {
namespace {

constexpr double kShareWorthRewriting = 0.2;

// They are held in memory, and each change to them rewrites them all. So past this many even those
// that hide little are applied. Under writes, compactions will apply most of them anyway.
uint64_t MaxRangeTombstones(const Version& version, bool is_at_rest) {
  // Each takes about 200 bytes, so at rest they need little more than the indexes and filters do.
  constexpr uint64_t kKeysPerTombstoneAtRest = 60;
  const uint64_t keys = version.totals().keys;
  const uint64_t most = is_at_rest ? std::max<uint64_t>(keys / kKeysPerTombstoneAtRest, 16)
                                   : std::max<uint64_t>(4 * keys / kKeysPerDeletion, 256);
  return std::min<uint64_t>(most, 1 << 16);
}

// Estimates stop getting better long before this many tables' samples.
constexpr size_t kMaxSampledTables = 64;

double Weighed(uint64_t own_bytes, uint64_t referenced_bytes) {
  return static_cast<double>(own_bytes) + static_cast<double>(referenced_bytes) / 4;
}

// A few large values can outweigh all the rest of a table, so its index does not tell their share.
// This goes by the samples in the blocks that the spans reach the end of. At rest it takes every
// block that they touch, which misses no large value but may take its neighbours for it.
double LargeValueShare(const LiveTable& table, std::span<const KeySpan> spans, bool is_at_rest) {
  const TableProperties& properties = table.properties();
  if (properties.referenced_bytes == 0 || spans.empty()) return 0;
  const BlockIndex& index = table.table().index();
  std::vector<bool> is_taken(index.block_count() + 1);
  for (const KeySpan& keys : spans) {
    const bool goes_on = !keys.end.has_value() || *keys.end > properties.largest_key;
    const size_t end = goes_on ? index.block_count() : index.Find(*keys.end) + (is_at_rest ? 1 : 0);
    for (size_t block = index.Find(keys.begin); block < end; ++block) is_taken[block] = true;
  }
  uint64_t bytes = 0;
  for (const KeySample& sample : table.properties().samples())
    bytes += sample.block < is_taken.size() && is_taken[sample.block] ? sample.weight_bytes : 0;
  return static_cast<double>(std::min(bytes, properties.referenced_bytes)) /
         Weighed(properties.key_bytes + properties.value_bytes, properties.referenced_bytes);
}

// What range tombstones have yet to take from a table.
struct Cover {
  double share = 0;
  std::vector<KeySpan> stretches;

  // The index shows nothing of a stretch that ends in the block where it begins. That evens out,
  // unless ranges and blocks are of one length, so this takes each for half a block.
  double ShareByCount(const LiveTable& table) const {
    return static_cast<double>(stretches.size()) / 2 /
           static_cast<double>(table.table().index().block_count());
  }

  bool IsMuchOf(const LiveTable& table, bool is_at_rest) const {
    return std::max(share, LargeValueShare(table, stretches, is_at_rest)) >= kShareWorthRewriting;
  }
};

Cover CoverOf(const LiveTable& table, const RangeTombstones& tombstones, Sequence limit) {
  Cover cover;
  for (std::optional<std::string_view> key = table.range().smallest;
       key.has_value() && *key <= table.range().largest;) {
    const Coverage coverage = tombstones.Around(*key, limit);
    if (MayHideInTable(coverage.sequence, table.properties())) {
      cover.share += table.ShareWithin(coverage);
      cover.stretches.push_back(coverage);
    }
    key = coverage.end;
  }
  return cover;
}

// The trimmed front of a table keeps its large values from being known as dead.
bool HasTrimmedManyValues(const LiveTable& table) {
  const std::array front = {KeySpan{"", table.range().smallest}};
  return table.is_trimmed() &&
         LargeValueShare(table, front, /*is_at_rest=*/true) >= kShareWorthRewriting;
}

double RawBytes(const LiveTable& table) {
  const TableProperties& whole = table.properties();
  return static_cast<double>(whole.key_bytes + whole.value_bytes + whole.referenced_bytes) + 1;
}

double ExpiredShare(const LiveTable& table, WallTime time) {
  if (table.properties().stale_at > time) return 0;
  if (table.properties().global_deadline() <= time) return 1;
  double expired = 0;
  double all = 1;
  for (const KeySample& sample : table.properties().samples()) {
    all += static_cast<double>(sample.weight_bytes);
    expired += sample.deadline <= time ? static_cast<double>(sample.weight_bytes) : 0;
  }
  return expired / all;
}

// The samples stand for the newest entry of each key, so the other bytes are older entries'.
double OlderEntriesShare(const LiveTable& table) {
  if (!table.properties().statistics.has_value()) return 0;
  uint64_t newest_bytes = 0;
  for (const KeySample& sample : table.properties().samples()) newest_bytes += sample.weight_bytes;
  return 1 - static_cast<double>(newest_bytes) / RawBytes(table);
}

// What snapshots made an earlier job keep, now that they are gone.
bool HasReleasedEntries(const LiveTable& file, int level, ReadPoint horizon) {
  const TableProperties& table = file.properties();
  if (horizon.sequence < table.largest_sequence) return false;
  const uint64_t older_entries =
      table.swept_sequence < table.largest_sequence ? table.entry_count - table.key_count : 0;
  const uint64_t idle_deletions = level == kLastLevel ? table.deletion_count : 0;
  return (older_entries + idle_deletions) * kKeysPerDeletion >= table.entry_count ||
         (older_entries > 0 && OlderEntriesShare(file) >= kShareWorthRewriting);
}

void FindDeadTables(const Version& version, ReadPoint horizon, bool is_at_rest,
                    std::vector<Garbage>& found) {
  const RangeTombstones& tombstones = version.range_tombstones();
  std::optional<Garbage> most_ranges;
  double most_stretches_per_byte = 0;
  for (const auto& run : version.runs()) {
    for (const LiveTable* table : run->tables()) {
      if (tombstones.CoverAll(table->range(), table->properties().largest_sequence,
                              horizon.sequence)) {
        found.push_back({Garbage::Remedy::kDrop, {run->id(), *table}, 0});
        continue;
      }
      const Cover cover = CoverOf(*table, tombstones, horizon.sequence);
      const double trimmed = run->id().level == kLastLevel ? 1 - table->ShareWithin({}) : 0;
      const Garbage rewrite{Garbage::Remedy::kRewrite,
                            {run->id(), *table},
                            1 - std::max(cover.share, ExpiredShare(*table, horizon.time))};
      if (cover.IsMuchOf(*table, is_at_rest) || cover.share + trimmed >= kShareWorthRewriting ||
          (is_at_rest && cover.ShareByCount(*table) >= kShareWorthRewriting) ||
          (is_at_rest && run->id().level > 0 && HasTrimmedManyValues(*table)) ||
          table->properties().stale_at <= horizon.time ||
          HasReleasedEntries(*table, run->id().level, horizon)) {
        found.push_back(rewrite);
      } else if (const double per_byte =
                     static_cast<double>(cover.stretches.size()) / RawBytes(*table);
                 per_byte > most_stretches_per_byte) {
        most_stretches_per_byte = per_byte;
        most_ranges = rewrite;
      }
    }
  }
  if (tombstones.count() > MaxRangeTombstones(version, is_at_rest) && most_ranges.has_value())
    found.push_back(*most_ranges);
}

// `tables` are all of level 0, or one of a deeper level.
bool DeletesMuch(std::span<const RunSlice> tables, const Version& version) {
  uint64_t deletions = 0;
  uint64_t keys = 0;
  KeyRange all = RangeOf(tables.front().tables);
  for (const RunSlice& slice : tables) {
    for (const LiveTable* table : slice.tables) deletions += table->properties().deletion_count;
    keys += TotalsOf(slice.tables).keys;
    all = all.Joined(RangeOf(slice.tables));
  }
  if (deletions == 0) return false;
  for (int below = tables.front().id.level + 1; below < kLevelCount; ++below)
    keys += TotalsOf(Overlapping(version.TablesOf({below}), all)).keys;
  return deletions * (kKeysPerDeletion + 1) >= keys;
}

void FindDeletions(const Version& version, std::vector<Garbage>& found) {
  std::vector<RunSlice> level0;
  for (const auto& run : version.level0()) level0.push_back(run->slice());
  if (!level0.empty() && DeletesMuch(level0, version))
    found.push_back(
        {Garbage::Remedy::kPushDown, {level0.front().id, *level0.front().tables.front()}});
  for (int level = 1; level < kLastLevel; ++level) {
    for (const LiveTable* const& table : version.TablesOf({level})) {
      if (DeletesMuch(std::array{RunSlice{{level}, {&table, 1}}}, version))
        found.push_back({Garbage::Remedy::kPushDown, {{level}, *table}});
    }
  }
}

// Calls `visit` with samples that stand for all of the version's bytes, and how many each does.
template <typename Visit>
void ForEachSample(const Version& version, size_t turn, Visit visit) {
  const size_t stride = version.totals().tables / kMaxSampledTables + 1;
  // A few tables may refer to most of the bytes, and no other could stand for them.
  const uint64_t heavy_bytes =
      2 * (version.totals().bytes + version.value_files().live_bytes()) / kMaxSampledTables;
  size_t position = turn;
  for (const auto& run : version.runs()) {
    for (const LiveTable* table : run->tables()) {
      const uint64_t bytes = table->file_bytes() + table->properties().referenced_bytes;
      const bool is_heavy = bytes > heavy_bytes;
      if (!is_heavy && position++ % stride != 0) continue;
      // From the rows' bytes to the disk's.
      const double scale = static_cast<double>((is_heavy ? 1 : stride) * bytes) / RawBytes(*table);
      for (const KeySample& sample : table->properties().samples())
        visit(*run, *table, sample, scale * static_cast<double>(sample.weight_bytes));
      // One that is too small for samples may still replace much in the tables of version 1.
      if (version.totals().unsampled_tables == 0 || !table->properties().statistics ||
          !table->properties().samples().empty())
        continue;
      for (const std::string_view key : {table->range().smallest, table->range().largest}) {
        const auto block = static_cast<uint32_t>(table->table().index().Find(key));
        visit(*run, *table, KeySample{.hash = HashKey(key), .block = block},
              scale * RawBytes(*table) / 2);
      }
    }
  }
}

bool LikelyHas(const LiveTable& table, KeyHash hash) {
  if (table.properties().filter_rate > 0.05) return false;
  const std::shared_ptr<const TableFilters> filters = table.handle()->filters();
  return filters != nullptr && filters->MayContain(hash);
}

bool IsSeenByAll(const LiveTable& table, ReadPoint horizon) {
  return table.properties().largest_sequence <= horizon.sequence;
}

// The keys of the block that a sample is from.
struct SampledBlock {
  std::string first;
  std::string last;

  // Nothing if the table no longer has any of them.
  static std::optional<SampledBlock> Of(const LiveTable& table, const KeySample& sample) {
    const BlockIndex& index = table.table().index();
    if (sample.block >= index.block_count()) return std::nullopt;
    std::string last = index.separator(sample.block);
    if (last < table.range().smallest) return std::nullopt;
    return SampledBlock{
        sample.block > 0 ? index.separator(sample.block - 1) : std::string(table.range().smallest),
        std::move(last)};
  }

  // Only a few, as each further filter is one more that could be fooled.
  Run TablesIn(const SortedRun& run) const {
    const Run near = Overlapping(run.tables(), {first, last});
    return near.first(std::min<size_t>(near.size(), 3));
  }
};

double BytesPerKey(const LiveTable& table) {
  return static_cast<double>(table.file_bytes() + table.properties().referenced_bytes) /
         static_cast<double>(table.properties().key_count + 1);
}

// Tables of version 1 have no samples, so for them the newer keys are sampled instead. This is what
// the key has in the first of `older` that is such a table and seems to have it.
double UnsampledBytesOf(KeyHash hash, Run older) {
  const auto has_key = [&](const LiveTable* table) {
    return !table->properties().statistics.has_value() && LikelyHas(*table, hash);
  };
  const auto found = std::ranges::find_if(older, has_key);
  return found != older.end() ? BytesPerKey(**found) : 0;
}

// The same for a key that was sampled in `table`, in all runs that are older than its `run`.
double UnsampledBytesUnder(const Version& version, const SortedRun& run, const LiveTable& table,
                           const KeySample& sample) {
  if (version.totals().unsampled_tables == 0) return 0;
  const std::optional<SampledBlock> block = SampledBlock::Of(table, sample);
  if (!block.has_value()) return 0;
  double bytes = 0;
  for (auto older = version.runs().rbegin(); older->get() != &run; ++older)
    bytes += UnsampledBytesOf(sample.hash, block->TablesIn(**older));
  return bytes;
}

bool IsMostlyOperands(const LiveTable& table) {
  const TableProperties& properties = table.properties();
  return properties.statistics && properties.statistics->operand_count > properties.entry_count / 2;
}

// What would free some dead bytes.
struct Cure {
  Garbage::Remedy remedy;
  RunId run;
  const LiveTable* table;

  auto operator<=>(const Cure&) const = default;
};

// Pushing down a newer table that shadows the sample: one of values if there is one.
std::optional<Cure> ShadowOver(const Version& version, const SortedRun& run, const LiveTable& table,
                               const KeySample& sample, ReadPoint horizon) {
  if (&run == version.runs().front().get()) return std::nullopt;
  const std::optional<SampledBlock> block = SampledBlock::Of(table, sample);
  if (!block.has_value()) return std::nullopt;
  std::optional<Cure> found;
  for (auto newer = version.runs().begin(); newer->get() != &run; ++newer) {
    for (const LiveTable* candidate : block->TablesIn(**newer)) {
      if (!IsSeenByAll(*candidate, horizon) || !LikelyHas(*candidate, sample.hash)) continue;
      found = {Garbage::Remedy::kPushDown, (*newer)->id(), candidate};
      if (!IsMostlyOperands(*candidate)) return found;
    }
  }
  return found;
}

// Counting keys would miss a few large values under many small ones, so this counts bytes: it asks
// the newer tables' filters about the older tables' samples. At rest, what has expired adds to the
// same sum, or the two kinds could each stay just under a limit of their own.
void FindDeadBytes(const Version& version, ReadPoint horizon, double dead_share, size_t turn,
                   std::vector<Garbage>& found) {
  std::map<Cure, double> freed_bytes;
  ForEachSample(
      version, turn,
      [&](const SortedRun& run, const LiveTable& table, const KeySample& sample, double bytes) {
        if (sample.deadline <= horizon.time && dead_share <= kDeadShareAtRest) {
          freed_bytes[{Garbage::Remedy::kRewrite, run.id(), &table}] += bytes;
        } else if (const auto push_down = ShadowOver(version, run, table, sample, horizon)) {
          freed_bytes[*push_down] += bytes;
        }
        if (!IsSeenByAll(table, horizon)) return;
        if (const double each = UnsampledBytesUnder(version, run, table, sample); each > 0)
          freed_bytes[{Garbage::Remedy::kPushDown, run.id(), &table}] +=
              each * bytes / BytesPerKey(table);
      });
  double dead_bytes = 0;
  for (auto& [cure, bytes] : freed_bytes) {
    // Operands may free nothing, or their own bytes, and values among them more. Counting their own
    // keeps the cost of the merge in proportion to what was written.
    if (cure.remedy == Garbage::Remedy::kPushDown && IsMostlyOperands(*cure.table))
      bytes = std::min(bytes, static_cast<double>(cure.table->size_bytes()));
    dead_bytes += bytes;
  }
  if (dead_bytes <= dead_share * WeighedBytes(version)) return;
  for (const auto& [cure, bytes] : freed_bytes) {
    // Those that only a false positive or a stray deadline has named are not worth their merge.
    if (bytes * 2 * static_cast<double>(freed_bytes.size()) >= dead_bytes)
      found.push_back({cure.remedy, {cure.run, *cure.table}});
  }
}

// Its two ends stand for its keys.
double UnsampledBytesUnder(const Memtable& memtable, const Version& version) {
  if (version.totals().unsampled_tables == 0 || memtable.key_count() == 0) return 0;
  const KeyRange ends = memtable.range();
  double bytes = 0;
  for (const std::string_view key : {ends.smallest, ends.largest}) {
    for (const auto& run : version.runs())
      bytes += UnsampledBytesOf(HashKey(key), Overlapping(run->tables(), {key, key}));
  }
  return bytes * static_cast<double>(memtable.key_count()) / 2;
}

// When most keys have died, each table leaves a scrap, which nothing else would ever merge.
void FindScraps(const Version& version, std::vector<Garbage>& found) {
  constexpr size_t kScrapsWorthJoining = 4;
  for (const auto& run : version.runs()) {
    // Ingested tables were made that small, and on their way down they are merged anyway.
    const auto is_passing = [&](const LiveTable* table) {
      return table->properties().global_sequence() != Sequence{} && run->id().level != kLastLevel;
    };
    for (Run rest = run->tables(); rest.size() >= kScrapsWorthJoining;) {
      const Run row = rest.first(kScrapsWorthJoining);
      const bool are_scraps =
          TotalsOf(row).bytes < kJoinedScrapBytes && std::ranges::none_of(row, is_passing);
      if (are_scraps) found.push_back({Garbage::Remedy::kJoin, {run->id(), *row.front()}});
      rest = rest.subspan(are_scraps ? row.size() : 1);
    }
  }
}

}  // namespace

std::vector<Garbage> FindGarbage(const Version& version, ReadPoint horizon, double dead_share,
                                 size_t turn, bool finds_all) {
  std::vector<Garbage> found;
  const RunTotals& totals = version.totals();
  if (!version.range_tombstones().empty() || totals.stale_at <= horizon.time ||
      totals.spare_entries > 0 || totals.trimmed_tables > 0) {
    FindDeadTables(version, horizon, dead_share <= kDeadShareAtRest, found);
    FindDeletions(version, found);
  }
  const auto looks_further = [&] { return dead_share < 1 && (finds_all || found.empty()); };
  if (looks_further()) FindDeadBytes(version, horizon, dead_share, turn, found);
  if (looks_further()) FindScraps(version, found);
  std::ranges::stable_sort(found, {}, [](const Garbage& garbage) {
    return std::pair(garbage.remedy, garbage.live_share);
  });
  return found;
}

bool HasAnyGarbage(const LiveTable& table, const Version& version, ReadPoint horizon) {
  const TableProperties& properties = table.properties();
  const TableStatistics unknown{.first_deadline = properties.has_deadlines ? WallTime{} : kNever};
  const TableStatistics& statistics = properties.statistics ? *properties.statistics : unknown;
  const bool is_held = properties.swept_sequence >= horizon.sequence &&
                       horizon.sequence < properties.largest_sequence;
  const bool has_spare = properties.deletion_count > 0 || statistics.operand_count > 0 ||
                         properties.entry_count > properties.key_count;
  return table.is_trimmed() || (has_spare && !is_held) ||
         std::min(statistics.first_deadline, properties.stale_at) <= horizon.time ||
         !CoverOf(table, version.range_tombstones(), horizon.sequence).stretches.empty();
}

bool CoversMuch(const RangeTombstones& tombstones, const Version& version) {
  return std::ranges::any_of(version.runs(), [&](const auto& run) {
    return std::ranges::any_of(run->tables(), [&](const LiveTable* table) {
      return tombstones.CoverAll(table->range(), table->properties().largest_sequence) ||
             CoverOf(*table, tombstones, kMaxSequence).IsMuchOf(*table, /*is_at_rest=*/true);
    });
  });
}

double WeighedBytes(const Version& version) {
  return Weighed(version.totals().bytes, version.value_files().live_bytes());
}

double WeighedBytes(const Memtable& memtable) {
  return Weighed(memtable.used_bytes(), memtable.referenced_bytes());
}

double DeadShareUnder(const Memtable& memtable, const Version& version) {
  auto dead_bytes = static_cast<double>(memtable.replaced_bytes());
  if (memtable.operand_count() <= memtable.key_count() / 2) {
    ForEachSample(version, 0,
                  [&](const SortedRun&, const LiveTable&, const KeySample& sample, double bytes) {
                    if (memtable.MayContain(sample.hash)) dead_bytes += bytes;
                  });
    dead_bytes += UnsampledBytesUnder(memtable, version);
  }
  return dead_bytes / (WeighedBytes(version) + WeighedBytes(memtable) + 1);
}

}  // namespace siftdb::internal
