// What verify and repair make of a file with a sector that the disk cannot read.

#include "db/recovery/salvage/stored_file.h"

#include <algorithm>
#include <cerrno>
#include <memory>
#include <set>
#include <span>
#include <string>

#include "absl/strings/str_cat.h"
#include "db/recovery/salvage/inventory.h"
#include "db/recovery/salvage/log_scan.h"
#include "db/recovery/salvage/salvaged_table.h"
#include "siftdb/db.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_directory.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

using testing::HasSubstr;

class FileWithBadSector final : public internal::ReadableFile {
 public:
  static constexpr uint64_t kSectorBytes = 4096;

  FileWithBadSector(const internal::StoredFile& sound, uint64_t bad_offset)
      : sound_(sound.file.value()), bad_start_(bad_offset - bad_offset % kSectorBytes) {}

  absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const override {
    if (offset < bad_start_ + kSectorBytes && offset + buffer.size() > bad_start_)
      return internal::SystemError(EIO, "read", "the file");
    return sound_->ReadAt(offset, buffer);
  }
  absl::StatusOr<uint64_t> Size() const override { return sound_->Size(); }

 private:
  const std::shared_ptr<const ReadableFile> sound_;
  const uint64_t bad_start_;
};

class BadSectorTest : public testing::Test {
 protected:
  static constexpr int kKeys = 100;

  static std::string KeyAt(int index) { return absl::StrCat(1000 + index); }

  // The database stays open, so nothing says where its log ends or how much of it is synced.
  void SetUp() override {
    ASSERT_OK_AND_ASSIGN(db_, DB::Open(directory_.path(), {.compression = Compression::kNone}));
    for (int i = 0; i < kKeys; ++i) ASSERT_OK(db_->Put(KeyAt(i), std::string(300, 'v')));
  }

  TempDirectory directory_;
  std::unique_ptr<DB> db_;
};

TEST_F(BadSectorTest, ALogLosesItsRecordsThereAndSaysSo) {
  ASSERT_OK_AND_ASSIGN(const auto inventory, internal::Inventory::Take(directory_.path()));
  const internal::StoredLog& sound = inventory.logs.front();
  const uint64_t last_byte = sound.ReadWhatCanBe().value().bytes.find_last_not_of('\0');
  for (const uint64_t offset : {uint64_t{0}, last_byte / 2, last_byte}) {
    internal::StoredLog log = sound;
    log.file = std::make_shared<FileWithBadSector>(sound, offset);
    ASSERT_OK_AND_ASSIGN(const auto scans, internal::ScanLogs({&log, 1}));
    EXPECT_THAT(scans[0].batches.size(), testing::AllOf(testing::Gt(80), testing::Lt(kKeys)));
    EXPECT_TRUE(std::ranges::any_of(scans[0].gaps, [](const internal::LogGap& gap) {
      return gap.was_synced && gap.damage.problem.ends_with("Input/output error");
    })) << offset;
  }
}

TEST_F(BadSectorTest, ATableLosesOnlyKeysThatItNames) {
  ASSERT_OK(db_->Flush());
  ASSERT_OK_AND_ASSIGN(const auto inventory, internal::Inventory::Take(directory_.path()));
  const internal::StoredTable& sound = inventory.tables.front();
  const uint64_t size = sound.listed->size_bytes;
  for (const uint64_t offset : {uint64_t{0}, size / 2, size - 1}) {
    internal::StoredTable stored = sound;
    stored.file = std::make_shared<FileWithBadSector>(sound, offset);
    ASSERT_OK_AND_ASSIGN(const auto table, internal::SalvagedTable::Open(stored));
    std::set<std::string> saved;
    while (table->Next()) saved.emplace(table->key());
    EXPECT_GT(saved.size(), kKeys / 2);
    ASSERT_EQ(table->losses().size(), 1) << offset;
    const admin::Damage& loss = table->losses().front();
    EXPECT_THAT(loss.problem, HasSubstr("Input/output error"));
    for (int i = 0; i < kKeys; ++i) {
      const std::string key = KeyAt(i);
      EXPECT_TRUE(saved.contains(key) ||
                  (loss.first_key.value_or(key) <= key && key <= loss.last_key.value_or(key)));
    }
  }
}

}  // namespace
}  // namespace siftdb::test
