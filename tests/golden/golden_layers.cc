#include "tests/golden/golden_layers.h"

#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

enum class Action {
  kCreate,
  kDrop,
  kPut,
  kPutSynced,
  kPutShortLived,
  kDelete,
  kDeleteRange,
  kAppend,
  kCopyIn,  // as two tables, of half the rows each
  kLinkIn,
  kFlush,
  kCompact,
};

// Acts on the rows from `begin` up to `end`. What it writes is its own number in the history.
struct Step {
  std::string family;
  Action action;
  int begin = 0;
  int end = 0;
};

std::vector<Step> LayersHistory() {
  using enum Action;
  const std::string first(kDefaultFamily);
  return {
      {"tuned", kCreate},
      {"dropped", kCreate},
      {"timed", kCreate},
      {kLayersOverlapFamily, kCreate},

      // Three tables in level 0 over one in the last level.
      {first, kPut, 0, 200},
      {first, kCompact},
      {first, kPut, 20, 30},
      {first, kDelete, 25, 28},
      {first, kAppend, 28, 33},
      {first, kFlush},
      {first, kPut, 22, 26},
      {first, kPutShortLived, 34, 38},
      {first, kDeleteRange, 18, 21},
      {first, kAppend, 28, 33},
      {first, kFlush},
      {first, kPut, 19, 23},
      {first, kAppend, 31, 34},
      {first, kFlush},

      // Ingested tables under written ones, and over them.
      {"tuned", kLinkIn, 0, 100},
      {"tuned", kPut, 10, 15},
      {"tuned", kDeleteRange, 40, 45},
      {"tuned", kCopyIn, 12, 18},
      {"timed", kPut, 0, 100},
      {"timed", kCompact},
      {"timed", kCopyIn, 10, 20},
      {"timed", kLinkIn, 17, 23},

      {kLayersOverlapFamily, kPut, 18, 80},
      {kLayersOverlapFamily, kFlush},
      {kLayersOverlapFamily, kPut, 0, 20},
      {kLayersOverlapFamily, kFlush},

      // These stay in the logs, among changes to the catalog.
      {first, kPutSynced, 21, 22},
      {"dropped", kPut, 0, 5},
      {"tuned", kAppend, 13, 20},
      {"dropped", kDrop},
      {"late", kCreate},
      {"late", kPut, 0, 10},
      {"late", kCopyIn, 8, 14},
      {"late", kDelete, 7, 9},
      {"timed", kPut, 15, 18},
      {"timed", kPutShortLived, 21, 25},
      {first, kDeleteRange, 100, 105},
      {first, kAppend, 29, 32},
  };
}

std::string LayersKey(int row) { return absl::StrFormat("row/%03d", row); }
std::string LayersValue(size_t step) { return absl::StrFormat("step %d", step); }

absl::Status IngestRows(Family& family, const Step& step, const std::string& value,
                        const std::filesystem::path& scratch) {
  const bool link = step.action == Action::kLinkIn;
  const int rows_per_table = (step.end - step.begin) / (link ? 1 : 2);
  std::vector<std::filesystem::path> paths;
  for (int first = step.begin; first < step.end; first += rows_per_table) {
    paths.push_back(scratch / absl::StrFormat("%s from %d.sst", value, first));
    SIFTDB_ASSIGN_OR_RETURN(TableWriter writer, TableWriter::Create(paths.back()));
    for (int row = first; row < first + rows_per_table; ++row)
      SIFTDB_RETURN_IF_ERROR(writer.Put(LayersKey(row), value));
    SIFTDB_RETURN_IF_ERROR(writer.Finish());
  }
  return family.Ingest(paths, {.link = link});
}

absl::Status WriteRows(Family& family, const Step& step, const std::string& value) {
  WriteBatch batch;
  for (int row = step.begin; row < step.end; ++row) {
    if (step.action == Action::kDelete) {
      batch.Delete(LayersKey(row));
    } else if (step.action == Action::kAppend) {
      batch.Merge(LayersKey(row), value);
    } else {
      batch.Put(LayersKey(row), value);
    }
  }
  WriteOptions options = {.sync = step.action == Action::kPutSynced};
  if (step.action == Action::kPutShortLived) options.time_to_live = kLayersShortLife;
  return family.Write(batch, options);
}

absl::Status TakeStep(DB& db, const Step& step, const std::string& value,
                      const std::filesystem::path& scratch) {
  if (step.action == Action::kCreate)
    return db.CreateFamily(step.family, LayersFamilies()[step.family]).status();
  SIFTDB_ASSIGN_OR_RETURN(Family family, db.OpenFamily(step.family));
  switch (step.action) {
    case Action::kDrop:
      return db.DropFamily(step.family);
    case Action::kFlush:
      return family.Flush();
    case Action::kCompact:
      return family.Compact();
    case Action::kDeleteRange:
      return family.DeleteRange(LayersKey(step.begin), LayersKey(step.end));
    case Action::kCopyIn:
    case Action::kLinkIn:
      return IngestRows(family, step, value, scratch);
    default:
      return WriteRows(family, step, value);
  }
}

bool LeavesNothing(const Step& step, int format_version, std::chrono::years age) {
  if (step.action == Action::kDelete || step.action == Action::kDeleteRange) return true;
  if (step.action == Action::kPutShortLived) return age >= kLayersShortLife;
  const bool is_ingest = step.action == Action::kCopyIn || step.action == Action::kLinkIn;
  return step.family == "timed" && age >= kLayersFamilyLife && !(is_ingest && format_version == 1);
}

}  // namespace

Options LayersOptions() {
  return {.filter_bits_per_key = 14,
          .filter_kind = FilterKind::kBloom,
          .merge_operator = AppendOperator()};
}

std::map<std::string, FamilyOptions> LayersFamilies() {
  return {{"tuned",
           {.write_buffer_size = size_t{3} << 20,
            .filter = {.false_positive_rate = 0.002,
                       .kind = FilterKind::kRibbon,
                       .prefix_delimiter = '/'},
            .compression = Compression::kNone,
            .last_level_compression = Compression::kZstd,
            .merge_operator = AppendOperator()}},
          {"timed",
           {.filter = {.kind = FilterKind::kBloom, .prefix_length = 6},
            .time_to_live = kLayersFamilyLife}},
          {kLayersOverlapFamily, {.filter = {.bits_per_key = 0, .kind = FilterKind::kBloom}}},
          {"late", {.filter = {.kind = FilterKind::kBloom}, .compression = Compression::kZstd}}};
}

absl::Status WriteLayers(DB& db, const std::filesystem::path& scratch) {
  const std::vector<Step> steps = LayersHistory();
  for (size_t i = 0; i < steps.size(); ++i)
    SIFTDB_RETURN_IF_ERROR(TakeStep(db, steps[i], LayersValue(i), scratch));
  return absl::OkStatus();
}

std::map<std::string, Model> LayersContents(int format_version, std::chrono::years age) {
  std::map<std::string, Model> families;
  const std::vector<Step> steps = LayersHistory();
  for (size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    Model& rows = families[step.family];
    for (int row = step.begin; row < step.end; ++row) {
      if (step.action != Action::kAppend) rows.erase(LayersKey(row));
      if (!LeavesNothing(step, format_version, age)) rows[LayersKey(row)] += LayersValue(i);
    }
    if (step.action == Action::kDrop) families.erase(step.family);
  }
  return families;
}

}  // namespace siftdb::test
