// A scan's prefix and its two bounds, as one range.

#ifndef SIFTDB_DB_READ_KEY_BOUNDS_H_
#define SIFTDB_DB_READ_KEY_BOUNDS_H_

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "siftdb/options.h"
#include "util/kv/key.h"

namespace siftdb::internal {

struct KeyBounds {
  explicit KeyBounds(const ReadOptions& options)
      : lower(std::max(options.lower_bound.value_or(""), options.prefix)),
        upper(options.upper_bound) {
    // The keys that start with "ab\xff" end at "ac"; those that start with "\xff" never do.
    const size_t last = options.prefix.find_last_not_of('\xff');
    if (last == std::string::npos) return;
    std::string after_prefix = options.prefix.substr(0, last + 1);
    ++after_prefix.back();
    if (!upper.has_value() || after_prefix < *upper) upper = std::move(after_prefix);
  }

  KeySpan keys() const { return {lower, upper}; }

  // The longest that every key in the range starts with.
  std::string_view SharedPrefix() const {
    size_t size = 0;
    if (upper.has_value()) {
      size = SharedPrefixSize(lower, *upper);
      const bool ends_with_prefix = size < lower.size() && size + 1 == upper->size() &&
                                    static_cast<char>(lower[size] + 1) == upper->back();
      if (!ends_with_prefix) return std::string_view(lower).substr(0, size);
      ++size;
    }
    return std::string_view(lower).substr(0, lower.find_first_not_of('\xff', size));
  }

  std::string lower;                 // inclusive
  std::optional<std::string> upper;  // exclusive
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_KEY_BOUNDS_H_
