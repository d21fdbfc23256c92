// Finding many keys in a read state.
//
// One lookup waits for each of its cache misses. A batch starts them for many keys before it needs
// any, and then reads the tables in block order, so that keys which share a block share its read.

#ifndef SIFTDB_DB_READ_MULTI_LOOKUP_H_
#define SIFTDB_DB_READ_MULTI_LOOKUP_H_

#include <cstddef>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "db/read/filter_fast_path.h"
#include "db/read/lookup.h"

namespace siftdb::internal {

using FoundCallback = absl::FunctionRef<void(size_t index, std::string_view value)>;

// `found` may use the database, so the caller must hold the state by a counted reference.
absl::Status MultiLookup(FilterFastPath fast_path, const ReadContext& context,
                         std::span<const std::string_view> keys, FoundCallback found);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_MULTI_LOOKUP_H_
