// One file on its way into a family by an ingest: linked, copied, or written anew if that is what
// it takes to move its large values to value files. For one thread at a time.

#ifndef SIFTDB_DB_ENGINE_ARRIVAL_H_
#define SIFTDB_DB_ENGINE_ARRIVAL_H_

#include <cstdint>
#include <filesystem>
#include <future>
#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/catalog/edits.h"
#include "db/engine/engine.h"
#include "db/files/new_tables.h"
#include "db/files/value_file.h"
#include "siftdb/options.h"
#include "table/build/table_builder.h"
#include "table/build/table_copier.h"
#include "table/read/table.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

class Arrival {
 public:
  explicit Arrival(Engine& engine) : engine_(engine), table_(engine.tables()) {}

  // Also starts a check of every key of the file at `path`, since right checksums do not show that
  // it is sorted. Whatever the outcome, `AwaitCheck` must follow.
  absl::Status BringIn(const std::filesystem::path& path, const FamilyOptions& family,
                       bool may_link);
  absl::Status AwaitCheck() { return check_.valid() ? check_.get() : absl::OkStatus(); }

  // Adds the table and its value files to `edit`. Unless it is linked, the table then says that it
  // comes at `sequence` among the family's writes, for a repair that has no manifest.
  absl::Status Finish(Sequence sequence, IngestEdit& edit);

 private:
  absl::StatusOr<bool> Link(const Table& source);
  absl::Status Copy(const Table& source);
  absl::Status Separate(const Table& source, const FamilyOptions& family);

  Engine& engine_;
  NewTable table_;
  std::future<absl::Status> check_;
  uint64_t linked_bytes_ = 0;
  std::unique_ptr<TableCopier> copier_;
  std::unique_ptr<TableBuilder> builder_;
  ValueFiles value_files_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ENGINE_ARRIVAL_H_
