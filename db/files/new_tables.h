// Making table files in a database's directory. Until a manifest lists it, a new file is removed
// when its last user lets go, so work that fails leaves nothing behind. For one thread at a time.

#ifndef SIFTDB_DB_FILES_NEW_TABLES_H_
#define SIFTDB_DB_FILES_NEW_TABLES_H_

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/files/live_table.h"
#include "db/files/table_cache.h"
#include "db/format/file_names.h"
#include "table/build/table_builder.h"
#include "table/format/block_frame.h"
#include "util/fs/file_system.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"

namespace siftdb::internal {

// One file, from its creation until it is open as a table.
class NewTable {
 public:
  explicit NewTable(TableCache& cache);
  NewTable(const NewTable&) = delete;
  NewTable& operator=(const NewTable&) = delete;
  ~NewTable();

  TableId id() const { return id_; }

  absl::StatusOr<std::unique_ptr<WritableFile>> Create();
  // In place of `Create`: a second name for a finished table with that id. False if that cannot be.
  absl::StatusOr<bool> Link(Directory& source, const std::string& name, TableId id);

  // Reads it back like any other, so a table that cannot be opened is never listed.
  absl::StatusOr<TableRef> Open(uint64_t size_bytes);

 private:
  TableCache& cache_;
  const FileName name_;
  TableId id_;
  bool owns_file_ = false;
};

// Cuts a stream of keys into synced tables.
class NewRun {
 public:
  static constexpr uint64_t kAnySize = std::numeric_limits<uint64_t>::max();

  // A table ends once it has `table_bytes` or `table_keys`, and before each of the keys `cuts`,
  // which ascend.
  NewRun(TableCache& cache, const TableSettings& settings, uint64_t table_bytes,
         std::span<const std::string> cuts = {}, uint64_t table_keys = kAnySize)
      : cache_(cache),
        settings_(settings),
        table_bytes_(table_bytes),
        table_keys_(table_keys),
        cuts_(cuts) {}

  // Keys must rise. `entries` are newest first, and may be none.
  absl::Status Add(std::string_view key, std::span<const Entry> entries) {
    if (entries.empty()) return absl::OkStatus();
    if (builder_ == nullptr || IsFull() || IsPastCut(key)) [[unlikely]] {
      SIFTDB_RETURN_IF_ERROR(FinishTable());
      SIFTDB_RETURN_IF_ERROR(StartTable(key));
    }
    SIFTDB_RETURN_IF_ERROR(builder_->Add(key, entries.front()));
    for (const Entry& older : entries.subspan(1)) builder_->AddOlder(older);
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<TableRef>> Finish();

 private:
  bool IsFull() const {
    return builder_->size_bytes() >= table_bytes_ ||
           builder_->properties().key_count >= table_keys_;
  }
  bool IsPastCut(std::string_view key) const {
    return !cuts_.empty() && CompareKeys(key, cuts_.front()) >= 0;
  }
  absl::Status StartTable(std::string_view first_key);
  absl::Status FinishTable();

  TableCache& cache_;
  const TableSettings settings_;
  const uint64_t table_bytes_;
  const uint64_t table_keys_;
  std::span<const std::string> cuts_;
  std::vector<TableRef> finished_;
  std::unique_ptr<NewTable> file_;
  std::unique_ptr<TableBuilder> builder_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FILES_NEW_TABLES_H_
