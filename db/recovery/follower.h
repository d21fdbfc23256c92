// Brings a read-only database up to date at the cost of what is new. For one thread at a time.
//
// It reads the manifest's new edits first and the logs' new records second, so the logs are never
// behind the tables. Records go into the memtables that readers and snapshots already have, where
// they are invisible until the catalog publishes their numbers. A family that has been flushed gets
// a new memtable, with whatever the old one held beyond the flush.

#ifndef SIFTDB_DB_RECOVERY_FOLLOWER_H_
#define SIFTDB_DB_RECOVERY_FOLLOWER_H_

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/catalog/catalog.h"
#include "db/catalog/manifest_tail.h"
#include "db/files/table_cache.h"
#include "db/format/manifest_state.h"
#include "db/recovery/recovery.h"
#include "db/recovery/version_loader.h"
#include "db/recovery/wal_chain.h"
#include "db/state/sequencer.h"
#include "db/version/column_family.h"
#include "db/version/column_family_set.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

class Follower {
 public:
  // `recovered` is what the catalog has just been given.
  Follower(const Recovered& recovered, const ColumnFamilySet& families, Sequencer& sequencer,
           Catalog& catalog);

  // Whether any family has a new read state. After an error readers see no change, and the
  // follower is of no more use. For `DataLoss` and `Aborted`, a whole recovery will say whether
  // anything is really wrong.
  absl::StatusOr<bool> CatchUp(TableNotes& notes);

  // Whether it has gone past writes that skipped the log, and that may not be in tables yet.
  bool may_lack_writes() const {
    return last_unlogged_ > manifest_.state().history.live_after && !manifest_.state().IsClosed();
  }

 private:
  struct Draft {
    std::shared_ptr<ColumnFamily> family;  // null for a new one
    FamilyContents contents;
    bool needs_new_state = false;
    size_t known_value_files = 0;
  };

  bool RevivesAFamily(const ManifestChanges& changes, FamilyId first_new) const;
  // Opens all the files that are needed, which the writer may be about to remove.
  absl::StatusOr<std::vector<OpenWal>> Prepare(const ManifestChanges& changes, TableNotes& notes);
  absl::Status LoadFamily(const FamilyState& stored, const TableChanges& changes,
                          TableNotes& notes);
  void DropWritesThrough(Sequence last, Draft& draft) const;
  // Null if there is no such family, or it is unreadable.
  Draft* DraftOf(FamilyId id);
  // Returns the last sequence number.
  absl::StatusOr<Sequence> Replay(std::span<const OpenWal> wals, TableNotes& notes);
  // Whether there were any.
  bool ShareNewValueFiles();
  bool Publish(const ManifestChanges& changes, Sequence last);

  TableCache& tables_;
  const ColumnFamilySet& families_;
  Sequencer& sequencer_;
  Catalog& catalog_;
  ManifestTail manifest_;
  WalPlace place_;
  Sequence last_unlogged_;
  std::map<FamilyId, Draft> drafts_;  // of the families that the present step has touched
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_FOLLOWER_H_
