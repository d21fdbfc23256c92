// A write that a transaction holds until it commits.

#ifndef SIFTDB_DB_TRANSACTION_OWN_WRITE_H_
#define SIFTDB_DB_TRANSACTION_OWN_WRITE_H_

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory_resource>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

// Counts a transaction's writes, from 1.
enum class WriteNumber : uint64_t {};

struct OwnWrite {
  WriteNumber number;
  EntryKind kind;
  std::string_view value;
  const OwnWrite* older;  // to the same key

  // Null if the key had not been written by then.
  const OwnWrite* AsOf(WriteNumber last) const {
    const OwnWrite* write = this;
    while (write != nullptr && write->number > last) write = write->older;
    return write;
  }

  // This and the older ones that still count, oldest first. All but the first are operands. It
  // goes no further back than `known`.
  absl::InlinedVector<const OwnWrite*, 1> InEffect(const OwnWrite* known = nullptr) const {
    absl::InlinedVector<const OwnWrite*, 1> writes = {this};
    for (const OwnWrite* write = this;
         write != known && write->kind == EntryKind::kOperand && write->older != nullptr;)
      writes.push_back(write = write->older);
    std::ranges::reverse(writes);
    return writes;
  }
};

using OwnWrites = std::pmr::map<std::string_view, const OwnWrite*>;  // to each key's newest

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TRANSACTION_OWN_WRITE_H_
