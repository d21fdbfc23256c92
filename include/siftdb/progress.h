// How far a long call has come.

#ifndef SIFTDB_PROGRESS_H_
#define SIFTDB_PROGRESS_H_

#include <cstdint>
#include <functional>

namespace siftdb {

// Estimates. What needs no work counts as done at the end.
struct Progress {
  uint64_t done_bytes = 0;
  uint64_t total_bytes = 0;
};

// Told after each step, in the caller's thread. If it returns false the call stops there with
// `Cancelled`. It may read and write, and must not throw.
using ProgressListener = std::function<bool(const Progress&)>;

}  // namespace siftdb

#endif  // SIFTDB_PROGRESS_H_
