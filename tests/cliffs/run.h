// Runs a scenario in memory, in one thread and by a manual clock, so it always gives the same
// counts.

#ifndef SIFTDB_TESTS_CLIFFS_RUN_H_
#define SIFTDB_TESTS_CLIFFS_RUN_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "tests/cliffs/scenario.h"

namespace siftdb::test {

// "At rest" is some idle seconds after the last write, with no snapshot held.
struct FamilyCounts {
  uint64_t bytes_put = 0;
  uint64_t seeks = 0;
  uint64_t popped_keys = 0;
  uint64_t deaths = 0;  // of keys, by deletion or expiry
  uint64_t live_bytes = 0;
  uint64_t live_keys = 0;

  uint64_t table_bytes_written = 0;  // and those of value files
  uint64_t dead_keys_skipped = 0;
  uint64_t peak_memtable_bytes = 0;
  uint64_t peak_runs = 0;

  // At rest after a `Flush`, when all of the data is in tables.
  uint64_t table_bytes = 0;
  uint64_t value_file_bytes = 0;
  uint64_t tables = 0;
  uint64_t index_and_filter_bytes = 0;
  uint64_t bytes_written_while_idle = 0;  // once it was at rest

  bool operator==(const FamilyCounts&) const = default;
};

struct Counts {
  std::vector<FamilyCounts> families;
  uint64_t file_bytes_written = 0;  // but for logs, as seen on the disk
  uint64_t peak_log_bytes = 0;
  uint64_t disk_bytes = 0;  // of all files, at rest with no `Flush`
};

// Puts about `size_bytes`. Fails if the database does, or gives a wrong answer.
absl::StatusOr<Counts> RunScenario(const Scenario& scenario, uint64_t size_bytes);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_CLIFFS_RUN_H_
