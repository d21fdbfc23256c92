#include "db/write/value_separator.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "db/compaction/value_picker.h"
#include "db/files/disk_reserve.h"
#include "db/files/value_file.h"
#include "db/format/settings.h"
#include "db/wal/value_log.h"
#include "siftdb/options.h"
#include "table/blob/value_file_builder.h"
#include "table/blob/value_record.h"
#include "util/base/status.h"
#include "util/kv/entry.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {
namespace {

// So is one that fills the write buffer by itself.
constexpr size_t kHugeValueBytes = size_t{16} << 20;

}  // namespace

// Whether the value goes to the memtable like any other, and the flush moves it.
bool ValueSeparator::LeavesToFlush(const ColumnFamily& family, size_t value_bytes,
                                   const SeparatedChanges& commit) const {
  // Without the log it is still written only once, and not at all if it is replaced. With it, a
  // sync takes one more for each family's value file, which costs more than writing a few values
  // twice.
  constexpr uint64_t kLikelyFamilies = 4;
  const bool saves_work =
      commit.wal_use == WalUse::kSkip ||
      wals_.IsOneOfFewPerSync(value_bytes, kLikelyFamilies * bytes_per_sync_) ||
      (commit.wal_use == WalUse::kSync && commit.bytes_per_family < bytes_per_sync_);
  return saves_work && commit.bytes_per_family < family.write_buffer_bytes() / 4 &&
         tables_.directory().FreeBytes() >= kNearlyFullDiskBytes;
}

absl::Status ValueSeparator::AddLarge(ColumnFamily& family, Change change,
                                      SeparatedChanges& out) const {
  const bool is_huge =
      change.value.size() >= std::min<uint64_t>(kHugeValueBytes, family.value_buffer_bytes());
  // The change feed needs a value for longer than a value file may last.
  if (wals_.keeps_history() || (!is_huge && LeavesToFlush(family, change.value.size(), out))) {
    change.AppendTo(out.changes);
    return absl::OkStatus();
  }
  const auto codec = [&] {
    const ReadStateGuard guard(family);
    return guard.get() != nullptr ? std::optional(CodecFor(guard.get()->options(), kLastLevel))
                                  : std::nullopt;
  }();
  if (!codec.has_value()) return family.ClosedStatus();

  SeparatedChanges::Pending value{&family, change.key, 0};
  ValueRef ref;
  if (is_huge) {
    SIFTDB_RETURN_IF_ERROR(scheduler_.RunForegroundJob([&] {
      NewValueFiles own(tables_, *codec, kMaxValueFileBytes);
      SIFTDB_ASSIGN_OR_RETURN(ref, own.Add(change.key, change.value));
      SIFTDB_ASSIGN_OR_RETURN(const ValueFiles finished, own.Finish());
      value.own_file = finished.front();
      return CheckRoom(family);
    }));
  } else if (ClaimWriter(family.id(), out)) {
    if (out.records.empty()) out.records.reserve(change.value.size() + kValueChunkBytes / 2);
    SIFTDB_ASSIGN_OR_RETURN(ref, AppendValueRecord(change.key, change.value, *codec, out.records,
                                                   [] { return absl::OkStatus(); }));
  } else {
    // With more families than descriptors, the value goes through the log, and the flush moves it.
    change.AppendTo(out.changes);
    return absl::OkStatus();
  }

  std::array<char, ValueRef::kBytes> encoded;
  ref.EncodeTo(encoded.data());
  change.kind = EntryKind::kValueRef;
  change.value = {encoded.data(), encoded.size()};
  change.AppendTo(out.changes);
  value.ref_at = out.changes.size() - ValueRef::kBytes;
  out.values.push_back(std::move(value));
  return absl::OkStatus();
}

absl::Status ValueSeparator::CheckRoom(const ColumnFamily& family) const {
  const std::shared_ptr<const ReadState> state = family.state();
  if (state == nullptr || tables_.directory().FreeBytes() >= RoomToFindDeadValues(*state))
    return absl::OkStatus();
  return SystemError(ENOSPC, "add a value file to", tables_.directory().path());
}

bool ValueSeparator::ClaimWriter(FamilyId family, SeparatedChanges& commit) const {
  if (commit.promised_writers.contains(family) || wals_.live_values()->WriterOf(family))
    return true;
  if (!tables_.MayOpenValueWriter()) return false;
  commit.promised_writers[family] = tables_.CountValueWriter();
  return true;
}

absl::Status ValueSeparator::Store(SeparatedChanges& commit) const noexcept {
  std::string_view records = commit.records;
  for (SeparatedChanges::Pending& value : commit.values) {
    char* const encoded = &commit.changes[value.ref_at];
    ValueRef ref = ValueRef::Decode({encoded, ValueRef::kBytes});
    if (value.own_file != nullptr) {
      value.family->AddValueFile(value.new_file = value.own_file, nullptr);
    } else {
      SIFTDB_ASSIGN_OR_RETURN(const auto writer, WriterFor(value));
      SIFTDB_ASSIGN_OR_RETURN(ref, writer->With([&](ValueFileBuilder& builder) {
        return builder.AddRecord(value.key, ref, records.substr(0, ref.stored_bytes));
      }));
      records.remove_prefix(ref.stored_bytes);
      ref.EncodeTo(encoded);
    }
    wals_.NoteValueBytes(ref.stored_bytes);
    value.family->work_counters().value_bytes += ref.stored_bytes;
  }
  // Both files may be mapped, and another process must not see the log's record first.
  std::atomic_thread_fence(std::memory_order_release);
  return absl::OkStatus();
}

// Once a log has failed, no record or manifest ever says that its end was synced. So if the record
// is there after all, recovery takes it for an unsynced one that lacks its values, and ends before
// it.
void ValueSeparator::Abandon(const SeparatedChanges& commit) noexcept {
  for (const SeparatedChanges::Pending& value : commit.values) {
    if (value.new_file != nullptr) value.family->RemoveValueFile(*value.new_file);
  }
}

absl::StatusOr<std::shared_ptr<ValueFileWriter>> ValueSeparator::WriterFor(
    SeparatedChanges::Pending& value) const {
  ColumnFamily& family = *value.family;
  const std::shared_ptr<ValueLog> log = wals_.live_values();
  std::shared_ptr<ValueFileWriter> writer = log->WriterOf(family.id());
  // The memtable is switched before the file is this large, unless one batch is.
  if (writer != nullptr && !writer->IsFull(2 * FamilyOptions().write_buffer_size.get()))
    return writer;
  // Now, while the disk still has room. A file without its end would have to be copied.
  if (writer != nullptr) SIFTDB_RETURN_IF_ERROR(writer->EndRecords());
  SIFTDB_RETURN_IF_ERROR(CheckRoom(family));
  SIFTDB_ASSIGN_OR_RETURN(writer, ValueFileWriter::Create(tables_, wals_.value_file_mode()));
  log->Add(family.id(), writer);
  family.AddValueFile(value.new_file = writer->file(), writer);
  return writer;
}

}  // namespace siftdb::internal
