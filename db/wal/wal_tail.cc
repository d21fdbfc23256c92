#include "db/wal/wal_tail.h"

#include <algorithm>
#include <string_view>

#include "db/wal/wal_scanner.h"
#include "util/base/status.h"

namespace siftdb::internal {

absl::StatusOr<std::optional<WalRecord>> WalTail::Next() {
  if (const std::optional<WalRecord> record = TakeBuffered()) return record;
  SIFTDB_RETURN_IF_ERROR(Refill());
  if (const std::optional<WalRecord> record = TakeBuffered()) return record;
  if (buffer_.find_first_not_of('\0') == std::string::npos) return std::nullopt;

  // The record is being written, or was torn by a crash, or is damaged.
  SIFTDB_ASSIGN_OR_RETURN(const bool goes_on, IsClaimedToGoOn());
  SIFTDB_RETURN_IF_ERROR(Refill());
  const std::optional<WalRecord> record = TakeBuffered();
  if (goes_on && !record.has_value()) return absl::DataLossError("synced log records are damaged");
  return record;
}

std::optional<WalRecord> WalTail::TakeBuffered() {
  const std::string_view rest = std::string_view(buffer_).substr(taken_bytes_);
  const std::optional<WalRecord> record = DecodeWalRecord(rest, IdFrom(offset_), 0);
  const size_t size_bytes = record.has_value() ? record->body.end() - rest.begin() : 0;
  taken_bytes_ += size_bytes;
  offset_ += size_bytes;
  return record;
}

absl::Status WalTail::Refill() {
  constexpr size_t kMaxReadAheadBytes = size_t{1} << 20;
  read_ahead_bytes_ = std::min(2 * read_ahead_bytes_, kMaxReadAheadBytes);
  taken_bytes_ = 0;
  SIFTDB_RETURN_IF_ERROR(Read(offset_, read_ahead_bytes_, buffer_));
  const uint64_t record_bytes = WalRecordBytes(buffer_, IdFrom(offset_)).value_or(0);
  if (record_bytes <= buffer_.size()) return absl::OkStatus();
  SIFTDB_ASSIGN_OR_RETURN(const uint64_t file_bytes, file_->Size());
  return offset_ + record_bytes <= file_bytes ? Read(offset_, record_bytes, buffer_)
                                              : absl::OkStatus();
}

absl::Status WalTail::Read(uint64_t offset, uint64_t size_bytes, std::string& bytes) const {
  bytes.resize(size_bytes);
  const absl::StatusOr<size_t> count = file_->ReadAt(offset, bytes);
  bytes.resize(count.value_or(0));
  return count.status();
}

absl::Status WalTail::CheckHeader() const {
  std::string header;
  SIFTDB_RETURN_IF_ERROR(Read(0, kWalHeaderBytes, header));
  return WalScanner::Open(header, id_).status();
}

absl::StatusOr<bool> WalTail::IsClaimedToGoOn() const {
  SIFTDB_ASSIGN_OR_RETURN(const uint64_t file_bytes, file_->Size());
  const uint64_t start = offset_ - kWalHeaderBytes;  // where a scanner expects a header
  std::string rest;
  SIFTDB_RETURN_IF_ERROR(Read(start, std::max(file_bytes, offset_) - start, rest));
  return WalScanner(rest, IdFrom(start)).SyncedBytesClaimedAhead() > offset_;
}

}  // namespace siftdb::internal
