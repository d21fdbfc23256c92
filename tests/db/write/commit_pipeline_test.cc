// What may happen under the commit lock, and who hears of a failure there.

#include <future>
#include <thread>

#include "db/api/open.h"
#include "gtest/gtest.h"
#include "siftdb/db.h"
#include "tests/support/inline_executor.h"
#include "tests/support/simulated_file_system.h"
#include "tests/support/status_matchers.h"
#include "util/sync/lock_order.h"

namespace siftdb::test {
namespace {

class OperatorWithDestructor final : public MergeOperator {
 public:
  explicit OperatorWithDestructor(std::function<void()> at_end) : at_end_(std::move(at_end)) {}
  ~OperatorWithDestructor() override { at_end_(); }

  std::string_view name() const override { return "with destructor"; }
  absl::Status Apply(std::string_view /*key*/, std::string_view /*operand*/, bool /*exists*/,
                     std::string& /*value*/) const override {
    return absl::OkStatus();
  }

 private:
  const std::function<void()> at_end_;
};

TEST(CommitPipelineTest, DestroysNoMergeOperatorUnderItsLocks) {
  SimulatedFileSystem files;
  ASSERT_OK_AND_ASSIGN(
      const auto db,
      internal::OpenDatabase(
          "/db", {}, {.file_system = &files, .executor = std::make_shared<InlineExecutor>()}));
  int destroyed = 0;
  const auto with_new_operator = [&] {
    return FamilyOptions{.merge_operator = std::make_shared<OperatorWithDestructor>([&] {
                           EXPECT_EQ(internal::held_lock_ranks, 0);
                           ++destroyed;
                         })};
  };
  ASSERT_OK(db->CreateFamily("a", with_new_operator()));
  ASSERT_OK(db->OpenFamily("a", with_new_operator()));
  EXPECT_EQ(destroyed, 1);
  ASSERT_OK(db->DropFamily("a"));
  EXPECT_EQ(destroyed, 2);
}

TEST(CommitPipelineTest, AFailureToChangeLogsEndsEveryWait) {
  SimulatedFileSystem files;
  std::promise<void> flushing;
  std::promise<void> may_flush;
  ASSERT_OK_AND_ASSIGN(const auto db, internal::OpenDatabase("/db", {}, {.file_system = &files}));
  ASSERT_OK_AND_ASSIGN(Family other, db->CreateFamily("other"));
  files.Observe([&](const Io& io) {
    if (io.kind != IoKind::kCreate || io.path.extension() != ".sst") return;
    flushing.set_value();
    may_flush.get_future().wait();
  });
  ASSERT_OK(db->Put("key", "value"));
  auto waiter = std::async(std::launch::async, [&] { return db->Flush(); });
  flushing.get_future().wait();
  ASSERT_OK(other.Put("key", "value"));
  // The outcome is the same if the next log is not ready yet, but then this shows less.
  std::this_thread::sleep_for(std::chrono::milliseconds(20));

  files.SetFault(Fault{.matches = [](const Io& io) { return io.path.extension() == ".wal"; }});
  EXPECT_TRUE(HasCode(other.Flush(), absl::StatusCode::kInternal));
  EXPECT_TRUE(HasCode(waiter.get(), absl::StatusCode::kInternal));
  may_flush.set_value();
}

}  // namespace
}  // namespace siftdb::test
