// The calls that manage families, each a few steps over the engine's parts. They mean what their
// namesakes in the public headers do.

#ifndef SIFTDB_DB_ENGINE_FAMILIES_H_
#define SIFTDB_DB_ENGINE_FAMILIES_H_

#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/engine/engine.h"
#include "db/version/column_family.h"
#include "db/write/memtable_switch.h"
#include "siftdb/key_space.h"
#include "siftdb/options.h"
#include "util/kv/key.h"

namespace siftdb::internal {

absl::StatusOr<std::shared_ptr<ColumnFamily>> CreateFamily(Engine& engine, std::string_view name,
                                                           const FamilyOptions& options);
absl::StatusOr<std::shared_ptr<ColumnFamily>> FindFamily(Engine& engine, std::string_view name);
absl::Status ChangeOptions(Engine& engine, ColumnFamily& family, const FamilyOptions& options);
absl::Status DropFamily(Engine& engine, std::string_view name);

absl::Status DeleteRange(Engine& engine, const std::shared_ptr<ColumnFamily>& family,
                         std::string_view begin, std::string_view end, const WriteOptions& options);

absl::Status Flush(Engine& engine, const ColumnFamilies& families,
                   MemtableSwitch::When when = MemtableSwitch::When::kNow);
// Passes over families that are dropped meanwhile, if there are several.
absl::Status Compact(Engine& engine, const ColumnFamilies& families, const KeySpan& keys,
                     const ProgressListener& listener);
absl::Status RebuildFilters(Engine& engine, const std::shared_ptr<ColumnFamily>& family,
                            const FilterOptions& filter);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ENGINE_FAMILIES_H_
