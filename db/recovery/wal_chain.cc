#include "db/recovery/wal_chain.h"

#include "util/base/coding.h"
#include "util/base/status.h"

namespace siftdb::internal {

absl::StatusOr<std::optional<WalRecord>> WalChain::Next() {
  for (;;) {
    auto record = NextIn(wal(), tail_);
    if (!record.ok() || record->has_value()) return record;
    const uint64_t final_bytes = wal().listed.final_size_bytes.value_or(0);
    if (wals_.size() == 1 || tail_.offset() < final_bytes) return EndIfNotBefore(final_bytes);

    const OpenWal& next = wals_[1];
    WalTail ahead(*next.file, next.listed.id, kWalHeaderBytes);
    SIFTDB_ASSIGN_OR_RETURN(const std::optional<WalRecord> link, NextIn(next, ahead));
    if (!link.has_value()) return std::nullopt;
    if (link->type == WalRecordType::kLink && link->number != tail_.offset()) {
      // The writer has added to this log since, unless a power loss has cut it short.
      record = NextIn(wal(), tail_);
      if (!record.ok() || record->has_value()) return record;
      return EndIfNotBefore(ByteReader(link->body).Varint());
    }
    wals_ = wals_.subspan(1);
    tail_ = WalTail(*next.file, next.listed.id, kWalHeaderBytes);
  }
}

absl::StatusOr<std::optional<WalRecord>> WalChain::NextIn(const OpenWal& wal, WalTail& tail) {
  absl::StatusOr<std::optional<WalRecord>> record = tail.Next();
  if (absl::IsDataLoss(record.status())) return InFile(record.status(), wal.path, tail.offset());
  return record;
}

absl::StatusOr<std::optional<WalRecord>> WalChain::EndIfNotBefore(uint64_t synced_bytes) const {
  if (tail_.offset() >= synced_bytes) return std::nullopt;
  return SyncedRecordsMissing(wal().path, tail_.offset());
}

}  // namespace siftdb::internal
