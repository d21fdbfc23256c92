// What the flags ask of every row.

#ifndef SIFTDB_BENCH_FEATURES_SETTINGS_H_
#define SIFTDB_BENCH_FEATURES_SETTINGS_H_

#include <algorithm>
#include <cstddef>
#include <filesystem>

#include "bench/workload/keys.h"

namespace siftdb::bench {

struct FeatureSettings {
  // The targets are for this value of `keys`.
  static constexpr size_t kFullSizeKeys = 5'000'000;

  // A row's count or size, grown or shrunk in step with `keys`.
  size_t Scaled(size_t full_size, size_t least = 1) const {
    return std::max(least, full_size * keys / kFullSizeKeys);
  }

  KeyShape shape;
  size_t keys;
  std::filesystem::path directory;  // where databases are made
};

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_FEATURES_SETTINGS_H_
