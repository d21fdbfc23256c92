#include "tests/golden/golden_families.h"

#include "absl/strings/str_format.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

constexpr int kGoldenRows = 300;

// Ten share a prefix, by length or by delimiter.
std::string RowKey(char group, int row) {
  return absl::StrFormat("%c%02d/%d", group, row / 10, row % 10);
}

std::string RowValue(int row) { return absl::StrFormat("%030d", row); }

char GroupOf(GoldenStage stage) { return static_cast<char>('b' + static_cast<int>(stage)); }

}  // namespace

std::vector<GoldenFamily> GoldenFamilies() {
  return {
      {"plain",
       {.write_buffer_size = kMinWriteBufferBytes,
        .filter = {.false_positive_rate = 0.001, .kind = FilterKind::kBloom, .prefix_length = 4},
        .compression = Compression::kNone,
        .merge_operator = CounterOperator()},
       "6"},
      {"dense",
       {.filter = {.bits_per_key = 7, .kind = FilterKind::kRibbon, .prefix_delimiter = '/'},
        .compression = Compression::kZstd,
        .merge_operator = AppendOperator()},
       "123"},
      {std::string("mixed\0\xff", 7),
       {.filter = {.kind = FilterKind::kRibbonInLastLevel},
        .last_level_compression = Compression::kZstd,
        .time_to_live = std::chrono::years(500),
        .merge_operator = AppendOperator(", ")},
       "1, 2, 3"}};
}

absl::Status WriteGoldenTable(const std::filesystem::path& path) {
  SIFTDB_ASSIGN_OR_RETURN(
      TableWriter writer,
      TableWriter::Create(path, {.filter = {.kind = FilterKind::kRibbon, .prefix_length = 4},
                                 .compression = Compression::kZstd}));
  for (const auto& [key, value] : GoldenTableContents()) {
    SIFTDB_RETURN_IF_ERROR(writer.Put(key, value));
  }
  SIFTDB_RETURN_IF_ERROR(writer.Delete("deleted"));
  return writer.Finish();
}

Model GoldenTableContents() {
  Model contents;
  for (int row = 0; row < kGoldenRows; ++row) contents[RowKey('a', row)] = RowValue(row);
  return contents;
}

// Each stage has a group of rows, and spoils some of the group before it.
absl::Status WriteGoldenStage(Family& family, GoldenStage stage) {
  const char group = GroupOf(stage);
  const auto earlier = static_cast<char>(group - 1);
  WriteBatch batch;
  for (int row = 0; row < kGoldenRows; ++row) batch.Put(RowKey(group, row), RowValue(row));
  batch.DeleteRange(RowKey(earlier, 15), RowKey(earlier, 25));
  batch.Merge("merged", std::to_string(static_cast<int>(stage) + 1));
  SIFTDB_RETURN_IF_ERROR(family.Write(batch));
  SIFTDB_RETURN_IF_ERROR(
      family.Put(RowKey(earlier, 0), "brief", {.time_to_live = kGoldenBriefLife}));
  return family.Merge(std::string(1, group), "7", {.time_to_live = kGoldenBriefLife});
}

Model ContentsOf(const GoldenFamily& family, GoldenTime time) {
  Model contents = {{"merged", family.merged}};
  const char last = GroupOf(GoldenStage::kLogged);
  for (char group = 'a'; group <= last; ++group) {
    for (int row = 0; row < kGoldenRows; ++row) {
      const bool spoiled = group < last && (row == 0 || (row >= 15 && row < 25));
      if (!spoiled) contents[RowKey(group, row)] = RowValue(row);
    }
    if (time == GoldenTime::kAfterExpiry) continue;
    if (group < last) contents[RowKey(group, 0)] = "brief";
    if (group > 'a') contents.emplace(std::string(1, group), "7");
  }
  return contents;
}

}  // namespace siftdb::test
