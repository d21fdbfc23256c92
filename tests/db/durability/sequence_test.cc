// A sequence number that has been acknowledged is never given again.

#include "db/engine/engine.h"
#include "db/engine/families.h"
#include "tests/db/durability/database.h"

namespace siftdb::test {
namespace {

using internal::Engine;
using internal::Sequence;

class SequenceTest : public testing::Test {
 protected:
  static std::shared_ptr<Engine> Open(SimulatedFileSystem& files) {
    return Engine::Open(kDatabasePath, kWritable, EnvironmentOn(files)).value();
  }

  static Sequence Put(Engine& engine, std::string_view family, const WriteOptions& options = {}) {
    return engine.writer()
        .Write(*engine.families().Find(family), {internal::EntryKind::kValue, "key", "value"},
               options)
        .value();
  }

  // The next write after any crash at this moment comes after `given_`.
  void ExpectNoneRepeats() {
    std::array images = {files_.AfterKill(), files_.SyncedOnly(), files_.AfterPowerLoss(++seed_)};
    for (SimulatedFileSystem& image : images) EXPECT_GT(Put(*Open(image), kDefaultFamily), given_);
  }

  void CrashAtEveryIo() {
    files_.Observe([&](const Io& io) {
      SCOPED_TRACE(testing::Message() << "just before: " << io);
      if (IsChange(io) && !HasFailure()) ExpectNoneRepeats();
    });
  }

  SimulatedFileSystem files_;
  Sequence given_{};
  uint64_t seed_ = 0;
};

TEST_F(SequenceTest, OutlivesTheOnlyFamilyThatWasWritten) {
  CrashAtEveryIo();
  std::shared_ptr<Engine> engine = Open(files_);
  ASSERT_OK(internal::CreateFamily(*engine, "a", {}));
  for (int i = 0; i < 3; ++i) given_ = Put(*engine, "a");
  ASSERT_OK(internal::DropFamily(*engine, "a"));
  given_ = engine->sequencer().visible();
  for (int reopening = 0; reopening < 2; ++reopening) {
    ASSERT_OK(engine->Close());
    engine = Open(files_);
  }
  EXPECT_EQ(Put(*engine, kDefaultFamily), given_ + 1);
}

TEST_F(SequenceTest, OutlivesWritesThatCrashesTakeOneAfterAnother) {
  for (const bool skip_log : {true, false, true, false}) {
    SimulatedFileSystem next;
    {
      CrashAtEveryIo();
      const std::shared_ptr<Engine> engine = Open(files_);
      for (int i = 0; i < 3; ++i) given_ = Put(*engine, kDefaultFamily, {.skip_log = skip_log});
      ExpectNoneRepeats();
      next = skip_log ? files_.AfterKill() : files_.SyncedOnly();
    }
    files_ = std::move(next);
  }
}

TEST_F(SequenceTest, OutlivesUnloggedWritesThatCloseCannotSave) {
  const std::shared_ptr<Engine> engine = Open(files_);
  given_ = Put(*engine, kDefaultFamily, {.skip_log = true});
  files_.SetFault(Fault{.matches = [](const Io& io) { return io.path.extension() == ".sst"; }});
  CrashAtEveryIo();
  EXPECT_FALSE(engine->Close().ok());
  ExpectNoneRepeats();
}

}  // namespace
}  // namespace siftdb::test
