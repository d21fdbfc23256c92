#include <array>
#include <cstdarg>
#include <cstdint>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "tests/bindings/leveldb/fixture.h"

namespace siftdb::drop_in {
namespace {

class EnvTest : public LevelDbTest {
 protected:
  std::string Contents() {
    std::string text;
    EXPECT_DONE(leveldb::ReadFileToString(env_, path_, &text));
    return text;
  }

  leveldb::Env* env_ = leveldb::Env::Default();
};

TEST_F(EnvTest, WritesAppendsAndReads) {
  const std::string start(200'000, 's');
  ASSERT_DONE(leveldb::WriteStringToFile(env_, start, path_));
  leveldb::WritableFile* writer = nullptr;
  ASSERT_DONE(env_->NewAppendableFile(path_, &writer));
  EXPECT_DONE(writer->Append("one "));
  EXPECT_DONE(writer->Sync());
  EXPECT_EQ(Contents(), start + "one ");
  EXPECT_DONE(writer->Append("two"));
  delete writer;
  uint64_t size = 0;
  EXPECT_DONE(env_->GetFileSize(path_, &size));
  EXPECT_EQ(size, start.size() + 7);

  std::array<char, 16> scratch{};
  leveldb::Slice piece;
  leveldb::SequentialFile* in_order = nullptr;
  ASSERT_DONE(env_->NewSequentialFile(path_, &in_order));
  EXPECT_DONE(in_order->Skip(start.size()));
  EXPECT_DONE(in_order->Read(scratch.size(), &piece, scratch.data()));
  EXPECT_EQ(piece.ToString(), "one two");
  delete in_order;

  leveldb::RandomAccessFile* anywhere = nullptr;
  ASSERT_DONE(env_->NewRandomAccessFile(path_, &anywhere));
  EXPECT_DONE(anywhere->Read(start.size() + 4, 3, &piece, scratch.data()));
  EXPECT_EQ(piece.ToString(), "two");
  delete anywhere;
}

TEST_F(EnvTest, ManagesNames) {
  std::vector<std::string> names;
  EXPECT_TRUE(env_->GetChildren(path_, &names).IsNotFound());
  ASSERT_DONE(env_->CreateDir(path_));
  EXPECT_TRUE(env_->CreateDir(path_).IsIOError());
  ASSERT_DONE(leveldb::WriteStringToFile(env_, "", path_ + "/old"));
  EXPECT_DONE(env_->RenameFile(path_ + "/old", path_ + "/new"));
  EXPECT_DONE(env_->GetChildren(path_, &names));
  EXPECT_THAT(names, ::testing::UnorderedElementsAre(".", "..", "new"));
  EXPECT_TRUE(env_->RemoveFile(path_ + "/old").IsNotFound());
  EXPECT_DONE(env_->DeleteFile(path_ + "/new"));
  EXPECT_DONE(env_->DeleteDir(path_));
  EXPECT_FALSE(env_->FileExists(path_));
}

TEST_F(EnvTest, ALockKeepsOutItsOwnProcess) {
  leveldb::FileLock* lock = nullptr;
  leveldb::FileLock* second = nullptr;
  ASSERT_DONE(env_->LockFile(path_, &lock));
  EXPECT_TRUE(env_->LockFile(path_, &second).IsIOError());
  EXPECT_DONE(env_->UnlockFile(lock));
  ASSERT_DONE(env_->LockFile(path_, &second));
  EXPECT_DONE(env_->UnlockFile(second));
}

// LevelDB's shared library does not export its own `Log`.
[[gnu::format(printf, 2, 3)]] void WriteLine(leveldb::Logger* log, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  log->Logv(format, arguments);
  va_end(arguments);
}

TEST_F(EnvTest, LogsLines) {
  leveldb::Logger* log = nullptr;
  ASSERT_DONE(env_->NewLogger(path_, &log));
  WriteLine(log, "%d apples", 3);
  delete log;
  EXPECT_THAT(Contents(), ::testing::EndsWith(" 3 apples\n"));
}

TEST_F(EnvTest, RunsWorkAndTellsTheTime) {
  const auto fulfil = [](void* promise) { static_cast<std::promise<void>*>(promise)->set_value(); };
  static std::array<std::promise<void>, 3> done;  // static, as a thread may still be leaving one
  env_->Schedule(fulfil, &done[0]);
  env_->StartThread(fulfil, &done[1]);
  done[0].get_future().wait();
  env_->Schedule(fulfil, &done[2]);
  done[1].get_future().wait();
  done[2].get_future().wait();

  const uint64_t before = env_->NowMicros();
  env_->SleepForMicroseconds(2000);
  EXPECT_GE(env_->NowMicros(), before + 2000);
}

TEST_F(EnvTest, AWrapperThatLeavesFilesAloneServesADatabase) {
  struct StoppedClock : leveldb::EnvWrapper {
    using EnvWrapper::EnvWrapper;
    uint64_t NowMicros() override { return 0; }
  } wrapper(env_);
  options_.env = &wrapper;
  ASSERT_DONE(Open());
  EXPECT_DONE(db_->Put({}, "key", "value"));
  options_.env = env_;
  ASSERT_DONE(Open());
  EXPECT_EQ(Get("key"), "value");
}

}  // namespace
}  // namespace siftdb::drop_in
