// The calls that manage families, each a few steps over the engine's parts. They mean what their
// namesakes in the public headers do.

#ifndef SIFTDB_DB_MAINTENANCE_H_
#define SIFTDB_DB_MAINTENANCE_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "db/engine.h"
#include "siftdb/options.h"

namespace siftdb::internal {

absl::StatusOr<std::shared_ptr<Tree>> CreateFamily(Engine& engine, std::string_view name,
                                                   const FamilyOptions& options);
absl::StatusOr<std::shared_ptr<Tree>> FindFamily(Engine& engine, std::string_view name);
absl::Status ReplaceOptions(Engine& engine, Tree& tree, const FamilyOptions& options);
absl::Status DropFamily(Engine& engine, std::string_view name);

absl::Status Flush(Engine& engine, const Trees& trees);
absl::Status Compact(Engine& engine, const std::shared_ptr<Tree>& tree, const KeySpan& keys);
absl::Status RebuildFilters(Engine& engine, const std::shared_ptr<Tree>& tree,
                            const FilterOptions& filter);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_MAINTENANCE_H_
