// Fetches data blocks of any tables together, so that the device has all of their reads at once.
// For one thread.

#ifndef SIFTDB_TABLE_READ_BLOCK_BATCH_H_
#define SIFTDB_TABLE_READ_BLOCK_BATCH_H_

#include <cstddef>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "table/read/block_access.h"
#include "table/read/table.h"
#include "util/cache/block.h"
#include "util/fs/file_system.h"
#include "util/fs/read_queue.h"

namespace siftdb::internal {

class BlockBatch {
 public:
  BlockBatch(const BlockAccess& access, ReadRings& rings) : access_(access), rings_(rings) {}

  // A batch is bounded in blocks and in bytes.
  bool is_full() const {
    return blocks_.size() == ReadQueue::kMaxReads || stored_bytes_ >= kMaxStoredBytes;
  }

  // Returns the block if it is cached. A table's blocks should be added one after another.
  const Block* Add(const Table& table, size_t block);

  // Starts the reads, and waits for those that go straight into the batch's memory.
  void Read();

  // Leaves the block that was added as that number, from 0, in `lease`. Once for each.
  absl::Status Take(size_t number, BlockLease& lease);

  void Clear();

 private:
  static constexpr size_t kMaxStoredBytes = size_t{1} << 20;

  struct Wanted {
    const Table* table;
    size_t block;
    BlockRef cached;
    const BatchedRead* read = nullptr;
  };

  const BlockAccess access_;
  ReadRings& rings_;
  std::vector<Wanted> blocks_;
  size_t uncached_count_ = 0;
  size_t stored_bytes_ = 0;  // of those that are not cached
  std::vector<BatchedRead> reads_;
  std::unique_ptr<char[]> stored_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_READ_BLOCK_BATCH_H_
