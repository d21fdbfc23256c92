#include "table/build/table_output.h"

#include <algorithm>
#include <utility>

#include "util/base/status.h"
#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

namespace {

// Whole, aligned chunks let the kernel cache the file in large pieces, which it finds much faster.
constexpr size_t kChunkBytes = size_t{1} << 20;

}  // namespace

TableOutput::TableOutput(std::unique_ptr<WritableFile> file, TableId id) : file_(std::move(file)) {
  footer_.id = id;
  // Growing by doubling would take twice this, and leave as much again behind in the heap.
  unwritten_.reserve(kChunkBytes + kChunkBytes / 32);
}

BlockHandle TableOutput::AddBlock(std::string_view contents, Codec codec) {
  const uint64_t offset = size_bytes();
  AppendFrame(contents, codec, footer_.id, offset, unwritten_);
  return {offset, size_bytes() - offset};
}

BlockHandle TableOutput::AddDataBlock(std::string_view contents, Codec codec) {
  const uint64_t offset = size_bytes();
  AppendDataFrame(contents, codec, footer_.id, offset, unwritten_);
  return {offset, size_bytes() - offset};
}

BlockHandle TableOutput::AddFrameCopy(std::string_view frame) {
  const uint64_t offset = size_bytes();
  AppendFrameCopy(frame, footer_.id, offset, unwritten_);
  return {offset, frame.size()};
}

void TableOutput::AddFilters(const TableFilters& filters, const FilterSpec& spec,
                             TableProperties& properties) {
  properties.filter_design = filters.keys.has_value() ? filters.keys->design() : spec.design;
  properties.filter_bits_per_key = spec.bits_per_key;
  properties.filter_rate =
      filters.keys.has_value() ? std::clamp(filters.keys->ExpectedRate(), 0.0, 1.0) : 1;
  properties.prefix_filter.reset();
  if (filters.prefixes.has_value()) {
    properties.prefix_filter = AddBlock(filters.prefixes->Encode(), Codec::kNone);
  }
  footer_.filter = filters.keys.has_value() ? AddBlock(filters.keys->Encode(), Codec::kNone)
                                            : BlockHandle{size_bytes(), 0};
}

absl::Status TableOutput::WriteFullChunks() {
  if (unwritten_.size() < kChunkBytes) [[likely]]
    return absl::OkStatus();
  return WriteOut(unwritten_.size() - unwritten_.size() % kChunkBytes);
}

absl::Status TableOutput::Sync() {
  SIFTDB_RETURN_IF_ERROR(WriteOut(unwritten_.size()));
  DiscardPages({unwritten_.data(), unwritten_.capacity()});
  unwritten_.shrink_to_fit();
  return file_->Sync();
}

absl::Status TableOutput::Finish(const TableProperties& properties) {
  footer_.properties = AddBlock(properties.Encode(), Codec::kNone);
  unwritten_.append(footer_.Encode());
  return Sync();
}

absl::Status TableOutput::WriteOut(size_t size) {
  SIFTDB_RETURN_IF_ERROR(file_->Append({unwritten_.data(), size}, {}));
  written_bytes_ += size;
  unwritten_.erase(0, size);
  return absl::OkStatus();
}

}  // namespace siftdb::internal
