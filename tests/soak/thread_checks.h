// Promises that hold between threads, checked while flushes and compactions run.

#ifndef SIFTDB_TESTS_SOAK_THREAD_CHECKS_H_
#define SIFTDB_TESTS_SOAK_THREAD_CHECKS_H_

#include "absl/status/status.h"
#include "tests/soak/trial.h"

namespace siftdb::test {

// Of `PutIfAbsent` calls that race for a key, exactly one wins, and its value stays.
absl::Status CheckOneRacerWins(const Trial& trial);

// `PutIfAbsent` never overwrites a racing `Put`.
absl::Status CheckPutIfAbsentAgainstPut(const Trial& trial);

// `PutIfAbsent` and `Delete` of one key make a lock that two threads never hold at once.
absl::Status CheckPutIfAbsentAgainstDelete(const Trial& trial);

// No kind of read sees half a batch, misses an acknowledged one, or goes back in time.
absl::Status CheckReadersSeeWholeBatches(const Trial& trial);

// Every kind of call beside `Close` succeeds or is refused, and acknowledged writes are kept.
absl::Status CheckCloseBesideOtherCalls(const Trial& trial);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SOAK_THREAD_CHECKS_H_
