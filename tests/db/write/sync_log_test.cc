// `SyncLog` waits for the disk beside the writers, and claims only what came before it.

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/api/open.h"
#include "gtest/gtest.h"
#include "siftdb/db.h"
#include "tests/support/simulated_file_system.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

thread_local bool is_syncing_log = false;

std::string Large(char fill) {
  std::string value(100'000, fill);
  return value;
}

class SyncLogTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_OK_AND_ASSIGN(db_, Open(files_)); }

  static absl::StatusOr<std::unique_ptr<DB>> Open(SimulatedFileSystem& files) {
    return internal::OpenDatabase("/db", {}, {.file_system = &files});
  }

  // Calls `SyncLog`, and `meanwhile` when that first comes to sync a file with this ending.
  absl::Status SyncLogAround(std::string_view extension, const std::function<void()>& meanwhile) {
    bool was_held = false;
    std::promise<void> reached;
    std::promise<void> may_go_on;
    files_.Observe([&, extension](const Io& io) {
      if (!is_syncing_log || io.kind != IoKind::kSyncFile || io.path.extension() != extension ||
          std::exchange(was_held, true))
        return;
      reached.set_value();
      may_go_on.get_future().wait();
    });
    auto synced = std::async(std::launch::async, [&] {
      is_syncing_log = true;
      return db_->SyncLog();
    });
    reached.get_future().wait();
    meanwhile();
    may_go_on.set_value();
    return synced.get();
  }

  SimulatedFileSystem files_;
  std::unique_ptr<DB> db_;
};

TEST_F(SyncLogTest, HoldsUpNoWriterAndClaimsNoneOfTheirWrites) {
  for (const char* extension : {".blob", ".wal"}) {
    const std::string before = absl::StrCat("before", extension);
    // Several, as a few between syncs would go through the log.
    for (char fill = 'a'; fill <= 'z'; ++fill) ASSERT_OK(db_->Put(before, Large(fill)));
    ASSERT_OK(SyncLogAround(extension, [&] {
      EXPECT_OK(db_->Put("small", "value"));
      EXPECT_OK(db_->Put("large", Large('b')));
    }));
    for (uint64_t seed = 0; seed < 20; ++seed) {
      SimulatedFileSystem left = seed == 0 ? files_.SyncedOnly() : files_.AfterPowerLoss(seed);
      ASSERT_OK_AND_ASSIGN(const auto reopened, Open(left));
      EXPECT_EQ(reopened->Get(before).value_or("none"), Large('z'));
    }
  }
}

TEST_F(SyncLogTest, TheNextOneCoversWhatWasWrittenMeanwhile) {
  for (char fill = 'a'; fill <= 'z'; ++fill) ASSERT_OK(db_->Put("before", Large(fill)));
  ASSERT_OK(SyncLogAround(".wal", [&] { EXPECT_OK(db_->Put("meanwhile", Large('m'))); }));
  ASSERT_OK(db_->SyncLog());
  SimulatedFileSystem left = files_.SyncedOnly();
  ASSERT_OK_AND_ASSIGN(const auto reopened, Open(left));
  EXPECT_EQ(reopened->Get("meanwhile").value_or("none"), Large('m'));
}

TEST_F(SyncLogTest, DamageIsReportedThoughTheLogChangedMeanwhile) {
  ASSERT_OK_AND_ASSIGN(Family small, db_->CreateFamily("small", {.write_buffer_size = 64 << 10}));
  ASSERT_OK(db_->WaitForCompactions());
  // No flush may come to seal the log.
  std::promise<void> may_flush;
  ASSERT_OK(db_->Put("key", "the synced value"));
  ASSERT_OK(SyncLogAround(".wal", [&, flush_may_start = may_flush.get_future().share()] {
    files_.Observe([flush_may_start](const Io& io) {
      if (io.kind == IoKind::kCreate) flush_may_start.wait();
    });
    for (int i = 0; i < 150; ++i) EXPECT_OK(small.Put(absl::StrCat(i), std::string(500, 'v')));
  }));
  SimulatedFileSystem left = files_.AfterKill();
  may_flush.set_value();

  int damaged = 0;
  for (auto [path, bytes] : left.Files()) {
    const size_t at = bytes.find("the synced value");
    if (at == std::string::npos) continue;
    bytes[at] ^= 1;
    left.WriteFile(path, bytes);
    ++damaged;
  }
  ASSERT_EQ(damaged, 1);
  EXPECT_TRUE(HasCode(Open(left).status(), absl::StatusCode::kDataLoss));
}

TEST_F(SyncLogTest, WhoeverSyncsMeanwhileHearsOfItsFailure) {
  ASSERT_OK_AND_ASSIGN(Family flushed, db_->CreateFamily("flushed"));
  const std::vector<std::function<absl::Status()>> others = {
      [&] { return db_->Put("other", "value", {.sync = true}); },
      [&] { return db_->CreateFamily("other").status(); }, [&] { return flushed.Flush(); }};
  for (const auto& other : others) {
    ASSERT_OK(db_->WaitForCompactions());
    ASSERT_OK(db_->Put("key", "value"));
    ASSERT_OK(flushed.Put("key", "value"));
    std::future<absl::Status> second;
    const absl::Status first = SyncLogAround(".wal", [&] {
      files_.SetFault(Fault{
          .matches = [](const Io& io) { return io.kind == IoKind::kSyncFile && is_syncing_log; }});
      second = std::async(std::launch::async, other);
      // The outcome is the same if it has not come to wait yet, but then this shows less.
      second.wait_for(std::chrono::milliseconds(20));
    });
    EXPECT_TRUE(HasCode(first, absl::StatusCode::kInternal));
    EXPECT_TRUE(HasCode(second.get(), absl::StatusCode::kInternal));
    EXPECT_EQ(files_.counts().retried_syncs, 0);
    ASSERT_OK(db_->Resume());
  }
}

TEST_F(SyncLogTest, CloseWaitsForIt) {
  ASSERT_OK(db_->Put("key", "value"));
  std::future<absl::Status> closed;
  SyncLogAround(".wal", [&] {
    closed = std::async(std::launch::async, [&] { return db_->Close(); });
    EXPECT_EQ(closed.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
  }).IgnoreError();
  ASSERT_OK(closed.get());
  SimulatedFileSystem left = files_.SyncedOnly();
  ASSERT_OK_AND_ASSIGN(const auto reopened, Open(left));
  EXPECT_EQ(reopened->Get("key").value_or("none"), "value");
}

TEST_F(SyncLogTest, EachSurvivesAPowerLossBesideABusyWriter) {
  const FamilyOptions options{.write_buffer_size = 64 << 10, .large_value_size = 1000};
  ASSERT_OK_AND_ASSIGN(Family family, db_->CreateFamily("busy", options));
  std::atomic<int> written = 0;
  const std::jthread writer([&](const std::stop_token& stop) {
    for (int i = 1; !stop.stop_requested(); written = i++) {
      const std::string padding(i % 3 == 0 ? 5000 : 100, ' ');
      EXPECT_OK(family.Put("count", absl::StrCat(i, padding)));
    }
  });
  for (uint64_t seed = 1; seed <= 30; ++seed) {
    const int synced = written;
    ASSERT_OK(db_->SyncLog());
    SimulatedFileSystem left = files_.AfterPowerLoss(seed);
    ASSERT_OK_AND_ASSIGN(const auto reopened, Open(left));
    ASSERT_OK_AND_ASSIGN(Family survivor, reopened->OpenFamily("busy"));
    EXPECT_GE(std::stoi(survivor.Get("count").value_or("0")), synced);
  }
}

}  // namespace
}  // namespace siftdb::test
