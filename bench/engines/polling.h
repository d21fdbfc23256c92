// Waiting for a peer that has no call to wait with.

#ifndef SIFTDB_BENCH_ENGINES_POLLING_H_
#define SIFTDB_BENCH_ENGINES_POLLING_H_

#include <chrono>
#include <thread>

#include "absl/functional/function_ref.h"

namespace siftdb::bench {

inline void WaitWhile(absl::FunctionRef<bool()> busy) {
  while (busy()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_ENGINES_POLLING_H_
