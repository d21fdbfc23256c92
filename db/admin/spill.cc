#include "db/admin/spill.h"

#include <utility>

#include "util/base/status.h"
#include "util/fs/posix/files.h"

namespace siftdb::internal {
namespace {

constexpr TableId kSpillId{};

}  // namespace

absl::StatusOr<std::unique_ptr<Spill>> Spill::Create(const std::filesystem::path& directory) {
  SIFTDB_ASSIGN_OR_RETURN(Descriptor writing, Descriptor::CreateUnnamed(directory));
  SIFTDB_ASSIGN_OR_RETURN(Descriptor reading, writing.Duplicate());
  auto spill = std::make_unique<Spill>();
  spill->path_ = writing.path();
  spill->writer_ = NewPosixWritableFile(std::move(writing), WriteMode::kPlain);
  spill->reader_ = NewPosixReadableFile(std::move(reading), ReadMode::kCached);
  return spill;
}

absl::Status Spill::Add(std::string_view key, std::string_view value) {
  AppendString(bytes_, key);
  AppendString(bytes_, value);
  return bytes_.size() < kBlockBytes ? absl::OkStatus() : WriteBlock();
}

absl::Status Spill::Rewind() {
  if (!bytes_.empty()) SIFTDB_RETURN_IF_ERROR(WriteBlock());
  writer_.reset();
  bytes_.shrink_to_fit();
  return absl::OkStatus();
}

absl::Status Spill::WriteBlock() {
  const uint64_t offset = blocks_.empty() ? 0 : blocks_.back().end();
  std::string frame;
  AppendFrame(bytes_, Codec::kNone, kSpillId, offset, frame);
  blocks_.push_back({offset, frame.size()});
  bytes_.clear();
  return writer_->Append(frame, {});
}

absl::StatusOr<bool> Spill::Next() {
  if (records_.empty()) {
    if (next_block_ == blocks_.size()) return false;
    SIFTDB_RETURN_IF_ERROR(ReadBlock());
  }
  key_ = records_.String();
  value_ = records_.String();
  return true;
}

absl::Status Spill::ReadBlock() {
  const BlockHandle block = blocks_[next_block_++];
  // One huge value must not keep its memory for the rest of the merge.
  if (bytes_.capacity() > 4 * block.size) std::string().swap(bytes_);
  bytes_.resize(block.size);
  SIFTDB_ASSIGN_OR_RETURN(const size_t count, reader_->ReadAt(block.offset, bytes_));
  const std::string_view frame(bytes_.data(), count);
  SIFTDB_RETURN_IF_ERROR(InFile(CheckFrame(frame, kSpillId, block.offset), path_, block.offset));
  records_ = ByteReader(frame.substr(0, count - kBlockTrailerBytes));
  return absl::OkStatus();
}

}  // namespace siftdb::internal
