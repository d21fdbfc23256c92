// Damage in one family is reported, stops no other, and can be ended without a repair.

#include "absl/strings/str_cat.h"
#include "siftdb/memory_budget.h"
#include "tests/db/durability/database.h"
#include "tests/support/model_generator.h"
#include "util/cache/memory_ledger.h"

namespace siftdb::test {
namespace {

// The family "sick" has one table of several blocks.
class FamilyDamageTest : public testing::Test {
 protected:
  void SetUp() override {
    options_.on_event = [this](const Event& event) {
      if (event.kind == Event::Kind::kBackgroundError) errors_.push_back(event);
    };
    ASSERT_OK_AND_ASSIGN(const auto db, OpenOn(files_));
    ASSERT_OK_AND_ASSIGN(Family family, db->CreateFamily("sick", kWritableFamily));
    for (int i = 100; i < 140; ++i) {
      const std::string& key = keys_.emplace_back(absl::StrCat("key", i));
      ASSERT_OK(family.Put(key, truth_[key] = random_.Bytes(700)));
    }
    ASSERT_OK(db->Flush());
    table_ = FilesEndingIn(files_, ".sst").at(0);
  }

  void OpenWithDamageAt(size_t offset) {
    files_.WriteFile(table_, WithFlippedBit(files_.ReadFile(table_), offset));
    ASSERT_OK_AND_ASSIGN(db_, OpenOn(files_, options_));
    ASSERT_OK_AND_ASSIGN(sick_, db_->OpenFamily("sick"));
  }

  void OpenWithDamagedBlock() { OpenWithDamageAt(files_.ReadFile(table_).size() / 2); }

  void OpenWithDamagedFilter() {
    OpenWithDamageAt(OpenTable(files_, table_)->file().footer().filter.offset);
  }

  // Adds runs over the whole table, until a background compaction has met the damage or it is gone.
  absl::Status WriteOverTheTable() {
    for (int run = 0; run < 20 && files_.Exists(table_); ++run) {
      for (const std::string& key : {keys_.front(), keys_.back()}) {
        const std::string value = random_.Bytes(10'000);
        SIFTDB_RETURN_IF_ERROR(sick_->Put(key, value));
        truth_[key] = value;
      }
      SIFTDB_RETURN_IF_ERROR(sick_->Flush());
    }
    return absl::OkStatus();
  }

  void ExpectReportedOnce() {
    ASSERT_EQ(errors_.size(), 1);
    EXPECT_EQ(errors_[0].family, "sick");
    EXPECT_TRUE(HasCode(errors_[0].error, absl::StatusCode::kDataLoss, table_));
  }

  // From the last key before the block up to the first after it.
  void DeleteOverTheBlock() {
    const auto is_lost = [&](const std::string& key) { return !sick_->Get(key).ok(); };
    const auto first = std::ranges::find_if(keys_, is_lost);
    const auto end = std::find_if_not(first, keys_.end(), is_lost);
    ASSERT_TRUE(first != keys_.begin() && end != keys_.end());
    ASSERT_OK(sick_->DeleteRange(first[-1], *end));
    truth_.erase(truth_.find(first[-1]), truth_.find(*end));
  }

  void ExpectEveryReadIsRight() {
    const std::vector<std::string_view> keys(keys_.begin(), keys_.end());
    ASSERT_OK_AND_ASSIGN(const auto values, sick_->MultiGet(keys));
    Iterator iterator = sick_->NewIterator();
    for (size_t i = 0; i < keys.size(); ++i) {
      const auto next = truth_.lower_bound(keys_[i]);
      const absl::StatusOr<std::string> value = sick_->Get(keys[i]);
      if (next->first == keys[i]) {
        EXPECT_EQ(value.value_or(""), next->second) << value.status();
        EXPECT_EQ(values[i], next->second);
      } else {
        EXPECT_TRUE(HasCode(value, absl::StatusCode::kNotFound));
        EXPECT_EQ(values[i], std::nullopt);
      }
      iterator.Seek(keys[i]);
      ASSERT_TRUE(iterator.Valid()) << iterator.status();
      EXPECT_EQ(iterator.key(), next->first);
    }
    for (const bool forward : {true, false}) {
      Contents seen;
      forward ? iterator.SeekToFirst() : iterator.SeekToLast();
      for (; iterator.Valid(); forward ? iterator.Next() : iterator.Prev())
        seen.emplace(iterator.key(), iterator.value());
      EXPECT_OK(iterator.status());
      EXPECT_TRUE(Holds(seen, truth_));
    }
  }

  void ExpectToOutliveTheTable() {
    ExpectEveryReadIsRight();
    EXPECT_OK(WriteOverTheTable());
    EXPECT_OK(db_->WaitForCompactions());
    EXPECT_FALSE(files_.Exists(table_));
    ExpectEveryReadIsRight();
  }

  SimulatedFileSystem files_;
  Options options_ = kWritable;
  ModelGenerator random_{1};
  std::vector<std::string> keys_;
  Contents truth_;
  std::filesystem::path table_;
  std::vector<Event> errors_;
  std::unique_ptr<DB> db_;
  std::optional<Family> sick_;
};

TEST_F(FamilyDamageTest, ABlockStopsOnlyItsFamilyUntilThatIsDropped) {
  OpenWithDamagedBlock();
  EXPECT_TRUE(HasCode(WriteOverTheTable(), absl::StatusCode::kDataLoss, table_));
  ExpectReportedOnce();
  WriteBatch batch;
  batch.Put("half", "");
  batch.In(*sick_).Put("half", "");
  EXPECT_TRUE(HasCode(db_->Write(batch), absl::StatusCode::kDataLoss, "\"sick\""));

  Contents healthy;
  for (int i = 0; i < 600; ++i) {
    const std::string& key = keys_[i % keys_.size()];
    ASSERT_OK(db_->Put(key, healthy[key] = random_.Bytes(1000)));
  }
  EXPECT_GT(db_->GetStats().compactions, 0);
  ASSERT_OK(db_->DropFamily("sick"));
  EXPECT_OK(db_->WaitForCompactions());
  EXPECT_FALSE(files_.Exists(table_));
  EXPECT_TRUE(Holds(ReadAll(*db_), healthy));
}

TEST_F(FamilyDamageTest, DeletingOverABlockEndsItsErrors) {
  OpenWithDamagedBlock();
  EXPECT_TRUE(HasCode(WriteOverTheTable(), absl::StatusCode::kDataLoss, table_));
  DeleteOverTheBlock();
  ExpectToOutliveTheTable();
  ExpectReportedOnce();
}

TEST_F(FamilyDamageTest, ReadsPassOverADeletedBlockThatIsStillThere) {
  OpenWithDamagedBlock();
  const Snapshot before = db_->GetSnapshot();
  DeleteOverTheBlock();
  ExpectEveryReadIsRight();
  ASSERT_OK(sick_->Flush());
  ASSERT_TRUE(files_.Exists(table_));
  ExpectEveryReadIsRight();
  EXPECT_TRUE(HasCode(ReadAll(*db_, {.snapshot = &before}), absl::StatusCode::kDataLoss, table_));
}

TEST_F(FamilyDamageTest, DeletingOverABlockWorksOnAFullDiskToo) {
  OpenWithDamagedBlock();
  EXPECT_TRUE(HasCode(WriteOverTheTable(), absl::StatusCode::kDataLoss, table_));
  files_.SetFault(Fault{.matches = IsChange, .error_number = ENOSPC});
  DeleteOverTheBlock();
  ASSERT_EQ(files_.counts().faults, 1);
  ExpectToOutliveTheTable();
}

TEST_F(FamilyDamageTest, AFilterThatFailsToLoadAtOpenStopsNothing) {
  OpenWithDamagedFilter();
  ExpectToOutliveTheTable();
  ExpectReportedOnce();
}

TEST_F(FamilyDamageTest, AFilterThatFailsToLoadOnceTheBudgetHasRoomStopsNothing) {
  options_.memory_budget = std::make_shared<MemoryBudget>(kMinMemoryBudgetBytes);
  auto others =
      internal::MemoryLedger::Of(*options_.memory_budget)->ChargeIndex(kMinMemoryBudgetBytes);
  OpenWithDamagedFilter();
  ASSERT_TRUE(errors_.empty());
  others.reset();
  for (int round = 0; round < 2; ++round) ASSERT_OK(db_->WaitForCompactions());
  ExpectToOutliveTheTable();
  ExpectReportedOnce();
}

TEST_F(FamilyDamageTest, RebuildingReplacesADamagedFilter) {
  OpenWithDamagedFilter();
  ASSERT_OK(sick_->RebuildFilters({}));
  EXPECT_FALSE(files_.Exists(table_));
  ExpectEveryReadIsRight();
}

}  // namespace
}  // namespace siftdb::test
