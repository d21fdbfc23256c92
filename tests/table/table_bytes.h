// Tables and their blocks as strings, so that a test can change any byte and count every read.

#ifndef SIFTDB_TESTS_TABLE_TABLE_BYTES_H_
#define SIFTDB_TESTS_TABLE_TABLE_BYTES_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "table/build/table_builder.h"
#include "table/read/table.h"
#include "tests/memtable/entry_model.h"
#include "tests/support/simulated_file_system.h"

namespace siftdb::test {

inline constexpr internal::TableId kTestTableId{0x1122334455667788};
inline constexpr char kTestTablePath[] = "/tables/test.sst";

// These need at least one key, and the first no more than fit in a block.
std::string BuildDataBlock(const EntryModel& model);
std::string BuildTable(const EntryModel& model, const internal::TableSettings& settings = {});

// Stores `bytes` in `files` at `kTestTablePath`, and opens that.
absl::StatusOr<std::unique_ptr<internal::Table>> OpenTable(SimulatedFileSystem& files,
                                                           std::string bytes,
                                                           internal::BlockCache* cache = nullptr);

// The entries of `key` as a point read finds them, not asking the filter. None if it is absent.
absl::StatusOr<Entries> LookUp(const internal::Table& table, std::string_view key,
                               const internal::BlockAccess& access = {});

// These recompute checksums, so that a change gets past them and reaches the decoders. What is
// too broken to be found is left as it is.
void RepairEnvelope(std::string& sealed);
void RepairFrame(std::string& file, internal::BlockHandle handle, internal::TableId id);
void RepairTable(std::string& file);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_TABLE_TABLE_BYTES_H_
