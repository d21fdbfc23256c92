// Which part of a key goes into a table's prefix filter.

#ifndef SIFTDB_TABLE_FORMAT_PREFIX_RULE_H_
#define SIFTDB_TABLE_FORMAT_PREFIX_RULE_H_

#include <cstdint>
#include <optional>
#include <string_view>

namespace siftdb::internal {

struct PrefixRule {
  // At most one of these is set.
  uint32_t length = 0;
  std::optional<char> delimiter = {};

  bool enabled() const { return length > 0 || delimiter.has_value(); }

  // Nothing if the key is too short to have one. Every key that starts with `key` has the same
  // prefix as it, which is why a scan's prefix can be asked for.
  std::optional<std::string_view> PrefixOf(std::string_view key) const {
    const size_t size = delimiter.has_value() ? key.find(*delimiter) + 1 : length;
    if (size == 0 || size > key.size()) return std::nullopt;
    return key.substr(0, size);
  }

  bool operator==(const PrefixRule&) const = default;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_FORMAT_PREFIX_RULE_H_
