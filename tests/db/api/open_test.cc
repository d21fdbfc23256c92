// `DB::Open` and its options, on real files.

#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>

#include "tests/db/api/fixtures.h"

namespace siftdb::test {
namespace {

using OpenTest = RealFilesFixture;

TEST_F(OpenTest, CreatesMissingParents) {
  path_ /= "a/b";
  ASSERT_OK(Reopen());
  ASSERT_OK(Store("key", "value"));
  ASSERT_OK(Reopen({.create_if_missing = false}));
  EXPECT_OK(MatchesModel());
}

TEST_F(OpenTest, CreatesNothingUnlessAllowed) {
  const auto expect_no_database = [&] {
    EXPECT_TRUE(HasCode(Reopen({.create_if_missing = false}), Code::kFailedPrecondition, path_));
    EXPECT_TRUE(HasCode(Reopen({.read_only = true}), Code::kFailedPrecondition, path_));
    EXPECT_TRUE(HasCode(DB::StoredOptions(path_), Code::kFailedPrecondition, path_));
  };
  expect_no_database();
  EXPECT_TRUE(std::filesystem::create_directory(path_));
  expect_no_database();
  EXPECT_TRUE(std::filesystem::is_empty(path_));
}

TEST_F(OpenTest, ErrorIfExistsChangesNothing) {
  ASSERT_OK(Reopen({.error_if_exists = true}));
  ASSERT_OK(Store("key", "value"));
  ASSERT_OK(db_->Close());
  const auto before = FilesOnDisk();
  EXPECT_TRUE(HasCode(Reopen({.error_if_exists = true}), Code::kAlreadyExists, path_));
  EXPECT_EQ(FilesOnDisk(), before);
  EXPECT_OK(Reopen());
}

TEST_F(OpenTest, RefusesAPathThatIsAFile) {
  std::ofstream(path_) << "text";
  EXPECT_TRUE(HasCode(Reopen(), Code::kFailedPrecondition, path_));
  EXPECT_EQ(std::filesystem::file_size(path_), 4);
}

TEST_F(OpenTest, RefusesAnotherProgramsManifest) {
  std::filesystem::create_directory(path_);
  std::ofstream(path_ / "MANIFEST") << "include README.md\nrecursive-include docs *.txt\n";
  const auto before = FilesOnDisk();
  EXPECT_TRUE(HasCode(Reopen(), Code::kFailedPrecondition, "MANIFEST"));
  EXPECT_EQ(FilesOnDisk(), before);
}

TEST_F(OpenTest, BadOptionsAreNamedAndCreateNothing) {
  EXPECT_TRUE(HasCode(Reopen({.write_buffer_size = kMinWriteBufferBytes - 1}),
                      Code::kInvalidArgument, "write_buffer_size"));
  EXPECT_TRUE(HasCode(Reopen({.max_open_files = -2}), Code::kInvalidArgument, "max_open_files"));
  for (const double bits : {-0.5, kMaxFilterBitsPerKey + 0.5, std::nan(""), HUGE_VAL}) {
    EXPECT_TRUE(HasCode(Reopen({.filter_bits_per_key = bits}), Code::kInvalidArgument,
                        "filter_bits_per_key"));
  }
  EXPECT_FALSE(std::filesystem::exists(path_));
}

TEST_F(OpenTest, HugeCeilingsAreTakenOnlyAsNeeded) {
  ASSERT_OK(Reopen({.write_buffer_size = std::numeric_limits<size_t>::max(),
                    .block_cache_size = std::numeric_limits<size_t>::max(),
                    .max_open_files = std::numeric_limits<int>::max()}));
  ASSERT_OK(Fill(0, 1000));
  ASSERT_OK(db_->Compact());
  EXPECT_OK(MatchesModel());
  EXPECT_LT(db_->GetStats().cache_bytes, 1 << 20);
}

TEST_F(OpenTest, ReadOnlyRefusesWritesAndChangesNoFile) {
  ASSERT_OK(Reopen());
  ASSERT_OK(Fill(0, 100));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(Fill(50, 100));
  ASSERT_OK(db_->Close());
  std::filesystem::remove(path_ / "LOCK");
  const auto before = FilesOnDisk();

  ASSERT_OK(Reopen({.read_only = true, .filter_bits_per_key = 3}));
  WriteBatch batch;
  batch.Put("key", "value");
  for (const absl::Status& status :
       {db_->Put("key", "value"), db_->Delete("key"), db_->Write(batch),
        db_->PutIfAbsent("key", "value").status(), db_->PutIfAbsent(NumberedKey(0), "").status(),
        db_->Flush(), db_->Compact(), db_->Compact("a", "z"), db_->Resume()}) {
    EXPECT_TRUE(HasCode(status, Code::kFailedPrecondition, "read-only"));
  }
  EXPECT_OK(db_->WaitForCompactions());
  EXPECT_OK(MatchesModel());
  EXPECT_OK(db_->Close());
  EXPECT_EQ(FilesOnDisk(), before);
}

TEST_F(OpenTest, ReadOnlyBesideAWriterSeesTheMomentOfOpening) {
  ASSERT_OK(Reopen());
  ASSERT_OK(Fill(0, 2000));
  ASSERT_OK_AND_ASSIGN(const auto reader, DB::Open(path_, {.read_only = true}));
  const Model at_opening = model_;
  ASSERT_OK(Fill(1000, 2000));
  ASSERT_OK(db_->Compact());
  EXPECT_OK(CheckContents(*reader, at_opening));
}

TEST_F(OpenTest, ReadOnlyIsAbortedOnceTheWriterRemovesATableItNeeds) {
  ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes}));
  ASSERT_OK(Fill(0, 3000));
  ASSERT_OK(db_->Compact());
  ASSERT_OK_AND_ASSIGN(const auto reader,
                       DB::Open(path_, {.read_only = true, .max_open_files = 1}));
  const Model at_opening = model_;
  ASSERT_OK(Fill(0, 3000));
  ASSERT_OK(db_->Compact());
  ASSERT_OK(db_->Close());
  EXPECT_TRUE(HasCode(CheckContents(*reader, at_opening), Code::kAborted, ".sst"));
}

TEST_F(OpenTest, StoredOptionsAreThoseOfTheLastWriter) {
  const auto stored_bits = [&] { return DB::StoredOptions(path_).value().filter_bits_per_key; };
  ASSERT_OK(Reopen({.write_buffer_size = 1 << 20, .filter_bits_per_key = 7.25}));
  EXPECT_EQ(stored_bits(), 7.25);

  ASSERT_OK_AND_ASSIGN(const Options stored, DB::StoredOptions(path_));
  EXPECT_EQ(stored.write_buffer_size, 1 << 20);
  ASSERT_OK(Reopen(stored));
  EXPECT_EQ(stored_bits(), 7.25);

  ASSERT_OK(Reopen());
  EXPECT_EQ(stored_bits(), 7.25);
  ASSERT_OK(Reopen({.filter_bits_per_key = 10}));
  EXPECT_EQ(stored_bits(), Options().filter_bits_per_key);
}

TEST_F(OpenTest, FollowsItsDirectoryWhenRenamed) {
  ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes, .max_open_files = 1}));
  ASSERT_OK(Fill(0, 2000));
  const std::filesystem::path old_path = std::exchange(path_, directory_.path() / "renamed");
  std::filesystem::rename(old_path, path_);
  std::filesystem::create_directory(old_path);

  ASSERT_OK(Fill(1000, 2000));
  ASSERT_OK(db_->Compact());
  EXPECT_OK(MatchesModel());
  ASSERT_OK(db_->Close());
  EXPECT_TRUE(std::filesystem::is_empty(old_path));
  ASSERT_OK(Reopen({.create_if_missing = false}));
  EXPECT_OK(MatchesModel());
}

TEST_F(OpenTest, FilesDoNotDependOnHowTheyAreReadOrWritten) {
  for (const bool map_log : {true, false}) {
    for (const bool direct_reads : {false, true}) {
      ASSERT_OK(Reopen({.map_log = map_log, .direct_reads = direct_reads}));
      EXPECT_OK(MatchesModel());
      ASSERT_OK(Fill(model_.size() / 2, 2000));
    }
  }
}

}  // namespace
}  // namespace siftdb::test
