// Seeded keys, values and bounds, chosen to be awkward for a sorted store.
//
// Keys come in families: a few bytes such as \0 and \xff, prefixes of one another, long shared
// prefixes, paths, integers, and keys of the largest size. For stretches one family is used alone,
// so that whole write buffers and tables share a prefix. A seed gives the same data on every
// platform. For one thread.

#ifndef SIFTDB_TESTS_SUPPORT_MODEL_GENERATOR_H_
#define SIFTDB_TESTS_SUPPORT_MODEL_GENERATOR_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string>

#include "siftdb/options.h"

namespace siftdb::test {

class ModelGenerator {
 public:
  explicit ModelGenerator(uint64_t seed) : random_(seed) {}

  uint64_t Below(uint64_t limit) { return random_() % limit; }
  bool OneIn(uint64_t odds) { return Below(odds) == 0; }

  // Incompressible.
  std::string Bytes(size_t size);

  std::string Key();
  // Sorts close to `key`, on either side.
  std::string KeyNear(std::string key);

  // From empty to several blocks long.
  std::string Value();

  // Any mix of bounds and prefix around the two keys, crossed and empty ranges included.
  ReadOptions Bounds(const std::string& one, const std::string& other);

 private:
  enum class Family { kEdgeBytes, kNested, kLongPrefix, kPath, kInteger, kRandom, kCount };

  Family AnyFamily();
  std::string KeyOf(Family family);

  std::mt19937_64 random_;
  std::optional<Family> only_family_;
};

// `number` padded with zeros, so that the keys sort as the numbers do.
std::string NumberedKey(uint64_t number);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_MODEL_GENERATOR_H_
