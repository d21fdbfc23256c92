// Writes the golden databases, `closed` and `crashed`, into a directory. To replace those that are
// checked in, which is allowed only before the first release:
//
//   cmake --build build --target regenerate_golden

#include <filesystem>
#include <iostream>
#include <memory>
#include <vector>

#include "db/open.h"
#include "tests/golden/golden_history.h"
#include "tests/support/inline_executor.h"
#include "util/status.h"

namespace siftdb::test {
namespace {

absl::Status WriteGoldenBatch(DB& db, const GoldenBatch& changes,
                              const WriteOptions& options = {}) {
  WriteBatch batch;
  for (const auto& [key, value] : changes) value ? batch.Put(key, *value) : batch.Delete(key);
  return db.Write(batch, options);
}

absl::Status WriteGoldenDatabases(const std::filesystem::path& directory) {
  const std::filesystem::path closed = directory / "closed";
  const std::filesystem::path crashed = directory / "crashed";
  std::filesystem::remove_all(closed);
  std::filesystem::remove_all(crashed);
  const Options options = {.write_buffer_size = kMinWriteBufferBytes,
                           .filter_bits_per_key = kGoldenFilterBitsPerKey};
  SIFTDB_ASSIGN_OR_RETURN(
      const std::unique_ptr<DB> db,
      internal::OpenDatabase(closed, options, {.executor = std::make_shared<InlineExecutor>()}));

  const GoldenHistory history = MakeGoldenHistory();
  for (const GoldenBatch& batch : history.compacted)
    SIFTDB_RETURN_IF_ERROR(WriteGoldenBatch(*db, batch));
  SIFTDB_RETURN_IF_ERROR(db->Compact());

  std::vector<Snapshot> snapshots;
  for (const GoldenBatch& batch : history.flushed) {
    snapshots.push_back(db->GetSnapshot());
    SIFTDB_RETURN_IF_ERROR(WriteGoldenBatch(*db, batch));
  }
  SIFTDB_RETURN_IF_ERROR(db->Flush());

  for (const GoldenBatch& batch : history.logged) {
    SIFTDB_RETURN_IF_ERROR(
        WriteGoldenBatch(*db, batch, {.sync = &batch == &history.logged.front()}));
  }
  // The files of an idle, open database are what a kill leaves.
  std::filesystem::copy(closed, crashed);
  return db->Close();
}

}  // namespace
}  // namespace siftdb::test

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: write_golden DIRECTORY\n";
    return 2;
  }
  const absl::Status status = siftdb::test::WriteGoldenDatabases(argv[1]);
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
