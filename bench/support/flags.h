// The command-line flags that all benchmark programs share. Each call ends the program if its flag
// is not valid.

#ifndef SIFTDB_BENCH_SUPPORT_FLAGS_H_
#define SIFTDB_BENCH_SUPPORT_FLAGS_H_

#include <cstddef>
#include <filesystem>
#include <string>

#include "bench/workload/keys.h"

namespace siftdb::bench {

size_t KeysFlag();
KeyShape ShapeFlag();
std::string ShapeNameFlag();
std::filesystem::path DirectoryFlag();

// Reads these flags and the program's own. `--help` prints `usage` and lists them.
void ParseFlags(int argc, char** argv, const std::string& usage);

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_SUPPORT_FLAGS_H_
