// Faults that a checksum cannot show, as a bug in a writer would leave them.

#include "tests/table/faults.h"

#include <memory>
#include <string>
#include <vector>

#include "tests/support/status_matchers.h"
#include "tests/table/table_bytes.h"
#include "util/filter/hash_filter.h"

namespace siftdb::test {
namespace {

using namespace internal;

// An uncompressed table of two blocks, in which a test replaces some bytes with as many others.
class VerifyTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK_AND_ASSIGN(sound_, OpenTable(sound_files_, bytes_));
    ASSERT_EQ(sound_->index().block_count(), 2);
    ASSERT_EQ(FaultsOf(*sound_).size(), 0);
  }

  void Replace(std::string_view old_bytes, std::string_view new_bytes) {
    ASSERT_EQ(old_bytes.size(), new_bytes.size());
    bytes_.replace(bytes_.find(old_bytes), old_bytes.size(), new_bytes);
    RepairTable(bytes_);
  }

  void ReplaceFirstBlock(const EntryModel& rows) {
    Replace(BuildDataBlock(first_block_), BuildDataBlock(rows));
  }

  std::vector<absl::Status> Faults() {
    SimulatedFileSystem files;
    const auto table = OpenTable(files, bytes_);
    return table.ok() ? FaultsOf(**table) : std::vector{table.status()};
  }

  void ExpectFault(uint64_t offset, const std::string& text) {
    const std::vector<absl::Status> faults = Faults();
    ASSERT_EQ(faults.size(), 1);
    EXPECT_TRUE(HasCode(faults[0], absl::StatusCode::kDataLoss,
                        "offset " + std::to_string(offset) + ": " + text));
  }

  std::string TwoBlocks() const {
    EntryModel model = first_block_;
    model["melon"] = {{5, std::string(200, 'x')}};
    return BuildTable(model, {.codec = Codec::kNone, .block_bytes = 200});
  }

  const EntryModel first_block_ = {{"apple", {{3, "new"}, {2, "old"}}}, {"grape", {{4, "ripe"}}}};
  std::string bytes_ = TwoBlocks();
  SimulatedFileSystem sound_files_;
  std::unique_ptr<Table> sound_;
};

TEST_F(VerifyTest, ReportsEachDamagedBlock) {
  bytes_[sound_->index().handle(1).offset] ^= 1;
  ExpectFault(sound_->index().handle(1).offset, "a block fails its checksum");
  bytes_[0] ^= 1;
  EXPECT_EQ(Faults().size(), 2);
}

TEST_F(VerifyTest, FindsAMalformedBlock) {
  Replace("\5grape", "\x7fgrape");
  ExpectFault(0, "a data block is malformed");
}

TEST_F(VerifyTest, FindsAMalformedOlderEntryAsDoesALookupThatReachesIt) {
  Replace("\x21old", "\x27old");
  ExpectFault(0, "a data block is malformed");
  SimulatedFileSystem files;
  ASSERT_OK_AND_ASSIGN(const auto table, OpenTable(files, bytes_));
  EXPECT_TRUE(HasCode(LookUp(*table, "apple", {}), absl::StatusCode::kDataLoss, "malformed"));
  EXPECT_OK(LookUp(*table, "grape", {}));
}

TEST_F(VerifyTest, FindsKeysOutOfOrder) {
  Replace("grape", "acorn");
  ExpectFault(0, "keys are out of order");
}

TEST_F(VerifyTest, FindsEntriesOutOfOrder) {
  ReplaceFirstBlock({{"apple", {{2, "new"}, {3, "old"}}}, {"grape", {{4, "ripe"}}}});
  ExpectFault(0, "a key's entries are out of order");
}

TEST_F(VerifyTest, FindsAKeyInTheWrongBlock) {
  ReplaceFirstBlock({{"apple", {{3, "new"}, {2, "old"}}}, {"mango", {{4, "ripe"}}}});
  ExpectFault(0, "the index does not lead to a key's block");
}

TEST_F(VerifyTest, FindsAWrongFingerprint) {
  Replace("apple", "amble");
  ExpectFault(0, "a key has the wrong fingerprint");
}

TEST_F(VerifyTest, FindsAKeyThatTheFilterDenies) {
  const std::vector<KeyHash> hashes = {HashKey("apple"), HashKey("melon")};
  const HashFilter lacking =
      HashFilter::Build(FilterDesign::kBloom, OnePiece(hashes), 10, Raw(kTestTableId));
  Replace(sound_->ReadFilters()->keys.value().Encode(), lacking.Encode());
  ExpectFault(0, "the filter denies a key that is present");
}

TEST_F(VerifyTest, FindsWrongProperties) {
  TableProperties wrong = sound_->properties();
  ++wrong.deletion_count;
  Replace(sound_->properties().Encode(), wrong.Encode());
  ExpectFault(sound_->file().footer().properties.offset, "the properties do not match");
}

TEST_F(VerifyTest, OpenAlreadyFindsARangeThatTheIndexDoesNotCover) {
  TableProperties wrong = sound_->properties();
  wrong.largest_key = "peach";
  Replace(sound_->properties().Encode(), wrong.Encode());
  ExpectFault(sound_->file().footer().index.offset, "the index and the properties disagree");
}

}  // namespace
}  // namespace siftdb::test
