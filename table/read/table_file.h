// The blocks of one table file, checked as they are read. Safe to share between threads.

#ifndef SIFTDB_TABLE_READ_TABLE_FILE_H_
#define SIFTDB_TABLE_READ_TABLE_FILE_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

#include "table/format/footer.h"
#include "util/base/status.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

class TableFile {
 public:
  // Reads the footer. `path` is only for messages.
  static absl::StatusOr<TableFile> Open(std::unique_ptr<ReadableFile> file,
                                        std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  const Footer& footer() const { return footer_; }
  uint64_t size_bytes() const { return footer_.properties.end() + Footer::kBytes; }
  bool is_read_ahead() const { return file_->is_read_ahead(); }

  absl::StatusOr<BlockRef> ReadBlock(const BlockHandle& handle) const;

  // The two halves of `ReadBlock`, for a reader that fetches many blocks at once.
  absl::Status ReadStored(uint64_t offset, std::span<char> buffer) const;
  absl::StatusOr<BlockRef> DecodeBlock(std::string_view frame, uint64_t offset) const;
  void StartReads(std::span<BatchedRead> reads, ReadQueue& queue) const {
    file_->StartReads(reads, queue);
  }
  // `DecodeBlock` without the decoding.
  absl::Status CheckBlock(std::string_view frame, uint64_t offset) const {
    return InFile(CheckFrame(frame, footer_.id, offset), path_, offset);
  }

 private:
  TableFile(std::unique_ptr<ReadableFile> file, std::filesystem::path path)
      : file_(std::move(file)), path_(std::move(path)) {}

  std::unique_ptr<ReadableFile> file_;
  std::filesystem::path path_;
  Footer footer_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_READ_TABLE_FILE_H_
