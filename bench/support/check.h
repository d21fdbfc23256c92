// A benchmark has no use for a figure taken after an error or a wrong answer, so either ends it.

#ifndef SIFTDB_BENCH_SUPPORT_CHECK_H_
#define SIFTDB_BENCH_SUPPORT_CHECK_H_

#include <cstdlib>
#include <iostream>
#include <utility>

#include "absl/status/statusor.h"

namespace siftdb::bench {

// Runs no destructors: other threads may be at work, and the database stays for inspection.
template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void Fail(const Parts&... parts) {
  std::cout.flush();
  ((std::cerr << "error: ") << ... << parts) << '\n';
  std::_Exit(EXIT_FAILURE);
}

// For the status type of Abseil, RocksDB or LevelDB.
template <typename Status>
void CheckOk(const Status& status) {
  if (!status.ok()) [[unlikely]]
    Fail(status.ToString());
}

template <typename T>
T ValueOrFail(absl::StatusOr<T> result) {
  CheckOk(result.status());
  return *std::move(result);
}

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_SUPPORT_CHECK_H_
