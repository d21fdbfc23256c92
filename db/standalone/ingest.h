// Adds tables made by `TableWriter` to a family.
//
// They are copied, not linked, as the caller may change or reuse its files. The copying holds up no
// writer. Only the last block of each, which gives its entries their sequence number, is written
// with the write pipeline stopped.

#ifndef SIFTDB_DB_STANDALONE_INGEST_H_
#define SIFTDB_DB_STANDALONE_INGEST_H_

#include <filesystem>
#include <span>

#include "absl/status/status.h"
#include "db/engine.h"

namespace siftdb::internal {

absl::Status Ingest(Engine& engine, Tree& tree, std::span<const std::filesystem::path> paths);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_STANDALONE_INGEST_H_
