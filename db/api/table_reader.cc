#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/files/standalone_table.h"
#include "db/format/batch_format.h"
#include "db/read/key_bounds.h"
#include "siftdb/memory_file_system.h"
#include "siftdb/options.h"
#include "siftdb/table_file.h"
#include "table/format/data_block.h"
#include "table/format/table_filters.h"
#include "table/read/table.h"
#include "table/read/table_iterator.h"
#include "util/base/hash.h"
#include "util/base/status.h"
#include "util/cache/block.h"
#include "util/fs/file_system.h"
#include "util/kv/entry.h"

namespace siftdb {

struct internal::OpenTable {
  std::unique_ptr<internal::Table> table;
  internal::TableFilters filters;
};

absl::StatusOr<TableReader> TableReader::Open(
    const std::filesystem::path& path, const std::shared_ptr<MemoryFileSystem>& file_system) {
  auto file = std::make_shared<internal::OpenTable>();
  SIFTDB_ASSIGN_OR_RETURN(file->table, internal::OpenStandaloneTable(
                                           internal::FileSystem::Of(file_system.get()), path));
  SIFTDB_ASSIGN_OR_RETURN(file->filters, file->table->ReadFilters());
  return TableReader(std::move(file));
}

TableReader::TableReader(std::shared_ptr<const internal::OpenTable> file)
    : file_(std::move(file)) {}

absl::StatusOr<std::string> TableReader::Get(std::string_view key) const {
  SIFTDB_RETURN_IF_ERROR(internal::CheckLimits({}, key));
  if (!MayContain(key)) return absl::NotFoundError("");
  const internal::Table& table = *file_->table;
  const size_t block = table.index().Find(key);
  internal::BlockLease lease;
  internal::Row row;
  SIFTDB_RETURN_IF_ERROR(table.ReadUncached(block, lease));
  SIFTDB_ASSIGN_OR_RETURN(const bool present,
                          table.FindRow(block, lease, key, internal::HashKey(key), row));
  if (!present || row.newest.kind != internal::EntryKind::kValue) return absl::NotFoundError("");
  return std::string(row.newest.value);
}

bool TableReader::MayContain(std::string_view key) const {
  return file_->table->properties().range().Overlaps({key, key}) &&
         file_->filters.MayContain(internal::HashKey(key));
}

absl::Status TableReader::Scan(
    const ReadOptions& options,
    absl::FunctionRef<bool(std::string_view key, std::string_view value)> visit) const {
  if (options.snapshot != nullptr) return absl::InvalidArgumentError("a table has no snapshots");
  const internal::KeyBounds bounds(options);
  if (options.use_filters && file_->filters.MayHavePrefix(bounds.SharedPrefix()) == false)
    return absl::OkStatus();
  internal::TableIterator iterator({});
  for (iterator.Seek(*file_->table, bounds.lower);
       iterator.valid() && bounds.keys().Holds(iterator.key()); iterator.Next()) {
    const internal::Entry& entry = iterator.row().newest;
    if (entry.kind == internal::EntryKind::kValue && !visit(iterator.key(), entry.value)) break;
  }
  return iterator.status();
}

uint64_t TableReader::key_count() const { return file_->table->properties().key_count; }

}  // namespace siftdb
