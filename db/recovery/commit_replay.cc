#include "db/recovery/commit_replay.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "db/files/value_file.h"
#include "db/format/batch_format.h"
#include "db/format/file_names.h"
#include "db/format/key_errors.h"
#include "table/read/block_access.h"
#include "util/base/coding.h"
#include "util/base/status.h"

namespace siftdb::internal {

FamilyContents* CommitReplay::Unflushed(FamilyId id, Sequence sequence) const {
  FamilyContents* const family = find_(id);
  return family != nullptr && sequence > family->flushed_sequence ? family : nullptr;
}

absl::Status CommitReplay::OpenValues(const WalRecord& record, const WalMetadata& wal) {
  absl::Status outcome;
  if (record.type != WalRecordType::kBatch) return outcome;
  const bool is_sealed = wal.final_size_bytes.has_value();
  const Sequence first{record.number};
  ForEachLoggedChange(record.body, first, [&](const Change& change, const Entry& entry) {
    FamilyContents* const family =
        entry.is_ref() ? Unflushed(change.family, entry.sequence) : nullptr;
    if (family != nullptr && outcome.ok())
      outcome = AboutKey(OpenValue(*family, change.key, entry.ref(), is_sealed), change.key,
                         family->name);
  });
  return outcome;
}

// A sealed log's value files were finished before it. Any other may have holes, so each value is
// read.
absl::Status CommitReplay::OpenValue(FamilyContents& family, std::string_view key,
                                     const ValueRef& ref, bool is_sealed) {
  const FileNumber number{Raw(ref.address.origin)};
  const auto known = std::ranges::find(family.value_files, number, &ValueFile::number);
  const bool is_new = known == family.value_files.end();
  std::shared_ptr<ValueFile> file = is_new ? nullptr : *known;
  absl::Status read;
  if (is_new) {
    tables_.file_numbers().SkipTo(FileNumber{Raw(number) + 1});  // also if a power loss took it
    const auto opened = is_sealed ? ValueFile::Open(tables_, number, nullptr)
                                  : ValueFile::Unfinished(tables_, number);
    read = opened.status();
    file = opened.value_or(nullptr);
  }
  if (read.ok() && !is_sealed) read = file->Read(key, ref, {}, BlockAccess(), value_);
  // No manifest lists it before its flush, so that is no sign that a writer has removed it.
  if (absl::IsAborted(read)) {
    const FileName name{FileKind::kValues, number, tables_.database()};
    return absl::DataLossError((tables_.directory().path() / name.ToString()).native() +
                               " is missing");
  }
  SIFTDB_RETURN_IF_ERROR(read);
  if (is_new) family.value_files.push_back(std::move(file));
  return absl::OkStatus();
}

absl::Status CommitReplay::Take(const WalRecord& record) {
  const Sequence first{record.number};
  if (first <= last_sequence_ || first > kMaxSequence) return MalformedRecord();
  if (first > last_sequence_ + 1) last_skipped_ = Sequence{Raw(first) - 1};
  if (record.type == WalRecordType::kBatch)
    return AddChanges(first, record.body) ? absl::OkStatus() : MalformedRecord();
  SIFTDB_ASSIGN_OR_RETURN(const WalEvent event, WalEvent::Decode(record.body));
  last_sequence_ = first + (event.sequence_count - 1);
  return last_sequence_ <= kMaxSequence ? absl::OkStatus() : MalformedRecord();
}

bool CommitReplay::AddChanges(Sequence first, std::string_view changes) {
  bool sound = true;
  const auto add = [&](const Change& change, const Entry& entry) {
    sound = sound && change.family < manifest_.next_family_id && entry.sequence <= kMaxSequence;
    if (!sound) return;
    if (const FamilyContents* const family = Unflushed(change.family, entry.sequence)) {
      family->memtable->Add(change.key, entry);
      has_deadlines_ |= entry.expires();
    }
    last_sequence_ = entry.sequence;
  };
  return ForEachLoggedChange(changes, first, add) && sound;
}

}  // namespace siftdb::internal
