// Running out of memory, which these tests bring about where a user's code is called.

#include <csignal>
#include <cstdlib>
#include <memory>
#include <new>
#include <thread>

#include "gmock/gmock.h"
#include "siftdb/db.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

class Starved final : public MergeOperator {
 public:
  std::string_view name() const override { return "starved"; }
  absl::Status Apply(std::string_view, std::string_view, bool, std::string&) const override {
    throw std::bad_alloc();
  }
};

Options StarvedOptions() {
  return {.merge_operator = std::make_shared<Starved>(),
          .file_system = std::make_shared<MemoryFileSystem>()};
}

TEST(ExceptionTest, AReadThatThrowsLeavesTheDatabaseAsItWas) {
  const auto db = DB::Open("db", StarvedOptions()).value();
  ASSERT_OK(db->Merge("key", "operand"));
  EXPECT_THROW(db->Get("key").IgnoreError(), std::bad_alloc);
  EXPECT_THROW(db->NewIterator().SeekToFirst(), std::bad_alloc);
  ASSERT_OK(db->Put("key", "value"));
  ASSERT_OK(db->Compact());
  EXPECT_EQ(db->Get("key").value(), "value");
  EXPECT_OK(db->Close());
}

// Were it caught, the compaction would seem to run for ever, and `Close` would wait for it.
TEST(ExceptionDeathTest, ACompactionInTheCallerEndsTheProcess) {
  const auto compact = [] {
    Options options = StarvedOptions();
    options.on_event = [caller = std::this_thread::get_id()](const Event& event) {
      if (event.kind == Event::Kind::kCompaction && std::this_thread::get_id() == caller)
        throw std::bad_alloc();
    };
    const auto db = DB::Open("db", options).value();
    ASSERT_OK(db->Put("key", "value"));
    EXPECT_THROW(db->Compact().IgnoreError(), std::bad_alloc);
    std::_Exit(0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(compact(), testing::KilledBySignal(SIGABRT), "");
}

}  // namespace
}  // namespace siftdb::test
