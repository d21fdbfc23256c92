// Walks the keys of a table in either direction. For one thread at a time.
//
// One that keeps going reads ahead, further each time, and caches only what is asked for again.

#ifndef SIFTDB_TABLE_READ_TABLE_ITERATOR_H_
#define SIFTDB_TABLE_READ_TABLE_ITERATOR_H_

#include <optional>
#include <string>
#include <string_view>

#include "table/read/table.h"
#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

class TableIterator {
 public:
  explicit TableIterator(const BlockAccess& access) : access_(access) {}

  // `table` must outlive the iterator's stay in it.
  // To the first key at or after `key`.
  void Seek(const Table& table, std::string_view key) {
    Aim(table, key);
    FindBlock();
    OpenBlock();
    FindRow(key);
  }
  // The same in four steps. Each starts loading what the next reads, so iterators that take them
  // by turns wait for memory together. `key` must stay as it is until the last.
  void Aim(const Table& table, std::string_view key);
  void FindBlock();
  void OpenBlock();
  void FindRow(std::string_view key);

  // A scan may go through many tables, and the longer it is, the less of it is cached.
  void StartScan() {
    blocks_scanned_ = 0;
    scan_ = {};
  }

  // To the last key before `key`, or the last of all.
  void SeekBefore(const Table& table, std::optional<std::string_view> key);

  // To the last key of the block that `separator` ends.
  void SeekAtOrBefore(const Table& table, std::string_view separator);

  // False past either end and after an error, which stays until `ForgetError`.
  bool valid() const { return valid_; }
  const absl::Status& status() const { return status_; }

  // The block that an error is about.
  size_t block_number() const { return block_number_; }
  void ForgetError() {
    status_ = absl::OkStatus();
    block_.reset();
    ahead_span_ = {};
  }

  // The rest need a valid iterator. What they return is good until it moves.
  std::string_view key() const { return {key_.data(), key_size_}; }
  const Row& row() const { return row_; }

  void Next() {
    if (++position_ < rows_.row_count()) [[likely]]
      return ReadRow();
    EnterNeighbour(Direction::kForward);
  }
  void Prev() {
    if (position_-- > 0) [[likely]]
      return ReadRow();
    EnterNeighbour(Direction::kBackward);
  }

 private:
  void ReadRow() {
    valid_ = rows_.Read(position_, row_);
    if (!valid_) [[unlikely]]
      return FailMalformed();
    table_->ApplyGlobals(row_);
    key_size_ = rows_.prefix().size() + row_.suffix.size();
    if (key_size_ > key_.size()) [[unlikely]]
      key_.resize(key_size_);
    StoreBytes(key_.data() + rows_.prefix().size(), row_.suffix);
  }

  void Enter(const Table& table);
  bool Open(size_t block);
  bool Land(const Table& table, size_t block, std::optional<std::string_view> key);
  void EnterNeighbour(Direction direction);
  bool Load(size_t block, Direction direction);
  absl::StatusOr<BlockRef> Fetch(size_t block, Direction direction);
  absl::StatusOr<BlockRef> ReadAhead(const BlockHandle& handle, Direction direction);
  void FailMalformed();

  BlockAccess access_;
  const Table* table_ = nullptr;
  size_t block_number_ = 0;
  BlockRef block_;
  DataBlock rows_;
  size_t position_ = 0;
  Row row_;
  std::string key_;  // starts with the block's prefix, and may be longer than the key
  size_t key_size_ = 0;
  bool valid_ = false;
  absl::Status status_;

  KeyIndex::Search search_;  // between the steps of a seek
  size_t sought_block_ = 0;

  size_t blocks_scanned_ = 0;
  ScanHistory scan_;
  size_t blocks_walked_ = 0;  // since the last seek
  AlignedBuffer ahead_;
  BlockHandle ahead_span_;  // the part of the file that `ahead_` holds
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_READ_TABLE_ITERATOR_H_
