#include "db/recovery/wal_chain.h"

#include <string>
#include <utility>

#include "util/base/coding.h"
#include "util/base/process.h"
#include "util/base/status.h"
#include "util/fs/unheld_file.h"

namespace siftdb::internal {

absl::Status SyncedRecordsMissing(const std::filesystem::path& path, uint64_t offset) {
  return InFile(absl::DataLossError("synced log records are damaged or missing"), path, offset);
}

absl::StatusOr<OpenWal> OpenWal::Of(Directory& directory, DatabaseId database,
                                    const WalMetadata& listed, bool holds_descriptor) {
  const std::string name = FileName{FileKind::kWal, listed.number, database}.ToString();
  const auto open = [&directory, name] { return directory.Open(name, ReadMode::kCached); };
  if (!holds_descriptor)
    return OpenWal{listed, directory.path() / name, std::make_unique<UnheldFile>(open)};
  SIFTDB_ASSIGN_OR_RETURN(auto file, open());
  return OpenWal{listed, directory.path() / name, std::move(file)};
}

absl::StatusOr<std::vector<OpenWal>> OpenWals(Directory& directory, const ManifestState& state,
                                              FileNumber first) {
  const uint64_t most_held = DescriptorLimit() / 8;
  std::vector<OpenWal> wals;
  for (auto wal = state.wals.lower_bound(first); wal != state.wals.end(); ++wal) {
    const bool holds = wals.size() < most_held;
    SIFTDB_ASSIGN_OR_RETURN(wals.emplace_back(),
                            OpenWal::Of(directory, state.database, wal->second, holds));
  }
  return wals;
}

absl::StatusOr<std::optional<WalRecord>> WalChain::Next() {
  for (;;) {
    record_offset_ = tail_.offset();
    auto record = NextIn(wal(), tail_);
    if (!record.ok() || record->has_value()) return record;
    const uint64_t final_bytes = wal().listed.final_size_bytes.value_or(0);
    if (wals_.size() == 1 || tail_.offset() < final_bytes) return EndIfNotBefore(final_bytes);

    const OpenWal& next = wals_[1];
    WalTail ahead = next.From();
    SIFTDB_ASSIGN_OR_RETURN(const std::optional<WalRecord> link, NextIn(next, ahead));
    if (!link.has_value()) {
      if (next.listed.final_size_bytes.value_or(0) <= kWalHeaderBytes) return std::nullopt;
      return SyncedRecordsMissing(next.path, kWalHeaderBytes);
    }
    if (link->type == WalRecordType::kLink && link->number != tail_.offset()) {
      // The writer has added to this log since, unless a power loss has cut it short.
      record = NextIn(wal(), tail_);
      if (!record.ok() || record->has_value()) return record;
      return EndIfNotBefore(ByteReader(link->body).Varint());
    }
    wals_ = wals_.subspan(1);
    tail_ = next.From();
  }
}

absl::Status WalChain::CheckEnd() {
  SIFTDB_ASSIGN_OR_RETURN(const bool goes_on, IsSyncedPast(tail_.offset()));
  if (!goes_on) return absl::OkStatus();
  // A record now is the work of a writer, who came after the end was seen.
  SIFTDB_ASSIGN_OR_RETURN(const std::optional<WalRecord> record, Next());
  return record.has_value() ? absl::OkStatus() : SyncedRecordsMissing(wal().path, tail_.offset());
}

// A log is synced only after all of those before it, so a claim in a later one counts too.
absl::StatusOr<bool> WalChain::IsSyncedPast(uint64_t offset) const {
  for (const OpenWal& wal : wals_) {
    if (wal.listed.final_size_bytes.value_or(0) > offset) return true;
    absl::StatusOr<bool> goes_on = wal.From(offset).IsClaimedToGoOn();
    if (!goes_on.ok() || *goes_on) return goes_on;
    offset = kWalHeaderBytes;
  }
  return false;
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
