// Kills a writing process with SIGKILL at random moments, again and again on one database.

#ifndef SIFTDB_TESTS_SOAK_KILL_CHECK_H_
#define SIFTDB_TESTS_SOAK_KILL_CHECK_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "tests/soak/trial.h"

namespace siftdb::test {

struct KillCounts {
  uint64_t kills = 0;
  uint64_t kills_in_open = 0;
  uint64_t kills_with_mapped_files = 0;  // when the timer was set
  uint64_t kills_with_mapped_values = 0;
  uint64_t batches = 0;
};

// After each kill, the database must hold every acknowledged batch, and the one in flight whole or
// not at all, and a checkpoint must be whole or absent. There are at least `trial.rounds` kills,
// and a quarter as many inside `Open`. The caller must be its process's only thread.
absl::StatusOr<KillCounts> CheckKillsLoseNothing(const Trial& trial);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SOAK_KILL_CHECK_H_
