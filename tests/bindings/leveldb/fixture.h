// A scratch directory, and a database in it, through LevelDB's interface alone.

#ifndef SIFTDB_TESTS_BINDINGS_LEVELDB_FIXTURE_H_
#define SIFTDB_TESTS_BINDINGS_LEVELDB_FIXTURE_H_

#include <gmock/gmock.h>
#include <leveldb/db.h>
#include <leveldb/env.h>

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>

namespace siftdb::drop_in {

using ::testing::HasSubstr;
using ::testing::StartsWith;

#define EXPECT_DONE(status) EXPECT_EQ((status).ToString(), "OK")
#define ASSERT_DONE(status) ASSERT_EQ((status).ToString(), "OK")

class LevelDbTest : public ::testing::Test {
 protected:
  LevelDbTest() { options_.create_if_missing = true; }
  void SetUp() override {
    ASSERT_NE(mkdtemp(home_.data()), nullptr);
    path_ = home_ + "/db";
  }
  void TearDown() override {
    db_.reset();
    std::filesystem::remove_all(home_);
  }

  leveldb::Status Open() {
    db_.reset();
    leveldb::DB* db = nullptr;
    leveldb::Status opened = leveldb::DB::Open(options_, path_, &db);
    db_.reset(db);
    return opened;
  }

  // The value, or the text of the failure.
  std::string Get(const std::string& key) {
    std::string value;
    const leveldb::Status read = db_->Get({}, key, &value);
    return read.ok() ? value : read.ToString();
  }

  std::string home_ = ::testing::TempDir() + "leveldb_test.XXXXXX";
  std::string path_;
  leveldb::Options options_;
  std::unique_ptr<leveldb::DB> db_;
};

}  // namespace siftdb::drop_in

#endif  // SIFTDB_TESTS_BINDINGS_LEVELDB_FIXTURE_H_
