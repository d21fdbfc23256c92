// Test fixtures that hold one database, and helpers for looking at it.

#ifndef SIFTDB_TESTS_DB_API_FIXTURES_H_
#define SIFTDB_TESTS_DB_API_FIXTURES_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "gtest/gtest.h"
#include "siftdb/db.h"
#include "tests/support/inline_executor.h"
#include "tests/support/model_checks.h"
#include "tests/support/model_generator.h"
#include "tests/support/simulated_file_system.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_directory.h"

namespace siftdb::test {

using Code = absl::StatusCode;

// On tmpfs if there is a roomy one and $TMPDIR is not set. The system calls are as real there, but
// the thousands of syncs in these tests take no time. Call it while no other thread runs.
TempDirectory QuickTempDirectory();

class DbFixture : public testing::Test {
 protected:
  // These change both the database and the model. `Fill` stores the keys numbered `first`,
  // `first + stride` and so on, with incompressible values of 100 bytes.
  absl::Status Store(const std::string& key, const std::string& value);
  absl::Status Fill(uint64_t first, uint64_t count, uint64_t stride = 1);

  absl::Status MatchesModel() { return CheckContents(*db_, model_); }

  ModelGenerator random_{1};
  Model model_;
  std::unique_ptr<DB> db_;
};

// Starts with a new database open on a simulated file system.
class SimulatedFixture : public DbFixture {
 protected:
  void SetUp() override { ASSERT_OK(Reopen()); }
  void TearDown() override { db_.reset(); }

  absl::Status Reopen(const Options& options = {});

  SimulatedFileSystem files_;

 private:
  virtual std::shared_ptr<internal::Executor> NewExecutor() { return internal::NewThreadPool(); }
};

// Jobs run in the thread that causes them, so counters and files are final when a call returns.
class InlineJobsFixture : public SimulatedFixture {
 private:
  std::shared_ptr<internal::Executor> NewExecutor() override {
    return std::make_shared<InlineExecutor>();
  }
};

// Starts with nothing at `path_`.
class RealFilesFixture : public DbFixture {
 protected:
  void TearDown() override { db_.reset(); }

  absl::Status Reopen(const Options& options = {});

  // Each file's contents and time of change, by name.
  std::map<std::string, std::string> FilesOnDisk() const;

  const TempDirectory directory_ = QuickTempDirectory();
  std::filesystem::path path_ = directory_.path() / "db";
};

inline bool IsTableRead(const Io& io) {
  return io.kind == IoKind::kRead && io.path.extension() == ".sst";
}

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_DB_API_FIXTURES_H_
