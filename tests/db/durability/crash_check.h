// Crashes copies of a file system and holds what the database recovers against its history.

#ifndef SIFTDB_TESTS_DB_DURABILITY_CRASH_CHECK_H_
#define SIFTDB_TESTS_DB_DURABILITY_CRASH_CHECK_H_

#include <cstdint>

#include "gtest/gtest.h"
#include "tests/db/durability/history.h"
#include "tests/support/simulated_file_system.h"

namespace siftdb::test {

class CrashCheck {
 public:
  // `--gtest_random_seed=N` chooses other power losses.
  CrashCheck();

  // A kill, the worst power loss and a random one, each followed by a recovery. `so_far` is the
  // worst that `files` has been through already.
  testing::AssertionResult Survives(const SimulatedFileSystem& files, const History& history,
                                    Crash so_far = Crash::kKill);

  // A kill and a random power loss, each followed by a recovery that `Survives` at every I/O.
  testing::AssertionResult SurvivesTwice(const SimulatedFileSystem& files, const History& history);

  // A kill, followed by a recovery on a disk with no room left, which `Survives` at every I/O.
  testing::AssertionResult SurvivesOnAFullDisk(const SimulatedFileSystem& files,
                                               const History& history);

  uint64_t recoveries() const { return recoveries_; }

 private:
  testing::AssertionResult Recovers(SimulatedFileSystem image, const History& history, Crash crash);
  testing::AssertionResult RecoversUnderFire(SimulatedFileSystem image, const History& history,
                                             Crash crash);

  uint64_t seed_;
  uint64_t recoveries_ = 0;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_DB_DURABILITY_CRASH_CHECK_H_
