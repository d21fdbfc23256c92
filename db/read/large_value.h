// Following a reference to the value that it stands for.

#ifndef SIFTDB_DB_READ_LARGE_VALUE_H_
#define SIFTDB_DB_READ_LARGE_VALUE_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "db/files/value_file.h"
#include "db/version/read_state.h"
#include "table/read/block_access.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

// Null if the state has none, which is damage.
const ValueFile* FindValueFile(const ReadState& state, ValueOrigin origin);

// As for `ValueCache::Find`. A hit counts as a read.
std::optional<std::string_view> FindCachedValue(const ReadState& state, std::string_view key,
                                                const ValueRef& ref, const BlockAccess& access,
                                                BlockLease& lease);

// As for `ValueFile::Read`.
absl::Status ReadLargeValue(const ReadState& state, std::string_view key, const ValueRef& ref,
                            ValuePart part, const BlockAccess& access, std::string& out,
                            std::string_view fetched = {});

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_LARGE_VALUE_H_
