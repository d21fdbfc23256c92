// The command-line flags that all benchmark programs share. One that is not valid ends the program.

#ifndef SIFTDB_BENCH_SUPPORT_FLAGS_H_
#define SIFTDB_BENCH_SUPPORT_FLAGS_H_

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>

#include "bench/workload/keys.h"

namespace siftdb::bench {

struct Settings {
  // The default `keys`, which the targets are for.
  static constexpr size_t kFullSizeKeys = 5'000'000;

  // A count or size, grown or shrunk in step with `keys`.
  size_t Scaled(size_t full_size, size_t least = 1) const {
    return std::max(least, full_size * keys / kFullSizeKeys);
  }

  std::string shape_name;
  KeyShape shape;
  size_t keys;
  std::filesystem::path directory;  // where databases are made
};

// Reads these flags and the program's own. `--help` prints `usage` and lists them.
Settings ParseFlags(int argc, char** argv, const std::string& usage);

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_SUPPORT_FLAGS_H_
