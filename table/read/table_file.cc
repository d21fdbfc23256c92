#include "table/read/table_file.h"

#include <algorithm>
#include <array>

#include "util/base/status.h"

namespace siftdb::internal {

absl::StatusOr<TableFile> TableFile::Open(std::unique_ptr<ReadableFile> file,
                                          std::filesystem::path path) {
  SIFTDB_ASSIGN_OR_RETURN(const uint64_t size, file->Size());
  TableFile table(std::move(file), std::move(path));
  std::string bytes(std::min<uint64_t>(size, Footer::kBytes), '\0');
  const uint64_t offset = size - bytes.size();
  SIFTDB_RETURN_IF_ERROR(table.ReadStored(offset, bytes));
  const absl::StatusOr<Footer> footer = Footer::Decode(bytes, offset);
  SIFTDB_RETURN_IF_ERROR(InFile(footer.status(), table.path_, offset));
  table.footer_ = *footer;
  return table;
}

absl::StatusOr<BlockRef> TableFile::ReadBlock(const BlockHandle& handle) const {
  std::array<char, 8192> small;
  const auto large =
      handle.size > small.size() ? std::make_unique_for_overwrite<char[]>(handle.size) : nullptr;
  const std::span<char> frame(large != nullptr ? large.get() : small.data(), handle.size);
  SIFTDB_RETURN_IF_ERROR(ReadStored(handle.offset, frame));
  return DecodeBlock({frame.data(), frame.size()}, handle.offset);
}

absl::Status TableFile::ReadStored(uint64_t offset, std::span<char> buffer) const {
  SIFTDB_ASSIGN_OR_RETURN(const size_t count, file_->ReadAt(offset, buffer));
  if (count == buffer.size()) return absl::OkStatus();
  return InFile(absl::DataLossError("the table has been cut short"), path_, offset + count);
}

absl::StatusOr<BlockRef> TableFile::DecodeBlock(std::string_view frame, uint64_t offset) const {
  absl::StatusOr<BlockRef> block = DecodeFrame(frame, footer_.id, offset);
  if (!block.ok()) return InFile(block.status(), path_, offset);
  return block;
}

}  // namespace siftdb::internal
