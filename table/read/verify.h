// Checks all that `Table::Open` has not: each data block's checksum, the order of keys and entries,
// every key against the index, its fingerprint and the filters, and the properties against them
// all.

#ifndef SIFTDB_TABLE_READ_VERIFY_H_
#define SIFTDB_TABLE_READ_VERIFY_H_

#include <optional>

#include "absl/status/status.h"
#include "table/read/table.h"
#include "util/base/status.h"

namespace siftdb::internal {

// Calls `found` for each block with something wrong, in file order.
void ForEachFault(
    const Table& table,
    absl::FunctionRef<void(const absl::Status& fault, std::optional<size_t> data_block)> found);

// The same checks, faster, for a caller who needs only the first fault.
absl::Status FirstFault(const Table& table, Interruption interruption);

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_READ_VERIFY_H_
