#include "tests/golden/golden_full_disk.h"

#include <chrono>
#include <fstream>
#include <memory>
#include <optional>
#include <string>

#include "absl/strings/str_format.h"
#include "db/api/open.h"
#include "siftdb/db.h"
#include "tests/support/inline_executor.h"
#include "tests/support/simulated_file_system.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

constexpr int kRows = 30'000;  // enough for a fuse filter
constexpr int kDeletedRows = 100;

std::string RowKey(int number) { return absl::StrFormat("tiny/%05d", number); }

}  // namespace

Model GoldenFullDisk() {
  Model contents = {{"expiring", std::string(3000, 'e')}};
  for (int i = kDeletedRows; i < kRows; ++i) contents[RowKey(i)] = "";
  return contents;
}

absl::Status WriteGoldenFullDisk(const std::filesystem::path& path) {
  SimulatedFileSystem files;
  SIFTDB_ASSIGN_OR_RETURN(const auto db,
                          internal::OpenDatabase("/db", {},
                                                 {.file_system = &files,
                                                  .executor = std::make_shared<InlineExecutor>(),
                                                  .disk_reserve_bytes = 0}));
  for (int i = 0; i < kRows; ++i) SIFTDB_RETURN_IF_ERROR(db->Put(RowKey(i), ""));
  SIFTDB_RETURN_IF_ERROR(db->Compact());

  files.SetCapacity(files.UsedBytes());
  if (db->Put("refused", "").ok()) return absl::InternalError("the disk is not full");
  files.SetCapacity(std::nullopt);
  SIFTDB_RETURN_IF_ERROR(db->DeleteRange(RowKey(0), RowKey(kDeletedRows)));

  SIFTDB_RETURN_IF_ERROR(db->Put("removed", std::string(3000, 'r')));
  SIFTDB_RETURN_IF_ERROR(db->Flush());
  SIFTDB_RETURN_IF_ERROR(db->Delete("removed"));
  SIFTDB_RETURN_IF_ERROR(db->Compact("r", "s"));
  SIFTDB_RETURN_IF_ERROR(db->Put("expiring", GoldenFullDisk().at("expiring"),
                                 {.time_to_live = std::chrono::years(500)}));

  std::filesystem::remove_all(path);
  std::filesystem::create_directories(path);
  for (const auto& [name, bytes] : files.Files()) std::ofstream(path / name.filename()) << bytes;
  return absl::OkStatus();
}

}  // namespace siftdb::test
