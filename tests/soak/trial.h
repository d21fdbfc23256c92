// What the checks in this folder share. Each makes its own database on real files, returns the
// first broken promise as an error, and uses no test framework: the tests run them briefly and the
// soak program for as long as it is told.

#ifndef SIFTDB_TESTS_SOAK_TRIAL_H_
#define SIFTDB_TESTS_SOAK_TRIAL_H_

#include <cstdint>
#include <filesystem>

#include "siftdb/limits.h"
#include "siftdb/options.h"

namespace siftdb::test {

struct Trial {
  std::filesystem::path path;  // of a database yet to be made
  uint64_t rounds = 0;
  uint64_t seed = 1;
  // By default flushes, compactions and cache evictions never stop.
  Options options = {.write_buffer_size = kMinWriteBufferBytes, .block_cache_size = 32 << 10};
  WriteOptions write_options = {};
  uint64_t most_batches_before_kill = 1000;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SOAK_TRIAL_H_
