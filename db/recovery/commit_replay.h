// Puts the commits of a log into their families' memtables, one record at a time. Recovery and
// followers both use it.

#ifndef SIFTDB_DB_RECOVERY_COMMIT_REPLAY_H_
#define SIFTDB_DB_RECOVERY_COMMIT_REPLAY_H_

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "db/files/table_cache.h"
#include "db/format/manifest_edit.h"
#include "db/format/wal_format.h"
#include "db/version/column_family.h"
#include "util/kv/entry.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

class CommitReplay {
 public:
  // Null for a family that has been dropped.
  using FamilyFinder = absl::FunctionRef<FamilyContents*(FamilyId)>;

  // The records come after the sequence number `after`. `find` must outlive it.
  CommitReplay(FamilyFinder find, TableCache& tables, const ManifestCounters& manifest,
               Sequence after)
      : find_(find), tables_(tables), manifest_(manifest), last_sequence_(after) {}

  // Call before taking a record. `DataLoss` if one of its large values is missing.
  absl::Status OpenValues(const WalRecord& record, const WalMetadata& wal);

  // Of a batch or an event.
  absl::Status Take(const WalRecord& record);

  // Whether the record is an event that the manifest lacks: it is under way, or was cut short.
  bool IsVoid(const WalRecord& record) const {
    return record.type == WalRecordType::kEvent &&
           Sequence{record.number} > manifest_.last_logged_event;
  }

  Sequence last_sequence() const { return last_sequence_; }
  // The last number that the records have passed over, or 0.
  Sequence last_skipped() const { return last_skipped_; }
  bool has_deadlines() const { return has_deadlines_; }

 private:
  // Null if the write is in a table already, or its family has been dropped.
  FamilyContents* Unflushed(FamilyId id, Sequence sequence) const;
  absl::Status OpenValue(FamilyContents& family, std::string_view key, const ValueRef& ref,
                         bool is_sealed);
  bool AddChanges(Sequence first, std::string_view changes);

  const FamilyFinder find_;
  TableCache& tables_;
  const ManifestCounters manifest_;
  Sequence last_sequence_;
  Sequence last_skipped_{};
  bool has_deadlines_ = false;
  std::string value_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_COMMIT_REPLAY_H_
