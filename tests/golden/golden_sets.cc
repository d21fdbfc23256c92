#include "tests/golden/golden_sets.h"

#include <string>

#include "absl/strings/str_format.h"
#include "db/api/open.h"
#include "siftdb/db.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

constexpr int kMembers = 2000;
// The first two of every so many are deleted.
constexpr int kCutStride = 50;

std::string Member(int number) { return absl::StrFormat("set/%05d", number); }

}  // namespace

Model GoldenSets() {
  Model members;
  for (int i = 0; i < kMembers; ++i) {
    if (i % kCutStride >= 2) members[Member(i)] = "";
  }
  return members;
}

absl::Status WriteGoldenSets(const std::filesystem::path& path) {
  std::filesystem::remove_all(path);
  SIFTDB_ASSIGN_OR_RETURN(
      const auto db, internal::OpenDatabase(path, {.last_level_compression = Compression::kZstd},
                                            {.disk_reserve_bytes = 0}));
  for (int i = 0; i < kMembers; ++i) {
    SIFTDB_RETURN_IF_ERROR(db->Put(Member(i), ""));
    if (i == kMembers / 2) SIFTDB_RETURN_IF_ERROR(db->Compact());
  }
  const Snapshot keeps_the_deleted = db->GetSnapshot();
  for (int i = 0; i < kMembers; i += kCutStride) {
    if (i + kCutStride == kMembers) SIFTDB_RETURN_IF_ERROR(db->Flush());
    SIFTDB_RETURN_IF_ERROR(db->DeleteRange(Member(i), Member(i + 2)));
  }
  SIFTDB_RETURN_IF_ERROR(db->Flush());
  return db->Close();
}

}  // namespace siftdb::test
