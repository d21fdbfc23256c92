// Adds tables made by `TableWriter` to a family.
//
// Checking and copying them holds up no writer. Level 0 must stay in the order of its writes, so
// the family's own writers then pause while its memtables are flushed and the tables are committed.
// Afterwards each table moves to the lowest level where it fits.

#ifndef SIFTDB_DB_ENGINE_INGEST_H_
#define SIFTDB_DB_ENGINE_INGEST_H_

#include <filesystem>
#include <memory>
#include <span>

#include "absl/status/status.h"
#include "db/engine/engine.h"
#include "db/version/column_family.h"
#include "siftdb/key_space.h"

namespace siftdb::internal {

absl::Status IngestTables(Engine& engine, const std::shared_ptr<ColumnFamily>& family,
                          std::span<const std::filesystem::path> paths,
                          const IngestOptions& options);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ENGINE_INGEST_H_
