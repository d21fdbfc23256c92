// Dead large values give back their space by themselves, and readers keep what they need.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "tests/db/features/large_value_fixture.h"

namespace siftdb::test {
namespace {

class LargeValueSpaceTest : public LargeValueFixture {
 protected:
  static constexpr uint64_t kKeys = 600;

  void SetUp() override { ASSERT_OK(Reopen({.write_buffer_size = 256 << 10})); }

  absl::Status Erase(uint64_t first, uint64_t end) {
    model_.erase(model_.lower_bound(NumberedKey(first)), model_.lower_bound(NumberedKey(end)));
    return db_->DeleteRange(NumberedKey(first), NumberedKey(end));
  }

  void ExpectLittleGarbage() {
    ASSERT_OK(db_->WaitForCompactions());
    EXPECT_LE(BytesOnDisk(".blob"), LiveBytes() * 5 / 4);
    EXPECT_OK(MatchesModel());
    ASSERT_OK(Reopen());
    EXPECT_OK(MatchesModel());
  }
};

TEST_F(LargeValueSpaceTest, AfterOverwrites) {
  ASSERT_OK(StoreLarge(kKeys));
  ASSERT_OK(StoreLarge(kKeys / 2, 2));
  ASSERT_OK(db_->WaitForCompactions());
  const Stats stats = db_->GetStats();
  EXPECT_LT(stats.compaction_bytes_written, stats.value_bytes_written / 2);
  ExpectLittleGarbage();
}

TEST_F(LargeValueSpaceTest, AfterOverwritesOfOneKeyInOneMemtable) {
  ASSERT_OK(Recreate());
  for (int i = 0; i < 200; ++i) ASSERT_OK(StoreLarge(1));
  ExpectLittleGarbage();
}

TEST_F(LargeValueSpaceTest, AfterDeletes) {
  ASSERT_OK(StoreLarge(kKeys));
  for (uint64_t i = 0; i < kKeys; i += 3) {
    ASSERT_OK(db_->Delete(NumberedKey(i)));
    model_.erase(NumberedKey(i));
  }
  ExpectLittleGarbage();
}

TEST_F(LargeValueSpaceTest, AfterARangeDeletionOfAFewAmongManySmallValues) {
  ASSERT_OK(Recreate());
  ASSERT_OK(Fill(100, 5000));
  ASSERT_OK(StoreLarge(10, 1, 200'000));
  ASSERT_OK(db_->Compact());
  ASSERT_OK(Erase(0, 9));
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_LT(BytesOnDisk(".blob"), 210'000);
  EXPECT_OK(MatchesModel());
}

TEST_F(LargeValueSpaceTest, AfterExpiry) {
  for (uint64_t i = 0; i < kKeys; ++i) {
    const std::string value = random_.Bytes(kValueBytes);
    ASSERT_OK(i % 2 == 0 ? Store(NumberedKey(i), value)
                         : db_->Put(NumberedKey(i), value, {.time_to_live = 1000ms}));
  }
  clock_.Advance(1000ms);
  ExpectLittleGarbage();
}

TEST_F(LargeValueSpaceTest, AfterDropFamily) {
  ASSERT_OK_AND_ASSIGN(Family doomed, db_->CreateFamily("doomed"));
  ASSERT_OK(db_->Put("keeps", "the log"));
  ASSERT_OK(doomed.Put("flushed", random_.Bytes(kValueBytes)));
  ASSERT_OK(doomed.Flush());
  ASSERT_OK(doomed.Put("unflushed", random_.Bytes(kValueBytes)));
  EXPECT_EQ(CountFiles(".blob"), 2);
  ASSERT_OK(db_->DropFamily("doomed"));
  EXPECT_EQ(CountFiles(".blob"), 0);
  ASSERT_OK(ReopenFrom(files_.AfterKill()));
  EXPECT_EQ(Listing(*db_), "keeps=the log");
}

TEST_F(LargeValueSpaceTest, ReadersKeepWhatTheyNeed) {
  ASSERT_OK(StoreLarge(kKeys));
  ASSERT_OK(db_->Flush());
  const Model before = model_;
  ASSERT_OK_AND_ASSIGN(const PinnedValue pinned, db_->GetPinned(NumberedKey(0)));
  {
    ASSERT_OK_AND_ASSIGN(const auto follower, OpenAt("/db", {.read_only = true}));
    Iterator iterator = db_->NewIterator();
    {
      const Snapshot snapshot = db_->GetSnapshot();
      ASSERT_OK(StoreLarge(kKeys / 2, 2));
      ASSERT_OK(db_->Compact());
      EXPECT_OK(CheckContents(*db_, before, {.snapshot = &snapshot}));
    }
    ASSERT_OK(db_->Compact());
    EXPECT_EQ(db_->GetStats().dead_value_bytes, 0);
    Model seen;
    for (const auto [key, value] : iterator) seen.emplace(key, value);
    EXPECT_TRUE(seen == before);
    iterator = db_->NewIterator();
    EXPECT_LT(BytesOnDisk(".blob"), LiveBytes() * 21 / 20);
    EXPECT_OK(CheckContents(*follower, before));
    ASSERT_OK(follower->Refresh());
    EXPECT_OK(CheckContents(*follower, model_));
  }
  EXPECT_EQ(pinned.value(), before.begin()->second);
}

TEST_F(LargeValueSpaceTest, CompactNeedsLittleRoomAndDoesNothingTwice) {
  ASSERT_OK(StoreLarge(kKeys));
  ASSERT_OK(StoreLarge(kKeys / 10, 10));
  ASSERT_OK(db_->Flush());
  const uint64_t before = files_.UsedBytes();
  uint64_t peak = 0;
  files_.Observe([&](const Io&) { peak = std::max(peak, files_.UsedBytes()); });
  ASSERT_OK(db_->Compact());
  files_.Observe(nullptr);
  EXPECT_LT(peak, before * 110 / 100);
  EXPECT_LT(BytesOnDisk(".blob"), LiveBytes() * 102 / 100);
  const uint64_t written = db_->GetStats().compaction_bytes_written;
  ASSERT_OK(db_->Compact());
  EXPECT_EQ(db_->GetStats().compaction_bytes_written, written);
  EXPECT_OK(MatchesModel());
}

TEST_F(LargeValueSpaceTest, TinyFilesAreJoined) {
  ASSERT_OK(Recreate());
  for (uint64_t i = 0; i < 300; ++i) {
    ASSERT_OK(Store(NumberedKey(i), random_.Bytes(kValueBytes)));
    ASSERT_OK(db_->Flush());
  }
  EXPECT_LT(CountFiles(".blob"), 40);
  EXPECT_LT(db_->GetStats().compaction_bytes_written, 2 * LiveBytes());
  ExpectLittleGarbage();
}

TEST_F(LargeValueSpaceTest, TinyFilesOfUnevenSizesAreJoined) {
  ASSERT_OK(Recreate());
  for (uint64_t i = 0; i < 100; ++i) {
    ASSERT_OK(Store(NumberedKey(i), random_.Bytes(i % 4 == 0 ? 80'000 : 2048)));
    ASSERT_OK(db_->Flush());
  }
  EXPECT_LT(CountFiles(".blob"), 40);
  ExpectLittleGarbage();
}

TEST_F(LargeValueSpaceTest, DamageStopsNoOtherFileFromBeingCollected) {
  ASSERT_OK(StoreLarge(kKeys));
  ASSERT_OK(db_->Flush());
  const std::filesystem::path path = FirstValueFile();
  std::string bytes = files_.ReadFile(path);
  bytes[bytes.size() - 200] ^= 1;  // in the key list
  files_.WriteFile(path, bytes);

  int reports = 0;
  ASSERT_OK(Reopen({.on_event = [&](const Event& event) { reports += event.error.ok() ? 0 : 1; }}));
  ASSERT_OK(Erase(0, kKeys * 4 / 5));
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_EQ(reports, 1);
  EXPECT_LE(BytesOnDisk(".blob") - bytes.size(), LiveBytes() * 5 / 4);
  EXPECT_OK(MatchesModel());
  EXPECT_TRUE(HasCode(db_->Compact(), Code::kDataLoss, path.filename()));
  ASSERT_OK(Erase(0, kKeys));
  ASSERT_OK(db_->Compact());
  EXPECT_EQ(CountFiles(".blob"), 0);
}

TEST_F(LargeValueSpaceTest, ADamagedTableKeepsOnlyTheValuesThatItMayReferTo) {
  ASSERT_OK(Recreate());
  ASSERT_OK(StoreLarge(kKeys * 5, 1, 2100));
  ASSERT_OK(db_->Flush());
  for (uint64_t i = 0; i < kKeys * 5; ++i) {
    if (i % 8 == 0) continue;
    ASSERT_OK(db_->Delete(NumberedKey(i)));
    model_.erase(NumberedKey(i));
  }
  // Just before the collection, which is the first to read a key list.
  const std::filesystem::path values = FirstValueFile();
  std::filesystem::path table;
  files_.Observe([&](const Io& io) {
    if (!table.empty() || io.kind != IoKind::kRead || io.path != values) return;
    for (const auto& [path, bytes] : files_.Files()) {
      if (path.extension() == ".sst" && bytes.size() > 8000) table = path;
    }
    FlipBitAt(table, 10);
  });
  ASSERT_OK(db_->Flush());
  ASSERT_OK(db_->WaitForCompactions());
  files_.Observe(nullptr);
  EXPECT_GT(BytesOnDisk(".blob"), LiveBytes() * 3 / 2);
  EXPECT_LT(BytesOnDisk(".blob"), LiveBytes() * 4);

  FlipBitAt(table, 10);
  ASSERT_OK(db_->Resume());
  ExpectLittleGarbage();
}

// Wherever those few lie, as only some of so many tables are sampled.
TEST_F(LargeValueSpaceTest, OverwritesAreFoundWhereFewOfManyTablesHaveLargeValues) {
  for (const uint64_t first : {0, 1500, 3010, 4520, 6030}) {
    ASSERT_OK(Recreate({.write_buffer_size = kMinWriteBufferBytes}));
    for (uint64_t i = 0; i < 9000; ++i) {
      const bool is_large = i >= first && i < first + 200;
      ASSERT_OK(Store(NumberedKey(i), random_.Bytes(is_large ? 20'000 : 1000)));
    }
    ASSERT_OK(db_->Compact());
    for (uint64_t i = first; i < first + 200; ++i) ASSERT_OK(Store(NumberedKey(i), "small"));
    ASSERT_OK(Settle());
    EXPECT_EQ(BytesOnDisk(".blob"), 0) << first;
  }
}

class LargeValueFullDiskTest : public LargeValueSpaceTest {
 protected:
  static constexpr uint64_t kCapacity = 16 << 20;

  void SetUp() override { ASSERT_OK(OpenOnSmallDisk({.write_buffer_size = 4 << 20})); }

  absl::Status OpenOnSmallDisk(const Options& options) {
    db_.reset();
    files_.SetCapacity(kCapacity);
    return Reopen(options, /*reserve_bytes=*/256 << 10);
  }

  absl::Status StoreIfItFits(uint64_t number, size_t bytes = kValueBytes) {
    const std::string value = random_.Bytes(bytes);
    SIFTDB_RETURN_IF_ERROR(db_->Put(NumberedKey(number), value));
    model_[NumberedKey(number)] = value;
    return absl::OkStatus();
  }

  absl::Status FillDisk() {
    for (uint64_t i = 0;; ++i) SIFTDB_RETURN_IF_ERROR(StoreIfItFits(i * 7919 % 10'000));
  }
};

TEST_F(LargeValueFullDiskTest, ARangeDeletionGivesRoom) {
  ASSERT_TRUE(HasCode(FillDisk(), Code::kResourceExhausted));
  EXPECT_GT(LiveBytes(), kCapacity * 9 / 10);

  ASSERT_OK(Erase(0, 5000));
  ASSERT_OK(db_->Resume());
  ASSERT_OK(StoreLarge(10));
  ExpectLittleGarbage();
}

// The earlier process's sync of its first value file has failed, and a power loss follows.
TEST_F(LargeValueFullDiskTest, AlsoWhereAnEarlierProcessLeftThemUnflushed) {
  ASSERT_OK(OpenOnSmallDisk({.write_buffer_size = 64 << 20}));
  for (uint64_t i = 0; i < 1800; ++i) ASSERT_OK(StoreIfItFits(i));
  files_.SetFault(Fault{[](const Io& io) { return io.kind == IoKind::kSyncFile; }});
  ASSERT_FALSE(db_->SyncLog().ok());
  SimulatedFileSystem survivors = files_.AfterKill();
  db_.reset();
  files_ = std::move(survivors);
  ASSERT_OK(OpenOnSmallDisk({}));

  ASSERT_OK(Erase(300, 1500));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(ReopenFrom(files_.SyncedOnly()));
  ExpectLittleGarbage();
}

TEST_F(LargeValueFullDiskTest, AProgressListenerMayDeleteToo) {
  ASSERT_OK(StoreLarge(100));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(Store(NumberedKey(50), "new"));
  bool is_first = true;
  ASSERT_OK(db_->Compact([&](const Progress& /*progress*/) {
    if (!std::exchange(is_first, false)) return true;
    EXPECT_TRUE(HasCode(FillDisk(), Code::kResourceExhausted));
    EXPECT_OK(Erase(0, 9000));
    return true;
  }));
  ASSERT_OK(StoreLarge(10));
  ExpectLittleGarbage();
}

TEST_F(LargeValueFullDiskTest, OverwritesNeverFillItForGood) {
  // Smaller values are copied by every merge, and so need more room.
  for (const auto& [bytes, percent_alive] :
       {std::pair<size_t, uint64_t>(2500, 40), {2500, 80}, {1000, 12}}) {
    SCOPED_TRACE(percent_alive);
    ASSERT_OK(Recreate());
    ASSERT_OK(OpenOnSmallDisk({}));
    const uint64_t keys = kCapacity * percent_alive / 100 / bytes;
    for (uint64_t i = 0; i < 3 * kCapacity / bytes; ++i) {
      const uint64_t number = i * 7919 % keys;
      if (StoreIfItFits(number, bytes).ok()) continue;
      ASSERT_OK(db_->Resume());
      ASSERT_OK(StoreIfItFits(number, bytes));
    }
    EXPECT_OK(MatchesModel());
  }
}

TEST_F(LargeValueFullDiskTest, ARewriteThatDoesNotFitKeepsNoReplacedOnes) {
  // Without the flush, there is room for their merge only in the reserve.
  for (const bool flushes : {true, false}) {
    SCOPED_TRACE(flushes);
    ASSERT_OK(Recreate());
    ASSERT_OK(OpenOnSmallDisk({}));
    for (uint64_t i = 20'000; i < 26'000; ++i) ASSERT_OK(StoreIfItFits(i, 1000));
    ASSERT_OK(db_->Compact());
    for (uint64_t first = 0; first < 16; ++first) {
      for (uint64_t i = first; i < 1600; i += 16) ASSERT_OK(StoreIfItFits(i, 5000));
      ASSERT_OK(db_->Flush());
    }
    ASSERT_OK(Erase(20'000, 22'000));
    for (uint64_t i = 0; i < 1600; ++i) ASSERT_OK(StoreIfItFits(i, 1));
    if (flushes) {
      ASSERT_OK(db_->Flush());
    } else {
      files_.SetCapacity(files_.UsedBytes() + 15'000);
    }

    for (uint64_t i = 0; i < 1200; ++i) {
      if (StoreIfItFits(i, 5000).ok()) continue;
      ASSERT_OK(db_->Resume());
      ASSERT_OK(StoreIfItFits(i, 5000)) << i;
    }
    EXPECT_OK(MatchesModel());
  }
}

TEST_F(LargeValueFullDiskTest, ARewriteThatFailsKeepsNoReplacedOnes) {
  ASSERT_OK(Recreate());
  // Enough tables for a level above the last.
  ASSERT_OK(OpenOnSmallDisk({.write_buffer_size = kMinWriteBufferBytes}));
  for (uint64_t i = 20'000; i < 29'000; ++i) ASSERT_OK(StoreIfItFits(i, 1000));
  for (uint64_t i = 0; i < 700; ++i) ASSERT_OK(StoreIfItFits(i, 5000));
  ASSERT_OK(db_->Compact());
  {
    const Snapshot keeps_them = db_->GetSnapshot();
    ASSERT_OK(Erase(23'000, 23'020));
    for (uint64_t first = 0; first < 7; ++first) {
      for (uint64_t i = first; i < 700; i += 7) ASSERT_OK(StoreIfItFits(i, 100));
      ASSERT_OK(db_->Flush());
    }
    ASSERT_EQ(db_->GetStats().levels[0].tables, 0);
    for (auto& [path, bytes] : files_.Files()) {
      const size_t at = bytes.find(model_.at(NumberedKey(22'999)));
      if (at == std::string::npos) continue;
      bytes[at] ^= 1;
      files_.WriteFile(path, bytes);
    }
    files_.SetCapacity(files_.UsedBytes());
    ASSERT_TRUE(HasCode(StoreIfItFits(30'000), Code::kResourceExhausted));
  }
  const uint64_t value_bytes = BytesOnDisk(".blob");
  ASSERT_OK(db_->Resume());
  EXPECT_LT(BytesOnDisk(".blob") + 4 * kMinWriteBufferBytes, value_bytes);
}

TEST_F(LargeValueFullDiskTest, EachOfManyFamiliesCanBeEmptied) {
  std::vector<Family> families;
  for (int i = 0; i < 100; ++i) families.push_back(db_->CreateFamily(std::to_string(i)).value());
  for (uint64_t i = 0; i < 2000; ++i)
    ASSERT_OK(families[i % families.size()].Put(NumberedKey(i), random_.Bytes(500)));
  files_.SetCapacity(files_.UsedBytes());
  ASSERT_TRUE(HasCode(db_->Put("refused", random_.Bytes(kValueBytes)), Code::kResourceExhausted));
  EXPECT_GT(BytesOnDisk(".reserve"), families.size() * 4096);
  for (Family& family : families) ASSERT_OK(family.DeleteRange("", "z"));
  EXPECT_OK(db_->Put("key", "value"));
}

TEST_F(LargeValueFullDiskTest, TheReserveForManyFamiliesLeavesMostOfTheDisk) {
  files_.SetCapacity(2 << 20);
  for (int i = 0; i < 256; ++i) ASSERT_OK(db_->CreateFamily(std::to_string(i)));
  EXPECT_LT(BytesOnDisk(".reserve"), 1 << 20);
  EXPECT_OK(db_->Put("key", "value"));
}

TEST_F(LargeValueFullDiskTest, ABatchThatDoesNotFitKeepsNoRoom) {
  // Either its values or its log record are too much.
  for (const auto& [large_count, small_count] : {std::pair(200, 0), {120, 4000}, {0, 17'000}}) {
    for (const bool sync : {false, true}) {
      ASSERT_OK(Recreate());
      ASSERT_OK(OpenOnSmallDisk({}));
      for (uint64_t i = 0; i < 1000; ++i) ASSERT_OK(StoreIfItFits(i, 1000));
      WriteBatch batch;
      for (int i = 0; i < large_count + small_count; ++i)
        batch.Put(NumberedKey(i), random_.Bytes(i < large_count ? 100'000 : 1000));
      ASSERT_TRUE(HasCode(db_->Write(batch, {.sync = sync}), Code::kResourceExhausted));
      ASSERT_OK(db_->Resume());
      EXPECT_EQ(CountFiles(".blob"), 0);
      ExpectLittleGarbage();
    }
  }
}

}  // namespace
}  // namespace siftdb::test
