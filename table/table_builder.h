// Writes one table, front to back:
//
//   | data blocks | filter | index | properties | footer |
//
// For one thread at a time. After an error the file is to be thrown away.

#ifndef SIFTDB_TABLE_TABLE_BUILDER_H_
#define SIFTDB_TABLE_TABLE_BUILDER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "table/data_block_builder.h"
#include "table/footer.h"
#include "table/index_block.h"
#include "table/properties.h"
#include "util/file_system.h"

namespace siftdb::internal {

struct TableSettings {
  FamilyId family = FamilyId::kDefault;
  double filter_bits_per_key = 10;  // 0 for no filter
  Codec codec = Codec::kSnappy;
  size_t block_bytes = 4096;  // before compression
};

class TableBuilder {
 public:
  TableBuilder(std::unique_ptr<WritableFile> file, TableId id, const TableSettings& settings);

  // Adds a key with its newest entry. Keys must rise.
  absl::Status Add(std::string_view key, const Entry& entry);
  // Adds to the key just added. Sequence numbers must fall.
  void AddOlder(const Entry& entry);

  // Of the blocks finished so far; after `Finish`, of the file.
  uint64_t size_bytes() const { return written_bytes_ + unwritten_.size(); }

  // Needs at least one key. Syncs the file, though not its directory.
  absl::Status Finish();

 private:
  void FinishDataBlock(std::string_view next_key);
  BlockHandle AddBlock(std::string_view contents, Codec codec);
  absl::Status WriteOut(size_t size);

  const std::unique_ptr<WritableFile> file_;
  const TableId id_;
  const TableSettings settings_;

  DataBlockBuilder block_;
  IndexBuilder index_;
  TableProperties properties_;
  // The filter is sized at the end, from the real count. Pieces, because a list that grows by
  // doubling leaves megabytes behind in the thread's heap.
  std::vector<std::vector<KeyHash>> hashes_;
  std::string unwritten_;
  uint64_t written_bytes_ = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_TABLE_BUILDER_H_
