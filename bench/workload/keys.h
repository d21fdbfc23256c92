// The keys of every benchmark, as a pure function of a shape and a position.
//
// In each shape keys sort as their positions do, so the answer to a seek or a scan is known without
// sorting. Loading stores the even positions. A missing key is an odd one: it lies between two
// stored keys, where no range check can answer for it.

#ifndef SIFTDB_BENCH_WORKLOAD_KEYS_H_
#define SIFTDB_BENCH_WORKLOAD_KEYS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace siftdb::bench {

enum class KeyShape : uint8_t {
  kNumbers,   // 16 decimal digits, zero-padded
  kBinary,    // 16 random bytes
  kPrefixed,  // 64-byte URLs: all share 32 bytes, and each of 16 tenants' keys share 54
  kMixed,     // 8 to 64 random letters
};

// From "numbers", "binary", "prefixed" or "mixed".
std::optional<KeyShape> ParseKeyShape(std::string_view name);

// A key's place in the sorted order of all keys, stored or not.
enum class Position : uint32_t {};

constexpr Position StoredKey(size_t index) { return static_cast<Position>(2 * index); }
constexpr Position MissingKey(size_t index) { return static_cast<Position>(2 * index + 1); }

class KeySpace {
 public:
  static constexpr size_t kMaxKeyBytes = 64;
  static constexpr size_t kMaxStoredKeys = 1'000'000'000;

  KeySpace(KeyShape shape, size_t stored_keys) : shape_(shape), positions_(2 * stored_keys) {}

  size_t positions() const { return positions_; }

  // Good until the next call, so for one thread at a time.
  std::string_view Key(Position position) const;

 private:
  KeyShape shape_;
  size_t positions_;
  mutable std::array<char, kMaxKeyBytes> buffer_ = {};
};

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_WORKLOAD_KEYS_H_
