#include <leveldb/write_batch.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "tests/bindings/leveldb/fixture.h"

namespace siftdb::drop_in {
namespace {

TEST_F(LevelDbTest, OpeningFailsWithLevelDbsKindsAndWords) {
  options_ = {};
  EXPECT_EQ(Open().ToString(),
            "Invalid argument: " + path_ + ": does not exist (create_if_missing is false)");
  options_.create_if_missing = true;
  ASSERT_DONE(Open());

  leveldb::DB* second = db_.get();
  EXPECT_THAT(leveldb::DB::Open(options_, path_, &second).ToString(),
              StartsWith("IO error: lock " + path_ + "/LOCK: "));
  EXPECT_EQ(second, nullptr);

  options_.error_if_exists = true;
  EXPECT_EQ(Open().ToString(), "Invalid argument: " + path_ + ": exists (error_if_exists is true)");

  path_ = home_ + "/absent/db";
  EXPECT_TRUE(Open().IsNotFound());
  path_ = home_ + "/file";
  ASSERT_DONE(leveldb::WriteStringToFile(options_.env, "text", path_));
  EXPECT_TRUE(Open().IsIOError());
}

TEST_F(LevelDbTest, TuningOutOfRangeIsMovedIntoIt) {
  options_.write_buffer_size = 0;
  options_.max_open_files = -7;
  options_.block_size = 1;
  ASSERT_DONE(Open());
  EXPECT_DONE(db_->Put({}, "key", "value"));
  options_.write_buffer_size = SIZE_MAX;
  options_.max_open_files = 1 << 30;
  ASSERT_DONE(Open());
  EXPECT_EQ(Get("key"), "value");
}

TEST_F(LevelDbTest, AMissLeavesTheValueAlone) {
  ASSERT_DONE(Open());
  std::string value = "as it was";
  EXPECT_EQ(db_->Get({}, "key", &value).ToString(), "NotFound: ");
  EXPECT_EQ(value, "as it was");
}

TEST_F(LevelDbTest, VeryLongKeysAreAbsentAndServeAsBounds) {
  ASSERT_DONE(Open());
  ASSERT_DONE(db_->Put({}, "z", "last"));
  const std::string key(100'000, 'k');
  EXPECT_EQ(Get(key), "NotFound: ");
  EXPECT_DONE(db_->Delete({}, key));
  leveldb::WriteBatch batch;
  batch.Delete(key);
  batch.Put("a", std::string(10'000, 'v'));
  EXPECT_DONE(db_->Write({}, &batch));

  const std::unique_ptr<leveldb::Iterator> it(db_->NewIterator({}));
  it->Seek(key);
  ASSERT_TRUE(it->Valid());
  EXPECT_EQ(it->key().ToString(), "z");

  const leveldb::Slice end = key;
  db_->CompactRange(nullptr, &end);
  const leveldb::Range range("", end);
  uint64_t size = 0;
  db_->GetApproximateSizes(&range, 1, &size);
  EXPECT_GT(size, 0u);
}

TEST_F(LevelDbTest, DestroyingNeedsTheLockAndSparesOtherFiles) {
  EXPECT_DONE(leveldb::DestroyDB(path_, options_));
  ASSERT_DONE(Open());
  ASSERT_DONE(db_->Put({}, "key", "value"));
  EXPECT_TRUE(leveldb::DestroyDB(path_, options_).IsIOError());
  db_.reset();
  ASSERT_DONE(leveldb::WriteStringToFile(options_.env, "mine", path_ + "/notes"));
  EXPECT_DONE(leveldb::DestroyDB(path_, options_));
  EXPECT_TRUE(std::filesystem::exists(path_ + "/notes"));
  ASSERT_DONE(Open());
  EXPECT_EQ(Get("key"), "NotFound: ");
}

TEST_F(LevelDbTest, RepairingMakesAnEmptyDatabaseAndKeepsASoundOne) {
  EXPECT_TRUE(leveldb::RepairDB(home_ + "/absent/db", options_).IsNotFound());
  options_.create_if_missing = false;
  EXPECT_DONE(leveldb::RepairDB(path_, options_));
  ASSERT_DONE(Open());
  ASSERT_DONE(db_->Put({}, "key", "value"));
  db_.reset();
  EXPECT_DONE(leveldb::RepairDB(path_, options_));
  ASSERT_DONE(Open());
  EXPECT_EQ(Get("key"), "value");
}

class SizesTest : public LevelDbTest {
 protected:
  void SetUp() override {
    LevelDbTest::SetUp();
    options_.compression = leveldb::kNoCompression;
    ASSERT_DONE(Open());
  }

  uint64_t Size(const char* start, const char* limit) {
    const leveldb::Range range(start, limit);
    uint64_t size = 1;
    db_->GetApproximateSizes(&range, 1, &size);
    return size;
  }

  std::optional<std::string> Property(const std::string& name) {
    std::string value;
    return db_->GetProperty(name, &value) ? std::optional(value) : std::nullopt;
  }

  int Tables() {
    int count = 0;
    for (int level = 0; level < 7; ++level)
      count += std::stoi(Property("leveldb.num-files-at-level" + std::to_string(level)).value());
    return count;
  }
};

TEST_F(SizesTest, RangesHaveTheirShare) {
  for (int i = 1000; i < 2000; ++i)
    ASSERT_DONE(db_->Put({}, std::to_string(i), std::string(1000, 'v')));
  db_->CompactRange(nullptr, nullptr);
  EXPECT_NEAR(Size("", "9"), 1e6, 1e5);
  EXPECT_NEAR(Size("1250", "1500"), 25e4, 5e4);
  EXPECT_EQ(Size("3", "4"), 0u);
  EXPECT_EQ(Size("1500", "1250"), 0u);
}

TEST_F(SizesTest, CompactingTakesInBothEnds) {
  ASSERT_DONE(db_->Put({}, "key", "value"));
  db_->CompactRange(nullptr, nullptr);
  ASSERT_EQ(Tables(), 1);
  ASSERT_DONE(db_->Delete({}, "key"));
  const leveldb::Slice key = "key";
  db_->CompactRange(&key, &key);
  EXPECT_EQ(Tables(), 0);
}

TEST_F(SizesTest, PropertiesAreKnownByTheirWholeNames) {
  ASSERT_DONE(db_->Put({}, "key", std::string(1000, 'v')));
  EXPECT_GT(std::stoll(Property("leveldb.approximate-memory-usage").value()), 1000);
  EXPECT_THAT(Property("leveldb.stats").value(), HasSubstr("Level  Files Size(MB)"));
  EXPECT_THAT(Property("leveldb.sstables").value(), StartsWith("--- level 0 ---\n"));
  for (const char* level : {"", "7", "-1", "0x", " 0", "99999999999999999999999"})
    EXPECT_EQ(Property(std::string("leveldb.num-files-at-level") + level), std::nullopt) << level;
  EXPECT_EQ(Property("stats"), std::nullopt);
}

TEST_F(LevelDbTest, ThreadsShareADatabase) {
  options_.write_buffer_size = 64 << 10;
  ASSERT_DONE(Open());
  std::vector<std::jthread> threads;
  for (const char* name : {"a", "b", "c"}) {
    threads.emplace_back([this, name] {
      for (int i = 0; i < 2000; ++i) {
        const std::string key = name + std::to_string(i);
        EXPECT_DONE(db_->Put({}, key, key + std::string(100, 'v')));
        EXPECT_THAT(Get(key), StartsWith(key));
      }
    });
  }
}

TEST_F(LevelDbTest, ItsLockAndThatOfTheEnvExcludeEachOther) {
  ASSERT_DONE(Open());
  leveldb::FileLock* lock = nullptr;
  EXPECT_TRUE(options_.env->LockFile(path_ + "/LOCK", &lock).IsIOError());
  db_.reset();
  ASSERT_DONE(options_.env->LockFile(path_ + "/LOCK", &lock));
  EXPECT_FALSE(Open().ok());
  EXPECT_DONE(options_.env->UnlockFile(lock));
}

// As `DumpFile` has it read one from a log.
TEST_F(LevelDbTest, ABatchHasTheLayoutOfALogRecord) {
  struct Lister : leveldb::WriteBatch::Handler {
    void Put(const leveldb::Slice& key, const leveldb::Slice& value) override {
      text += key.ToString() + "=" + value.ToString() + " ";
    }
    void Delete(const leveldb::Slice& key) override { text += "-" + key.ToString() + " "; }
    std::string text;
  } lister;
  leveldb::WriteBatch batch;
  std::string& record = *reinterpret_cast<std::string*>(&batch);
  record.assign("\7\0\0\0\0\0\0\0\2\0\0\0\1\1k\2vv\0\1d", 21);
  EXPECT_DONE(batch.Iterate(&lister));
  EXPECT_EQ(lister.text, "k=vv -d ");
  record.pop_back();
  EXPECT_TRUE(batch.Iterate(&lister).IsCorruption());
}

}  // namespace
}  // namespace siftdb::drop_in
