// A seeded workload under many option sets, each compared with `std::map`.

#include <memory>
#include <ostream>
#include <string>

#include "gtest/gtest.h"
#include "siftdb/limits.h"
#include "tests/db/api/fixtures.h"
#include "tests/support/model_workload.h"
#include "util/cache/memory_ledger.h"

namespace siftdb::test {
namespace {

constexpr size_t kSmallestBuffer = kMinWriteBufferBytes;

struct OptionSet {
  std::string name;
  uint64_t seed;
  Options options;
  Background background = Background::kThreads;
};

void PrintTo(const OptionSet& set, std::ostream* out) { *out << set.name; }

class ModelTest : public testing::TestWithParam<OptionSet> {};

TEST_P(ModelTest, AgreesWithMap) {
  // Only a disk holds direct reads to their alignment, and its syncs take time.
  const TempDirectory directory =
      GetParam().options.direct_reads ? TempDirectory() : QuickTempDirectory();
  const ModelWorkload workload = {.seed = GetParam().seed,
                                  .steps = GetParam().options.direct_reads ? 800 : 2500,
                                  .options = GetParam().options,
                                  .background = GetParam().background};
  ASSERT_OK_AND_ASSIGN(const ModelCoverage coverage, RunModelWorkload(directory.path(), workload));
  EXPECT_GT(coverage.flushes, 0);
  EXPECT_GT(coverage.compactions, 0);
  EXPECT_GT(coverage.dead_keys_skipped, 0);
  EXPECT_GT(coverage.large_value_reads, 0);
}

INSTANTIATE_TEST_SUITE_P(
    OptionSets, ModelTest,
    testing::Values(
        OptionSet{"Defaults", 1, {}},
        OptionSet{"SmallestBuffer", 2, {.write_buffer_size = kSmallestBuffer}},
        OptionSet{"Inline", 3, {.write_buffer_size = kSmallestBuffer}, Background::kInline},
        OptionSet{"OddSizes", 4, {.write_buffer_size = 333'333, .block_cache_size = 77'777}},
        OptionSet{"NoCache", 5, {.write_buffer_size = kSmallestBuffer, .block_cache_size = 0}},
        OptionSet{"NoFilters", 6, {.write_buffer_size = kSmallestBuffer, .filter_bits_per_key = 0}},
        OptionSet{"WeakFilters", 7, {.write_buffer_size = 100'000, .filter_bits_per_key = 0.5}},
        OptionSet{"LargestFilters",
                  8,
                  {.write_buffer_size = 1 << 20, .filter_bits_per_key = kMaxFilterBitsPerKey}},
        OptionSet{"OneOpenFile",
                  9,
                  {.write_buffer_size = kSmallestBuffer,
                   .block_cache_size = 32 << 10,
                   .max_open_files = 1}},
        OptionSet{"LargeValues",
                  12,
                  {.write_buffer_size = kSmallestBuffer, .large_value_size = kMinLargeValueBytes}},
        OptionSet{"UnmappedLog", 10, {.write_buffer_size = 256 << 10, .map_log = false}},
        OptionSet{"DirectReads", 11, {.write_buffer_size = 256 << 10, .direct_reads = true}}),
    testing::PrintToStringParamName());

TEST(DeepModelTest, AgreesWithMapOnSeveralLevels) {
  const TempDirectory directory = QuickTempDirectory();
  const ModelWorkload workload = {.seed = 20,
                                  .steps = 6000,
                                  .first_keys = 24'000,
                                  .options = {.write_buffer_size = kSmallestBuffer},
                                  .background = Background::kInline};
  ASSERT_OK_AND_ASSIGN(const ModelCoverage coverage, RunModelWorkload(directory.path(), workload));
  EXPECT_GE(coverage.most_levels, 3);
  EXPECT_GT(coverage.reopenings, 1);
  EXPECT_GT(coverage.tables_skipped_by_prefix, 0);
}

TEST(TightModelTest, AgreesWithMapWhenFewFiltersFitInMemory) {
  const auto budget = std::make_shared<MemoryBudget>(kMinMemoryBudgetBytes);
  // As the indexes of another database would.
  const auto ledger = internal::MemoryLedger::Of(*budget);
  const auto ballast = ledger->ChargeIndex(ledger->filter_room_bytes() - (16 << 10));
  const ModelWorkload workload = {
      .seed = 21,
      .steps = 4000,
      .options = {.memory_budget = budget, .file_system = std::make_shared<MemoryFileSystem>()}};
  ASSERT_OK_AND_ASSIGN(const ModelCoverage coverage, RunModelWorkload("/model", workload));
  EXPECT_GT(coverage.unloaded_filter_bytes, 0);
}

}  // namespace
}  // namespace siftdb::test
