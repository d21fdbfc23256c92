// Writes that depend on what their keys hold. Each looks with no lock held, commits with the
// precondition that nothing has been written to them since, and otherwise starts again. They mean
// what their namesakes in `KeySpace` do.

#ifndef SIFTDB_DB_TRANSACTION_CONDITIONAL_WRITES_H_
#define SIFTDB_DB_TRANSACTION_CONDITIONAL_WRITES_H_

#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "db/engine/engine.h"
#include "db/format/batch_format.h"
#include "db/version/column_family.h"
#include "siftdb/options.h"

namespace siftdb::internal {

absl::StatusOr<bool> PutIfAbsent(Engine& engine, ColumnFamily& family, std::string_view key,
                                 std::string_view value, const WriteOptions& options);

absl::StatusOr<std::vector<bool>> MultiPutIfAbsent(Engine& engine, ColumnFamily& family,
                                                   std::span<const std::string_view> keys,
                                                   std::span<const std::string_view> values,
                                                   const WriteOptions& options);

// Makes `change` if its key has the value `expected`.
absl::StatusOr<bool> WriteIfEqual(Engine& engine, ColumnFamily& family, const Change& change,
                                  std::string_view expected, const WriteOptions& options);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TRANSACTION_CONDITIONAL_WRITES_H_
