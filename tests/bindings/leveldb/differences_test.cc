// Where the drop-in is not like LevelDB: what it refuses, and what becomes of the tuning.

#include <leveldb/cache.h>
#include <leveldb/comparator.h>
#include <leveldb/filter_policy.h>
#include <leveldb/write_batch.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tests/bindings/leveldb/fixture.h"

namespace leveldb {
Env* NewMemEnv(Env* base_env);  // its header is not installed on every system
}

namespace siftdb::drop_in {
namespace {

class DifferencesTest : public LevelDbTest {
 protected:
  void ExpectRefusal(const std::string& reason) {
    for (const leveldb::Status& status : {Open(), leveldb::RepairDB(path_, options_)}) {
      EXPECT_TRUE(status.IsNotSupportedError());
      EXPECT_THAT(status.ToString(), HasSubstr(reason));
    }
  }

  void Fill() {
    for (int i = 0; i < 5000; ++i)
      ASSERT_DONE(db_->Put({}, std::to_string(i), std::string(200, 'v')));
    db_->CompactRange(nullptr, nullptr);
  }

  // The first sample whose name starts with `name`.
  double Stat(const std::string& name) {
    std::string page;
    EXPECT_TRUE(db_->GetProperty("siftdb.stats", &page));
    const size_t line = page.find("\nsiftdb_" + name);
    EXPECT_NE(line, std::string::npos) << page;
    return std::stod(page.substr(page.find(' ', line)));
  }
};

struct ReverseOrder : leveldb::Comparator {
  int Compare(const leveldb::Slice& a, const leveldb::Slice& b) const override {
    return b.compare(a);
  }
  const char* Name() const override { return name; }
  void FindShortestSeparator(std::string*, const leveldb::Slice&) const override {}
  void FindShortSuccessor(std::string*) const override {}

  const char* name = "reverse";
};

TEST_F(DifferencesTest, AnotherOrderIsRefusedUnderAnyName) {
  ReverseOrder order;
  options_.comparator = &order;
  ExpectRefusal("comparator \"reverse\"");
  order.name = leveldb::BytewiseComparator()->Name();
  ExpectRefusal("bytewise");
  EXPECT_TRUE(std::filesystem::is_empty(home_));
}

struct MovingEnv : leveldb::EnvWrapper {
  MovingEnv() : EnvWrapper(Default()) {}
  leveldb::Status NewWritableFile(const std::string& path, leveldb::WritableFile** file) override {
    return target()->NewWritableFile(path.ends_with(".ldb") ? path + ".elsewhere" : path, file);
  }
};

struct EncryptingEnv : leveldb::EnvWrapper {
  struct File : leveldb::SequentialFile {
    leveldb::Status Read(size_t n, leveldb::Slice* result, char* scratch) override {
      return inner->Read(n, result, scratch);
    }
    leveldb::Status Skip(uint64_t n) override { return inner->Skip(n); }
    std::unique_ptr<SequentialFile> inner;
  };

  EncryptingEnv() : EnvWrapper(Default()) {}
  leveldb::Status NewSequentialFile(const std::string& path,
                                    leveldb::SequentialFile** file) override {
    leveldb::Status opened = target()->NewSequentialFile(path, file);
    auto wrapper = std::make_unique<File>();
    wrapper->inner.reset(*file);
    *file = wrapper.release();
    return opened;
  }
};

TEST_F(DifferencesTest, AnEnvThatWouldBeBypassedIsRefusedAndDestroysNothing) {
  ASSERT_DONE(Open());
  ASSERT_DONE(db_->Put({}, "key", "value"));
  const std::unique_ptr<leveldb::Env> in_memory(leveldb::NewMemEnv(options_.env));
  MovingEnv moving;
  EncryptingEnv encrypting;
  for (leveldb::Env* env : std::vector<leveldb::Env*>{in_memory.get(), &moving, &encrypting}) {
    options_.env = env;
    ExpectRefusal("Env");
    EXPECT_TRUE(leveldb::DestroyDB(path_, options_).IsNotSupportedError());
  }
  EXPECT_TRUE(
      leveldb::WriteStringToFile(in_memory.get(), "", home_ + "/file").IsNotSupportedError());
  options_ = {};
  ASSERT_DONE(Open());
  EXPECT_EQ(Get("key"), "value");
}

TEST_F(DifferencesTest, AnyOneOfLevelDbsFilesKeepsADirectoryAsItIs) {
  path_ += " of mine";
  for (const char* name :
       {"/CURRENT", "/MANIFEST-000002", "/000003.log", "/000005.ldb", "/1000005.sst"}) {
    std::filesystem::create_directory(path_);
    ASSERT_DONE(leveldb::WriteStringToFile(options_.env, "data", path_ + name));
    ExpectRefusal("kvtool import '" + path_ + "' '" + path_ + ".siftdb'");
    EXPECT_TRUE(leveldb::DestroyDB(path_, options_).IsNotSupportedError());
    EXPECT_EQ(std::filesystem::remove_all(path_), 2u) << name;
  }
}

TEST_F(DifferencesTest, AKeyOverTheLimitRefusesItsWholeBatch) {
  ASSERT_DONE(Open());
  const std::string key((64 << 10) + 1, 'k');
  EXPECT_THAT(db_->Put({}, key, "").ToString(),
              ::testing::AllOf(StartsWith("Not implemented: "), HasSubstr("64 KiB")));
  leveldb::WriteBatch batch;
  batch.Put("short", "");
  batch.Put(key, "");
  EXPECT_TRUE(db_->Write({}, &batch).IsNotSupportedError());
  EXPECT_EQ(Get("short"), "NotFound: ");
}

TEST_F(DifferencesTest, SyncReachesTheLogEvenWithAnEmptyBatch) {
  ASSERT_DONE(Open());
  leveldb::WriteOptions synced;
  synced.sync = true;
  leveldb::WriteBatch nothing;
  leveldb::WriteBatch one;
  one.Put("key", "");
  for (const auto& write : std::vector<std::function<leveldb::Status()>>{
           [&] { return db_->Put(synced, "key", ""); }, [&] { return db_->Delete(synced, "key"); },
           [&] { return db_->Write(synced, &one); },
           [&] { return db_->Write(synced, &nothing); }}) {
    ASSERT_DONE(db_->Put({}, "unsynced", ""));
    const double before = Stat("log_syncs");
    EXPECT_DONE(write());
    EXPECT_GT(Stat("log_syncs"), before);
  }
}

TEST_F(DifferencesTest, TheCacheAndTheFilterPolicyGiveTheirSizes) {
  ASSERT_DONE(Open());
  Fill();
  const double usual_filter_bytes = Stat("filter_bytes");
  EXPECT_GT(usual_filter_bytes, 0);

  const std::unique_ptr<leveldb::Cache> cache(leveldb::NewLRUCache(0));
  const std::unique_ptr<const leveldb::FilterPolicy> policy(leveldb::NewBloomFilterPolicy(24));
  options_.block_cache = cache.get();
  options_.filter_policy = policy.get();
  ASSERT_DONE(Open());
  Fill();
  for (int i = 0; i < 5000; ++i) Get(std::to_string(i));
  EXPECT_GT(Stat("filter_bytes"), 1.5 * usual_filter_bytes);
  EXPECT_EQ(Stat("cache_bytes"), 0);
}

TEST_F(DifferencesTest, TheInfoLogHearsOfFlushes) {
  leveldb::Logger* log = nullptr;
  ASSERT_DONE(options_.env->NewLogger(home_ + "/log", &log));
  const std::unique_ptr<leveldb::Logger> owned(log);
  options_.info_log = log;
  ASSERT_DONE(Open());
  Fill();
  const std::string long_key(100'000, 'k');
  const leveldb::Slice end = long_key;
  db_->CompactRange(nullptr, &end);
  const leveldb::Range range("", end);
  uint64_t size = 0;
  db_->GetApproximateSizes(&range, 1, &size);
  db_.reset();
  std::string text;
  ASSERT_DONE(leveldb::ReadFileToString(options_.env, home_ + "/log", &text));
  EXPECT_THAT(text, ::testing::ContainsRegex(" A flush wrote [0-9]+ bytes in [0-9.]+ s\n"));
  EXPECT_THAT(text, ::testing::Not(HasSubstr("failed")));
}

TEST_F(DifferencesTest, AnIteratorStopsAheadOfADamagedValue) {
  options_.compression = leveldb::kNoCompression;
  ASSERT_DONE(Open());
  for (const char* key : {"a", "b", "c"}) ASSERT_DONE(db_->Put({}, key, std::string(9000, *key)));
  db_->CompactRange(nullptr, nullptr);
  db_.reset();
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(path_)) {
    if (file.extension() == ".blob") std::fstream(file).seekp(13'000).put('x');
  }
  ASSERT_DONE(Open());
  const std::unique_ptr<leveldb::Iterator> it(db_->NewIterator({}));
  it->SeekToFirst();
  EXPECT_EQ(it->value().ToString(), std::string(9000, 'a'));
  it->Next();
  EXPECT_FALSE(it->Valid());
  EXPECT_TRUE(it->status().IsCorruption());
}

}  // namespace
}  // namespace siftdb::drop_in
