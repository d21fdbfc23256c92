// Says what a cliff is: a cost that is over its bound, or that grows faster than the work does.

#ifndef SIFTDB_TESTS_CLIFFS_JUDGE_H_
#define SIFTDB_TESTS_CLIFFS_JUDGE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tests/cliffs/run.h"
#include "tests/cliffs/scenario.h"

namespace siftdb::test {

inline constexpr uint64_t kSmallRunBytes = 32 * kCliffBufferBytes;
inline constexpr uint64_t kLargeRunBytes = 4 * kSmallRunBytes;

// A line for each cliff in the counts of a small run and of one that is four times its size.
std::vector<std::string> JudgeCounts(const Scenario& scenario, const Counts& small,
                                     const Counts& large);

// Makes the two runs, and judges them.
absl::StatusOr<std::vector<std::string>> FindCliffs(const Scenario& scenario);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_CLIFFS_JUDGE_H_
