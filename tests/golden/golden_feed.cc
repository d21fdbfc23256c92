#include "tests/golden/golden_feed.h"

#include "tests/support/manual_clock.h"
#include "tests/support/temp_directory.h"
#include "util/base/status.h"

namespace siftdb::test {

absl::Status WriteGoldenFeed(const std::filesystem::path& path,
                             const std::filesystem::path& backups) {
  for (const auto& old : {path, backups}) std::filesystem::remove_all(old);
  const TempDirectory scratch;
  SIFTDB_ASSIGN_OR_RETURN(auto db, DB::Open(scratch.path() / "first", {.history_bytes = 1 << 20}));
  SIFTDB_RETURN_IF_ERROR(db->Put("apple", "red"));
  SIFTDB_RETURN_IF_ERROR(db->Backup(backups).status());
  SIFTDB_ASSIGN_OR_RETURN(Family passing, db->CreateFamily("passing"));
  SIFTDB_RETURN_IF_ERROR(passing.Put("brief", "1", {.deadline = ManualClock::kStart}));
  SIFTDB_RETURN_IF_ERROR(db->DropFamily("passing"));
  SIFTDB_RETURN_IF_ERROR(db->Put("unlogged", "v", {.skip_log = true}));
  SIFTDB_RETURN_IF_ERROR(db->SyncLog());
  SIFTDB_RETURN_IF_ERROR(db->Delete("apple"));
  SIFTDB_RETURN_IF_ERROR(db->Backup(backups).status());
  SIFTDB_RETURN_IF_ERROR(db->WaitForCompactions());
  std::filesystem::copy(scratch.path() / "first", scratch.path() / "second");

  SIFTDB_ASSIGN_OR_RETURN(db, DB::Open(scratch.path() / "second"));
  SIFTDB_RETURN_IF_ERROR(db->DeleteRange("a", "b"));
  std::filesystem::copy(scratch.path() / "second", path);
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(path)) {
    if (file.extension() == ".reserve") std::filesystem::remove(file);
  }
  return absl::OkStatus();
}

}  // namespace siftdb::test
