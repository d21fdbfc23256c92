#include "db/transaction/conflicts.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "db/files/live_table.h"
#include "db/format/key_errors.h"
#include "db/read/db_iterator.h"
#include "db/read/merging_iterator.h"
#include "db/read/visibility.h"
#include "db/version/read_state.h"
#include "db/version/run.h"
#include "db/version/version.h"
#include "table/read/block_access.h"
#include "util/base/hash.h"
#include "util/base/status.h"
#include "util/kv/key.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {
namespace {

class ConflictSearch {
 public:
  ConflictSearch(std::shared_ptr<const ReadState> state, Sequence since, DbIterator& as_read)
      : state_(std::move(state)),
        since_(since),
        tombstones_(state_->RangeTombstonesWith(state_->memtables)),
        as_read_(as_read) {
    for (const Run run : state_->version->TablesOfEachRun()) {
      std::ranges::copy_if(
          run, std::back_inserter(newer_tables_.emplace_back()),
          [&](const LiveTable* table) { return table->properties().largest_sequence > since; });
    }
    const std::vector<Run> runs(newer_tables_.begin(), newer_tables_.end());
    newer_.emplace(state_->memtables, runs,
                   BlockAccess{CacheUse::kLookOnly, &state_->counts->events},
                   DeletedRanges{&tombstones_, kMaxSequence});
  }

  absl::Status Check(std::string_view key) {
    const std::string end = KeyAfter(key);
    SIFTDB_RETURN_IF_ERROR(CheckDeletions({key, end}));
    const KeyHash hash = HashKey(key);
    bool may_be_written = std::ranges::any_of(
        state_->memtables, [&](const auto& memtable) { return memtable->MayContain(hash); });
    for (Candidates tables = state_->version->Locate(key); const Candidate* each = tables.Next();)
      may_be_written |=
          each->table->properties().largest_sequence > since_ && each->MayContain(hash);
    return may_be_written ? CheckEntries({key, end}) : absl::OkStatus();
  }

  absl::Status Check(const KeySpan& keys) {
    SIFTDB_RETURN_IF_ERROR(CheckDeletions(keys));
    return CheckEntries(keys);
  }

 private:
  absl::Status CheckEntries(const KeySpan& keys) {
    for (newer_->Seek(keys.begin); newer_->valid() && keys.Holds(newer_->key());
         newer_->Advance()) {
      Sequence newest{};
      newer_->ForEachEntry([&](const Entry& entry) {
        newest = entry.sequence;
        return false;
      });
      if (newest > since_ && newest > tombstones_.Newest(newer_->key(), kMaxSequence))
        return Conflict(newer_->key());
    }
    return newer_->status();
  }

  absl::Status CheckDeletions(KeySpan keys) {
    while (const std::optional<KeySpan> deleted = tombstones_.FirstDeletedAfter(since_, keys)) {
      as_read_.Seek(deleted->begin);
      if (!as_read_.valid()) break;
      if (deleted->Holds(as_read_.key())) return Conflict(as_read_.key());
      keys.begin = *deleted->end;
    }
    return as_read_.status();
  }

  absl::Status Conflict(std::string_view key) const {
    return AboutKey(absl::AbortedError("a key has changed since the transaction read it"), key,
                    *state_->family_name);
  }

  const std::shared_ptr<const ReadState> state_;
  const Sequence since_;
  const RangeTombstones tombstones_;
  DbIterator& as_read_;
  std::vector<std::vector<const LiveTable*>> newer_tables_;  // of each run
  std::optional<MergingIterator> newer_;
};

}  // namespace

absl::Status CheckUnchanged(const Reader& reader, const FamilyReads& reads,
                            const Snapshot& snapshot, Sequence since) {
  std::shared_ptr<const ReadState> state = reads.family->state();
  const auto as_read = reader.NewIterator(*reads.family, {.snapshot = &snapshot});
  if (!as_read.ok()) return absl::AbortedError(as_read.status().message());  // it has been dropped
  ConflictSearch search(std::move(state), since, **as_read);
  for (const std::string_view key : reads.keys) SIFTDB_RETURN_IF_ERROR(search.Check(key));
  for (const KeySpan& keys : reads.ranges) SIFTDB_RETURN_IF_ERROR(search.Check(keys));
  return absl::OkStatus();
}

}  // namespace siftdb::internal
