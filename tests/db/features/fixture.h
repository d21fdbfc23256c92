// A database whose disk, clock and background work are all in the test's hands.

#ifndef SIFTDB_TESTS_DB_FEATURES_FIXTURE_H_
#define SIFTDB_TESTS_DB_FEATURES_FIXTURE_H_

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "tests/db/api/fixtures.h"
#include "tests/support/manual_clock.h"

namespace siftdb::test {

using std::chrono_literals::operator""ms;  // NOLINT(misc-unused-using-decls)

// The keys and values, as in "a=1 b=2", if scans in both directions and lookups agree on them.
// Otherwise the error.
std::string Listing(KeySpace& space, const ReadOptions& options = {});

// Starts with a new database open. Jobs run in the thread that causes them, and chores only in
// `WaitForCompactions`.
class FeatureTest : public DbFixture {
 protected:
  void SetUp() override { ASSERT_OK(Reopen()); }
  void TearDown() override { db_.reset(); }

  absl::StatusOr<std::unique_ptr<DB>> OpenAt(const std::filesystem::path& path,
                                             const Options& options, uint64_t reserve_bytes = 0);
  absl::Status Reopen(const Options& options = {}, uint64_t reserve_bytes = 0);
  // Starts again, with an empty disk and model.
  absl::Status Recreate(const Options& options = {});
  // Goes on with what a crash at this moment left.
  absl::Status ReopenFrom(SimulatedFileSystem survivors);

  // Flushes, and lets the background work end.
  absl::Status Settle();

  // Of the files with this extension.
  uint64_t BytesOnDisk(std::string_view extension) const;
  uint64_t CountFiles(std::string_view extension) const;

  SimulatedFileSystem files_;
  ManualClock clock_;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_DB_FEATURES_FIXTURE_H_
