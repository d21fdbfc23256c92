// Files of keys, and three ways to ask whether a key is in any of them.
//
// A file is its keys, each after a byte that gives its length. Each way has `Contains`,
// `memory_bytes`, and the share of absent keys for which it may wrongly say yes.

#ifndef SIFTDB_BENCH_FILTERS_KEY_FILES_H_
#define SIFTDB_BENCH_FILTERS_KEY_FILES_H_

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bench/support/system.h"
#include "bench/workload/script.h"
#include "util/filter/bloom.h"

namespace siftdb::bench {

class KeyFiles {
 public:
  // Deals the keys of `steps` into new files, which are removed on destruction.
  KeyFiles(const std::filesystem::path& parent, Steps steps);

  std::span<const std::filesystem::path> paths() const { return paths_; }

 private:
  ScratchDirectory directory_;
  std::vector<std::filesystem::path> paths_;
};

// Reads the files for each question. They must outlive it.
class FileScan {
 public:
  static constexpr double kMostFalsePositives = 0;

  explicit FileScan(const KeyFiles& files) : files_(files) {}
  bool Contains(std::string_view key) const;
  static size_t memory_bytes();

 private:
  const KeyFiles& files_;
};

// Keeps every key in memory, for a binary search.
class SortedIndex {
 public:
  static constexpr double kMostFalsePositives = 0;

  explicit SortedIndex(const KeyFiles& files);
  bool Contains(std::string_view key) const;
  size_t memory_bytes() const { return records_.size() + offsets_.size() * sizeof(size_t); }

 private:
  std::string_view KeyAt(size_t offset) const;

  std::string records_;
  std::vector<size_t> offsets_;  // in the order of their keys
};

// Keeps a filter of 10 bits a key for each file. Its yes is only a "maybe".
class FileFilters {
 public:
  // About twice the sum of the filters' rates.
  static constexpr double kMostFalsePositives = 0.13;

  explicit FileFilters(const KeyFiles& files);
  bool Contains(std::string_view key) const;
  size_t memory_bytes() const;

 private:
  std::vector<internal::Bloom> filters_;
};

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_FILTERS_KEY_FILES_H_
