// One seeded workload under many option sets, each compared with `std::map`.

#include <ostream>
#include <string>

#include "gtest/gtest.h"
#include "siftdb/limits.h"
#include "tests/api/fixtures.h"
#include "tests/support/model_workload.h"

namespace siftdb::test {
namespace {

constexpr size_t kSmallestBuffer = kMinWriteBufferBytes;

struct OptionSet {
  std::string name;
  Options options;
  Background background = Background::kThreads;
};

void PrintTo(const OptionSet& set, std::ostream* out) { *out << set.name; }

class ModelTest : public testing::TestWithParam<OptionSet> {};

TEST_P(ModelTest, AgreesWithMap) {
  // Only a disk holds direct reads to their alignment.
  const TempDirectory directory =
      GetParam().options.direct_reads ? TempDirectory() : QuickTempDirectory();
  const ModelWorkload workload = {
      .steps = 4000, .options = GetParam().options, .background = GetParam().background};
  ASSERT_OK_AND_ASSIGN(const ModelCoverage coverage, RunModelWorkload(directory.path(), workload));
  EXPECT_GT(coverage.flushes, 0);
  EXPECT_GT(coverage.compactions, 0);
  EXPECT_GT(coverage.reopenings, 1);
}

INSTANTIATE_TEST_SUITE_P(
    OptionSets, ModelTest,
    testing::Values(
        OptionSet{"Defaults", {}},
        OptionSet{"SmallestBuffer", {.write_buffer_size = kSmallestBuffer}},
        OptionSet{"Inline", {.write_buffer_size = kSmallestBuffer}, Background::kInline},
        OptionSet{"OddSizes", {.write_buffer_size = 333'333, .block_cache_size = 77'777}},
        OptionSet{"NoCache", {.write_buffer_size = kSmallestBuffer, .block_cache_size = 0}},
        OptionSet{"NoFilters", {.write_buffer_size = kSmallestBuffer, .filter_bits_per_key = 0}},
        OptionSet{"WeakFilters", {.write_buffer_size = 100'000, .filter_bits_per_key = 0.5}},
        OptionSet{"LargestFilters",
                  {.write_buffer_size = 1 << 20, .filter_bits_per_key = kMaxFilterBitsPerKey}},
        OptionSet{"OneOpenFile",
                  {.write_buffer_size = kSmallestBuffer,
                   .block_cache_size = 32 << 10,
                   .max_open_files = 1}},
        OptionSet{"UnmappedLog", {.write_buffer_size = 256 << 10, .map_log = false}},
        OptionSet{"DirectReads", {.write_buffer_size = 256 << 10, .direct_reads = true}}),
    testing::PrintToStringParamName());

TEST(DeepModelTest, AgreesWithMapOnSeveralLevels) {
  const TempDirectory directory = QuickTempDirectory();
  const ModelWorkload workload = {.seed = 2,
                                  .steps = 20'000,
                                  .options = {.write_buffer_size = kSmallestBuffer},
                                  .background = Background::kInline};
  ASSERT_OK_AND_ASSIGN(const ModelCoverage coverage, RunModelWorkload(directory.path(), workload));
  EXPECT_GE(coverage.most_levels, 3);
}

}  // namespace
}  // namespace siftdb::test
