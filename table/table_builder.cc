#include "table/table_builder.h"

#include <cassert>

#include "table/filter_block.h"
#include "util/status.h"

namespace siftdb::internal {
namespace {

// Whole, aligned chunks let the kernel cache the file in large pieces, which it finds much faster.
constexpr size_t kWriteChunkBytes = size_t{1} << 20;
constexpr size_t kHashesPerPiece = 4096;

}  // namespace

TableBuilder::TableBuilder(std::unique_ptr<WritableFile> file, TableId id,
                           const TableSettings& settings)
    : file_(std::move(file)), id_(id), settings_(settings), block_(settings.block_bytes) {
  properties_.family = settings.family;
}

absl::Status TableBuilder::Add(std::string_view key, const Entry& entry) {
  assert(properties_.key_count == 0 || properties_.largest_key < key);
  const KeyHash hash = HashKey(key);
  while (!block_.TryAdd(key, hash, entry)) {
    FinishDataBlock(key);
    if (unwritten_.size() < kWriteChunkBytes) continue;
    SIFTDB_RETURN_IF_ERROR(WriteOut(unwritten_.size() - unwritten_.size() % kWriteChunkBytes));
  }
  if (settings_.filter_bits_per_key > 0) {
    if (properties_.key_count % kHashesPerPiece == 0)
      hashes_.emplace_back().reserve(kHashesPerPiece);
    hashes_.back().push_back(hash);
  }
  properties_.CountKey(key);
  properties_.CountEntry(entry);
  return absl::OkStatus();
}

void TableBuilder::AddOlder(const Entry& entry) {
  block_.AddOlder(entry);
  properties_.CountEntry(entry);
}

absl::Status TableBuilder::Finish() {
  assert(!block_.empty());
  FinishDataBlock(properties_.largest_key);

  Footer footer;
  footer.id = id_;
  footer.filter = {size_bytes(), 0};
  if (!hashes_.empty()) {
    Bloom filter(BloomShape::For(properties_.key_count, settings_.filter_bits_per_key), Raw(id_));
    for (const std::vector<KeyHash>& piece : std::exchange(hashes_, {})) filter.Add(piece);
    footer.filter = AddBlock(EncodeFilterBlock(filter), Codec::kNone);
  }
  footer.index = AddBlock(index_.Encode(), settings_.codec);
  footer.properties = AddBlock(properties_.Encode(), Codec::kNone);
  unwritten_.append(footer.Encode());
  SIFTDB_RETURN_IF_ERROR(WriteOut(unwritten_.size()));
  return file_->Sync();
}

void TableBuilder::FinishDataBlock(std::string_view next_key) {
  const BlockHandle handle = AddBlock(block_.Finish(), settings_.codec);
  index_.AddBlock(handle.size, properties_.largest_key, next_key);
}

BlockHandle TableBuilder::AddBlock(std::string_view contents, Codec codec) {
  const uint64_t offset = size_bytes();
  AppendFrame(contents, codec, id_, offset, unwritten_);
  return {offset, size_bytes() - offset};
}

absl::Status TableBuilder::WriteOut(size_t size) {
  SIFTDB_RETURN_IF_ERROR(file_->Append({unwritten_.data(), size}, {}));
  written_bytes_ += size;
  unwritten_.erase(0, size);
  return absl::OkStatus();
}

}  // namespace siftdb::internal
