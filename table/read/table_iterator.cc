#include "table/read/table_iterator.h"

#include <algorithm>

#include "util/base/status.h"

namespace siftdb::internal {
namespace {

constexpr size_t kBlocksBeforeReadAhead = 3;
constexpr uint64_t kMaxReadAheadBytes = uint64_t{256} << 10;
// Enough to spare system calls, where the kernel keeps the device busy. A program may hold
// thousands of iterators.
constexpr uint64_t kMaxCopiedAheadBytes = uint64_t{16} << 10;
// Of the next cached block. The processor finds the rest by itself.
constexpr size_t kPrefetchedBytes = 1024;

}  // namespace

[[gnu::flatten]] void TableIterator::Aim(const Table& table, std::string_view key) {
  Enter(table);
  search_ = table.index().Approach(key);
}

void TableIterator::FindBlock() {
  sought_block_ = search_.LowerBound();
  BlockCache::Prefetch(table_->index().cache_slot(sought_block_));
}

void TableIterator::OpenBlock() {
  if (sought_block_ < table_->index().block_count()) Open(sought_block_);
}

void TableIterator::FindRow(std::string_view key) {
  if (sought_block_ == table_->index().block_count() || !status_.ok()) return;
  if (!rows_.LowerBound(key, position_)) return FailMalformed();
  position_ < rows_.row_count() ? ReadRow() : EnterNeighbour(Direction::kForward);
}

void TableIterator::SeekBefore(const Table& table, std::optional<std::string_view> key) {
  const size_t last = table.index().block_count() - 1;
  if (Land(table, key.has_value() ? std::min(table.index().Find(*key), last) : last, key)) Prev();
}

void TableIterator::SeekAtOrBefore(const Table& table, std::string_view separator) {
  if (Land(table, table.index().Find(separator), std::nullopt)) Prev();
}

void TableIterator::Enter(const Table& table) {
  valid_ = false;
  blocks_walked_ = 0;
  if (table_ == &table) return;
  table_ = &table;
  block_.reset();
  ahead_span_ = {};
}

bool TableIterator::Open(size_t block) {
  if (!status_.ok()) return false;
  if (block_ != nullptr && block == block_number_) return true;
  if (!Load(block, Direction::kForward)) return false;
  rows_.PrefetchPivots();
  return true;
}

// Loads `block` and goes to where `key` would be in it, or past its end.
bool TableIterator::Land(const Table& table, size_t block, std::optional<std::string_view> key) {
  Enter(table);
  if (!Open(block)) return false;
  position_ = rows_.row_count();
  if (key.has_value() && !rows_.LowerBound(*key, position_)) FailMalformed();
  return status_.ok();
}

void TableIterator::EnterNeighbour(Direction direction) {
  const bool forward = direction == Direction::kForward;
  valid_ = false;
  ++blocks_scanned_;
  if (block_number_ == (forward ? table_->index().block_count() - 1 : 0)) return;
  ++blocks_walked_;
  if (!Load(forward ? block_number_ + 1 : block_number_ - 1, direction)) return;
  position_ = forward ? 0 : rows_.row_count() - 1;
  ReadRow();
}

bool TableIterator::Load(size_t block, Direction direction) {
  block_.reset();  // first, so that the next block can have its memory while that is still hot
  block_number_ = block;
  absl::StatusOr<BlockRef> fetched = Fetch(block, direction);
  if (!fetched.ok()) {
    status_ = fetched.status();
    return false;
  }
  block_ = *std::move(fetched);
  if (!rows_.Parse(block_->bytes())) {
    FailMalformed();
    return false;
  }
  if (key_.size() < rows_.prefix().size()) key_.resize(rows_.prefix().size());
  StoreBytes(key_.data(), rows_.prefix());
  return true;
}

absl::StatusOr<BlockRef> TableIterator::Fetch(size_t block, Direction direction) {
  BlockLease lease;
  if (table_->FindCached(block, access_, lease)) {
    const size_t next = direction == Direction::kForward ? block + 1 : block - 1;
    if (blocks_walked_ >= kBlocksBeforeReadAhead && next < table_->index().block_count())
      BlockCache::Prefetch(table_->index().cache_slot(next), kPrefetchedBytes);
    scan_.hit_bytes += lease.block()->bytes().size();
    return lease.Keep();
  }
  const BlockHandle handle = table_->index().handle(block);
  SIFTDB_ASSIGN_OR_RETURN(BlockRef read, blocks_walked_ < kBlocksBeforeReadAhead
                                             ? table_->file().ReadBlock(handle)
                                             : ReadAhead(handle, direction));
  if (blocks_scanned_ < kBlocksBeforeReadAhead) {
    table_->Offer(block, access_, *read, Admission::kWhileThereIsRoom);
  } else {
    table_->Offer(block, access_, *read, scan_);
  }
  return read;
}

absl::StatusOr<BlockRef> TableIterator::ReadAhead(const BlockHandle& handle, Direction direction) {
  const TableFile& file = table_->file();
  const bool forward = direction == Direction::kForward;
  const bool is_bulk = access_.cache_use == CacheUse::kNone;
  const uint64_t most_bytes =
      forward && !is_bulk && file.is_read_ahead() ? kMaxCopiedAheadBytes : kMaxReadAheadBytes;
  if (handle.size > most_bytes) return file.ReadBlock(handle);
  if (handle.offset < ahead_span_.offset || handle.end() > ahead_span_.end()) {
    // As much again as has been walked, so that at most half of what is read goes unused.
    const uint64_t size =
        std::min({handle.size * blocks_walked_, most_bytes,
                  forward ? table_->index().data_bytes() - handle.offset : handle.end()});
    if (ahead_.size() < size) {
      // A compaction's buffers, one for each run, would stay in its thread's heap.
      ahead_ =
          is_bulk ? AlignedBuffer(kMaxReadAheadBytes) : AlignedBuffer::OnHeap(std::bit_ceil(size));
    }
    ahead_span_ = {forward ? handle.offset : handle.end() - size, size};
    SIFTDB_RETURN_IF_ERROR(file.ReadStored(ahead_span_.offset, {ahead_.data(), size}));
  }
  return file.DecodeBlock({ahead_.data() + (handle.offset - ahead_span_.offset), handle.size},
                          handle.offset);
}

void TableIterator::FailMalformed() { status_ = table_->MalformedBlock(block_number_); }

}  // namespace siftdb::internal
