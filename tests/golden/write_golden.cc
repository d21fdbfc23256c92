// Usage: write_golden DIRECTORY
// Writes the golden databases, `closed`, `crashed`, `layered`, `sets`, `values`, `full` and
// `history`, and `backups` and `table.sst`. Those that are checked in stay for good: a new format
// version adds its own beside them.

#include <filesystem>
#include <iostream>
#include <memory>
#include <vector>

#include "db/api/open.h"
#include "tests/golden/golden_families.h"
#include "tests/golden/golden_feed.h"
#include "tests/golden/golden_full_disk.h"
#include "tests/golden/golden_history.h"
#include "tests/golden/golden_layers.h"
#include "tests/golden/golden_sets.h"
#include "tests/golden/golden_values.h"
#include "tests/support/inline_executor.h"
#include "tests/support/manual_clock.h"
#include "tests/support/temp_directory.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

absl::Status WriteGoldenBatch(DB& db, const GoldenBatch& changes,
                              const WriteOptions& options = {}) {
  WriteBatch batch;
  for (const auto& [key, value] : changes) value ? batch.Put(key, *value) : batch.Delete(key);
  return db.Write(batch, options);
}

absl::StatusOr<std::vector<Family>> CreateGoldenFamilies(DB& db,
                                                         const std::filesystem::path& table) {
  std::vector<Family> families;
  for (const GoldenFamily& golden : GoldenFamilies()) {
    SIFTDB_ASSIGN_OR_RETURN(Family family, db.CreateFamily(golden.name, golden.options));
    SIFTDB_RETURN_IF_ERROR(family.Ingest({table}));
    families.push_back(family);
  }
  return families;
}

absl::Status WriteToEach(std::vector<Family>& families, GoldenStage stage) {
  for (Family& family : families) SIFTDB_RETURN_IF_ERROR(WriteGoldenStage(family, stage));
  return absl::OkStatus();
}

absl::Status WriteGoldenDatabases(const std::filesystem::path& directory) {
  const std::filesystem::path closed = directory / "closed";
  const std::filesystem::path crashed = directory / "crashed";
  const std::filesystem::path table = directory / "table.sst";
  for (const auto& path : {closed, crashed, table}) std::filesystem::remove_all(path);
  SIFTDB_RETURN_IF_ERROR(WriteGoldenTable(table));

  ManualClock clock;
  const Options options = {.write_buffer_size = kMinWriteBufferBytes,
                           .filter_bits_per_key = kGoldenFilterBitsPerKey,
                           .filter_kind = FilterKind::kBloom};
  SIFTDB_ASSIGN_OR_RETURN(
      const std::unique_ptr<DB> db,
      internal::OpenDatabase(closed, options,
                             {.clock = &clock, .executor = std::make_shared<InlineExecutor>()}));
  SIFTDB_ASSIGN_OR_RETURN(Family dropped, db->CreateFamily("dropped"));
  SIFTDB_ASSIGN_OR_RETURN(std::vector<Family> families, CreateGoldenFamilies(*db, table));

  const GoldenHistory history = MakeGoldenHistory();
  for (const GoldenBatch& batch : history.compacted)
    SIFTDB_RETURN_IF_ERROR(WriteGoldenBatch(*db, batch));
  SIFTDB_RETURN_IF_ERROR(WriteToEach(families, GoldenStage::kCompacted));
  SIFTDB_RETURN_IF_ERROR(db->Compact());

  std::vector<Snapshot> snapshots;
  for (const GoldenBatch& batch : history.flushed) {
    snapshots.push_back(db->GetSnapshot());
    SIFTDB_RETURN_IF_ERROR(WriteGoldenBatch(*db, batch));
  }
  SIFTDB_RETURN_IF_ERROR(WriteToEach(families, GoldenStage::kFlushed));
  SIFTDB_RETURN_IF_ERROR(db->Flush());

  SIFTDB_ASSIGN_OR_RETURN(Family linked, db->CreateFamily(kGoldenIngestedFamily));
  SIFTDB_RETURN_IF_ERROR(linked.Put("deleted", "by the table"));
  SIFTDB_RETURN_IF_ERROR(linked.Ingest({table}, {.link = true}));
  SIFTDB_RETURN_IF_ERROR(linked.Ingest({table}));

  SIFTDB_RETURN_IF_ERROR(dropped.Put("key", "in the log, of no family"));
  SIFTDB_RETURN_IF_ERROR(WriteToEach(families, GoldenStage::kLogged));
  SIFTDB_RETURN_IF_ERROR(db->DropFamily("dropped"));
  for (const GoldenBatch& batch : history.logged) {
    SIFTDB_RETURN_IF_ERROR(
        WriteGoldenBatch(*db, batch, {.sync = &batch == &history.logged.front()}));
  }
  // The files of an idle, open database are what a kill leaves.
  std::filesystem::copy(closed, crashed);
  return db->Close();
}

// It is caught between two steps of a compaction, when a table has lost its front.
absl::Status WriteLayeredDatabase(const std::filesystem::path& path) {
  std::filesystem::remove_all(path);
  const TempDirectory scratch;
  const std::filesystem::path live = scratch.path() / "db";
  Options options = LayersOptions();
  options.on_event = [&](const Event& event) {
    if (event.kind == Event::Kind::kCompaction && event.family == kLayersOverlapFamily &&
        !std::filesystem::exists(path))
      std::filesystem::copy(live, path);
  };
  ManualClock clock;
  SIFTDB_ASSIGN_OR_RETURN(
      const std::unique_ptr<DB> db,
      internal::OpenDatabase(live, options,
                             {.clock = &clock, .executor = std::make_shared<InlineExecutor>()}));
  SIFTDB_RETURN_IF_ERROR(WriteLayers(*db, scratch.path()));
  SIFTDB_ASSIGN_OR_RETURN(Family overlap, db->OpenFamily(kLayersOverlapFamily));
  return overlap.Compact({}, "row/001");
}

}  // namespace
}  // namespace siftdb::test

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: write_golden DIRECTORY\n";
    return 2;
  }
  const std::filesystem::path directory = argv[1];
  absl::Status status = siftdb::test::WriteGoldenDatabases(directory);
  status.Update(siftdb::test::WriteLayeredDatabase(directory / "layered"));
  status.Update(siftdb::test::WriteGoldenSets(directory / "sets"));
  status.Update(siftdb::test::WriteGoldenValues(directory / "values"));
  status.Update(siftdb::test::WriteGoldenFullDisk(directory / "full"));
  status.Update(siftdb::test::WriteGoldenFeed(directory / "history", directory / "backups"));
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
