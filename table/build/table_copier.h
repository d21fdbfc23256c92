// Copies a table under a new id, checking every block but compressing none. On the way it can be
// given other filters or other properties. For one thread at a time.

#ifndef SIFTDB_TABLE_BUILD_TABLE_COPIER_H_
#define SIFTDB_TABLE_BUILD_TABLE_COPIER_H_

#include <memory>

#include "absl/status/status.h"
#include "table/build/table_output.h"
#include "table/read/table.h"
#include "util/base/status.h"
#include "util/sync/executor.h"

namespace siftdb::internal {

class TableCopier {
 public:
  TableCopier(std::unique_ptr<WritableFile> file, TableId id) : output_(std::move(file), id) {}

  // One of these two copies all but the properties. The first also syncs, to make `Finish` quick.
  absl::Status Copy(const Table& source, Interruption interruption);
  // `executor` makes the filters meanwhile, and calls `interruption` too.
  absl::Status CopyWithNewFilters(const Table& source, const FilterSpec& spec, Executor& executor,
                                  Interruption interruption);

  // Those of the source, to be changed before `Finish`.
  TableProperties& properties() { return properties_; }

  // Syncs the file, though not its directory.
  absl::Status Finish() { return output_.Finish(properties_); }
  uint64_t size_bytes() const { return output_.size_bytes(); }

 private:
  absl::Status CopyDataBlocks(const Table& source, Interruption interruption);
  absl::StatusOr<BlockHandle> CopyBlock(const TableFile& source, const BlockHandle& handle);

  TableOutput output_;
  TableProperties properties_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_BUILD_TABLE_COPIER_H_
