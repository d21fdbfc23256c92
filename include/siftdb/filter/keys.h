// How keys are passed to filters. Strings convert to these types by themselves. Neither changes
// once made, so any number of threads may read one.

#ifndef SIFTDB_FILTER_KEYS_H_
#define SIFTDB_FILTER_KEYS_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "siftdb/export.h"

namespace siftdb {

namespace internal {
struct KeysVisitor;
}

// NOLINTBEGIN(google-explicit-constructor)

// All that a filter needs of a key: its 64-bit hash. Keep one to ask several filters for the price
// of one hash, or to collect keys in eight bytes each. A key is any bytes, of any length.
class SIFTDB_EXPORT FilterKey {
 public:
  template <std::convertible_to<std::string_view> Text>
  FilterKey(const Text& key) : hash_(Hash(key)) {}
  FilterKey(std::nullptr_t) = delete;

  uint64_t hash() const { return hash_; }
  // In no useful order, but enough to sort out repeats.
  bool operator<(const FilterKey& other) const { return hash_ < other.hash_; }
  bool operator==(const FilterKey&) const = default;

 private:
  static uint64_t Hash(std::string_view key);

  uint64_t hash_;
};

// A view of an array or vector of `std::string_view`, `std::string` or `FilterKey`, or of a list
// in braces. It owns nothing, so use it only as a parameter.
class FilterKeys {
  using ReadState = std::variant<std::span<const std::string_view>, std::span<const std::string>,
                                 std::span<const FilterKey>>;

 public:
  template <typename Keys>
  requires std::constructible_from<ReadState, const Keys&> FilterKeys(const Keys& keys)
      : view_(keys) {}
  FilterKeys(std::initializer_list<FilterKey> keys) : view_(std::span(keys)) {}

  size_t size() const {
    return std::visit([](auto keys) { return keys.size(); }, view_);
  }

 private:
  friend struct internal::KeysVisitor;

  ReadState view_;
};

// NOLINTEND(google-explicit-constructor)

}  // namespace siftdb

#endif  // SIFTDB_FILTER_KEYS_H_
