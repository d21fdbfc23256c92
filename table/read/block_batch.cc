#include "table/read/block_batch.h"

#include <span>
#include <utility>

#include "util/base/status.h"

namespace siftdb::internal {

const Block* BlockBatch::Add(const Table& table, size_t block) {
  blocks_.reserve(ReadQueue::kMaxReads);
  BlockLease lease;
  if (!table.FindCached(block, access_, lease)) {
    ++uncached_count_;
    stored_bytes_ += table.index().handle(block).size;
  }
  blocks_.push_back({&table, block, lease.Keep()});
  return blocks_.back().cached.get();
}

void BlockBatch::Read() {
  if (uncached_count_ < 2) return;
  stored_ = std::make_unique_for_overwrite<char[]>(stored_bytes_);
  reads_.reserve(uncached_count_);
  ReadQueue queue(rings_);
  char* next = stored_.get();
  for (auto wanted = blocks_.begin(); wanted != blocks_.end();) {
    const Table& table = *wanted->table;
    const size_t first = reads_.size();
    for (; wanted != blocks_.end() && wanted->table == &table; ++wanted) {
      if (wanted->cached != nullptr) continue;
      const BlockHandle handle = table.index().handle(wanted->block);
      reads_.push_back({handle.offset, {next, handle.size}});
      wanted->read = &reads_.back();
      next += handle.size;
    }
    if (reads_.size() > first) table.file().StartReads(std::span(reads_).subspan(first), queue);
  }
}

absl::Status BlockBatch::Take(size_t number, BlockLease& lease) {
  auto& [table, block, cached, read] = blocks_[number];
  lease.Own(std::move(cached));
  if (lease.block() != nullptr) return absl::OkStatus();
  if (read == nullptr) return table->ReadUncached(block, lease);
  if (!read->done) SIFTDB_RETURN_IF_ERROR(table->file().ReadStored(read->offset, read->buffer));
  SIFTDB_ASSIGN_OR_RETURN(
      BlockRef decoded,
      table->file().DecodeBlock({read->buffer.data(), read->buffer.size()}, read->offset));
  lease.Own(std::move(decoded));
  return absl::OkStatus();
}

void BlockBatch::Clear() {
  blocks_.clear();
  reads_.clear();
  stored_.reset();
  uncached_count_ = 0;
  stored_bytes_ = 0;
}

}  // namespace siftdb::internal
