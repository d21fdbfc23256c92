// Adds tables made by `TableWriter` to a family.
//
// Checking and copying them holds up no writer. Their sequence numbers are given with the write
// pipeline stopped: a copy has its own in its last block, and a linked table in the manifest.

#ifndef SIFTDB_DB_STANDALONE_INGEST_H_
#define SIFTDB_DB_STANDALONE_INGEST_H_

#include <filesystem>
#include <span>

#include "absl/status/status.h"
#include "db/engine.h"

namespace siftdb::internal {

absl::Status Ingest(Engine& engine, Tree& tree, std::span<const std::filesystem::path> paths,
                    const IngestOptions& options);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_STANDALONE_INGEST_H_
