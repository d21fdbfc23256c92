// One thread is held in an I/O while others go on. A call that wrongly waits for it hangs the test.

#include <chrono>
#include <future>
#include <string>
#include <thread>

#include "tests/db/api/fixtures.h"
#include "tests/db/api/io_gate.h"
#include "tests/soak/crew.h"

namespace siftdb::test {
namespace {

// Without filters, a lookup of any key from "a" to "z" has to read the table.
class HeldReadTest : public SimulatedFixture {
 protected:
  void SetUp() override {
    ASSERT_OK(Reopen({.filter_bits_per_key = 0}));
    ASSERT_OK(Store("a", "first"));
    ASSERT_OK(Store("z", "last"));
    ASSERT_OK(db_->Flush());
  }

  // Runs `meanwhile` while `call` is held in its first read of a table.
  template <typename Call>
  auto WhileHeld(Call call, absl::FunctionRef<void()> meanwhile) {
    IoGate gate(files_, IsTableRead);
    auto result = std::async(std::launch::async, call);
    gate.WaitUntilReached();
    meanwhile();
    gate.Open();
    return result.get();
  }

  bool PutIfAbsentWhile(absl::FunctionRef<void()> meanwhile) {
    return WhileHeld([&] { return db_->PutIfAbsent("key", "held"); }, meanwhile).value();
  }
};

TEST_F(HeldReadTest, PutIfAbsentDoesNotBlockOtherWriters) {
  EXPECT_TRUE(PutIfAbsentWhile([&] {
    EXPECT_OK(db_->Put("b", "", {.sync = true}));
    EXPECT_TRUE(db_->PutIfAbsent("c", "").value());
    EXPECT_OK(db_->Flush());
  }));
  EXPECT_EQ(db_->Get("key").value(), "held");
}

TEST_F(HeldReadTest, PutIfAbsentLosesToAWriteMadeDuringItsRead) {
  EXPECT_FALSE(PutIfAbsentWhile([&] { EXPECT_OK(Store("key", "other")); }));
  EXPECT_OK(MatchesModel());
}

TEST_F(HeldReadTest, PutIfAbsentLosesToAWriteThatHasAlreadyLeftMemory) {
  EXPECT_FALSE(PutIfAbsentWhile([&] {
    EXPECT_OK(Store("key", "other"));
    EXPECT_OK(db_->Compact());
  }));
  EXPECT_OK(MatchesModel());
}

TEST_F(HeldReadTest, AReadSurvivesTheRemovalOfItsTable) {
  const auto value = WhileHeld([&] { return db_->Get("a"); },
                               [&] {
                                 EXPECT_OK(db_->Put("m", ""));
                                 EXPECT_OK(db_->Compact());
                               });
  EXPECT_EQ(value.value(), "first");
}

TEST_F(HeldReadTest, CloseDoesNotWaitForAnIterator) {
  Iterator iterator = db_->NewIterator();
  const auto seek = [&] {
    iterator.SeekToFirst();
    return iterator.status();
  };
  const absl::Status status = WhileHeld(seek, [&] { EXPECT_OK(db_->Close()); });
  EXPECT_TRUE(iterator.key() == "a" || absl::IsFailedPrecondition(status)) << status;
}

class HeldSyncTest : public SimulatedFixture {
 protected:
  static bool IsLogSync(const Io& io) {
    return io.kind == IoKind::kSyncFile && io.path.extension() == ".wal";
  }

  // The syncs that `writers` synced writes take, when all but one arrive during the first's sync.
  uint64_t SyncsFor(int writers, std::chrono::milliseconds time_to_arrive) {
    const uint64_t before = db_->GetStats().log_syncs;
    IoGate gate(files_, IsLogSync);
    Crew crew;
    for (int writer = 0; writer < writers; ++writer) {
      model_[NumberedKey(writer)] = "value";
      crew.Start([this, writer] { return db_->Put(NumberedKey(writer), "value", {.sync = true}); });
      gate.WaitUntilReached();
    }
    std::this_thread::sleep_for(time_to_arrive);
    gate.Open();
    EXPECT_OK(crew.Finish());
    return db_->GetStats().log_syncs - before;
  }
};

// Nothing shows that a writer has joined the queue, so a slow machine is given ever more time.
TEST_F(HeldSyncTest, WritersThatArriveDuringASyncShareTheNext) {
  using namespace std::chrono_literals;
  uint64_t syncs = 0;
  for (auto wait = 10ms; syncs != 2 && wait < 10s; wait *= 2) syncs = SyncsFor(8, wait);
  EXPECT_EQ(syncs, 2);
  EXPECT_OK(MatchesModel());
}

TEST_F(HeldSyncTest, ReadsGoOnAndDoNotSeeAWriteBeforeItIsSynced) {
  ASSERT_OK(Store("key", "old"));
  IoGate gate(files_, IsLogSync);
  Crew crew;
  crew.Start([&] { return db_->Put("key", "new", {.sync = true}); });
  gate.WaitUntilReached();
  const Snapshot snapshot = db_->GetSnapshot();
  EXPECT_OK(MatchesModel());
  gate.Open();
  EXPECT_OK(crew.Finish());
  EXPECT_OK(CheckContents(*db_, model_, {.snapshot = &snapshot}));
  EXPECT_EQ(db_->Get("key").value(), "new");
}

}  // namespace
}  // namespace siftdb::test
