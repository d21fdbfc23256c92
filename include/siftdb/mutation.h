// One change in a batch or in the change feed. It owns none of its bytes.

#ifndef SIFTDB_MUTATION_H_
#define SIFTDB_MUTATION_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "siftdb/options.h"

namespace siftdb {

struct Mutation {
  enum class Kind : uint8_t { kPut, kDelete, kDeleteRange, kMerge };

  Kind kind = Kind::kPut;
  std::string_view key;         // or a range's lower bound
  std::string_view value = {};  // or the operand, or a range's upper bound
  // Of a put or a merge. In a batch it overrides the write's and the family's time to live.
  std::optional<Deadline> deadline = {};
  std::string_view family = {};  // empty in a batch that leaves it to whoever writes it

  bool operator==(const Mutation&) const = default;
};

}  // namespace siftdb

#endif  // SIFTDB_MUTATION_H_
