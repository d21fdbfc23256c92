// The one class that changes which families, tables and logs there are. It takes one edit at a
// time: checks it, makes it durable in the manifest, and only then lets readers see it. Safe to
// share between threads.
//
// An edit to a family that has been dropped meanwhile is passed over. Whoever applies an edit then
// calls `ColumnFamily::ReleaseOldStates` and `WalSet::RemoveRetired`, which remove the files.

#ifndef SIFTDB_DB_CATALOG_CATALOG_H_
#define SIFTDB_DB_CATALOG_CATALOG_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/catalog/edits.h"
#include "db/catalog/manifest.h"
#include "db/files/table_cache.h"
#include "db/format/manifest_edit.h"
#include "db/format/wal_format.h"
#include "db/state/background_error.h"
#include "db/state/expiry_clock.h"
#include "db/state/sequencer.h"
#include "db/version/column_family.h"
#include "db/version/column_family_set.h"
#include "db/version/read_state.h"
#include "db/version/version.h"
#include "db/wal/wal_set.h"
#include "util/kv/entry.h"
#include "util/kv/range_tombstones.h"
#include "util/sync/lock_order.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

// Every family at one read point.
struct CatalogSnapshot {
  ReadPoint point;
  ReadStates states;
  absl::Status damage = {};  // of a family that is left out for being unreadable
};

class Catalog {
 public:
  Catalog(ColumnFamilySet& families, Sequencer& sequencer, const ExpiryClock& expiry_clock,
          TableCache& tables, WalSet& wals, Manifest& manifest, BackgroundError& error)
      : families_(families),
        sequencer_(sequencer),
        expiry_clock_(expiry_clock),
        tables_(tables),
        wals_(wals),
        manifest_(manifest),
        error_(error) {}

  absl::Status Apply(const FlushEdit& edit);
  absl::Status Apply(const CompactionEdit& edit);
  absl::Status Apply(const SettingsEdit& edit);
  void Apply(const FilterEdit& edit);
  absl::Status Apply(SpareWalEdit edit);
  absl::Status Apply(SettleEdit edit);
  absl::Status Apply(const EarlyTombstonesEdit& edit);
  absl::Status Apply(ExpireHistoryEdit edit);
  void Apply(const FollowEdit& edit) noexcept;
  // These three need the writers and the jobs to have stopped.
  absl::Status Apply(RestartEdit edit);
  void Apply(const RecoveryEdit& edit) noexcept;
  absl::Status Apply(CloseEdit edit);

  // For the commit pipeline, which takes this lock ahead of its own, so that it never holds up
  // writers while it waits for a job's edit.
  Mutex& mutex() ABSL_LOCK_RETURNED(mutex_) { return mutex_; }
  // Checks the edit, and says how the log is to tell of it. Nothing if it is not to.
  absl::StatusOr<std::optional<WalEvent>> Prepare(const OrderedEdit& edit)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Apply(const OrderedEdit& edit, Sequence first, bool is_logged)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // Nothing if the database is closed.
  std::optional<CatalogSnapshot> Freeze() const;

 private:
  // What an edit does to the tables of one family.
  struct FamilyChange {
    ColumnFamily* family;
    std::shared_ptr<const ReadState> before;
    VersionEdit tables = {};
    Sequence flushed_sequence = before->flushed_sequence;
    size_t flushed_memtables = 0;
    std::vector<RangeTombstone> new_tombstones = {};
    std::span<const KeyRange> ingested = {};

    std::shared_ptr<const Version> after = nullptr;
  };

  static FamilyChange ChangeFor(const FlushEdit& edit, std::shared_ptr<const ReadState> before);
  absl::Status ApplyOrdered(const IngestEdit& edit, Sequence first, bool is_logged)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status ApplyOrdered(const CreateFamilyEdit& edit, Sequence first, bool is_logged)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status ApplyOrdered(const DropFamilyEdit& edit, Sequence first, bool is_logged)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status ApplyOrdered(const RangeTombstoneEdit& edit, Sequence first, bool is_logged)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  void Adopt(std::span<const FamilyContents> changed, const ColumnFamilies& dropped, Sequence last)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Retirement RetirementFor(ManifestEdit& edit, Memtables leaving) const;

  absl::Status Install(std::span<FamilyChange> changes, ManifestEdit edit)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status BuildVersion(FamilyChange& change) const;
  absl::StatusOr<RangeTombstoneTables> TombstonesAfter(const FamilyChange& change,
                                                       const SortedRuns& runs) const;
  void DropRetired(std::vector<WalMetadata>& finished) const;
  Sequence FlushedThrough(Memtables leaving) const;
  absl::Status Store(ManifestEdit edit, Memtables leaving = {},
                     Manifest::Turn turn = Manifest::Turn::kOneOfMany)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  ColumnFamilySet& families_;
  Sequencer& sequencer_;
  const ExpiryClock& expiry_clock_;
  TableCache& tables_;
  WalSet& wals_;
  Manifest& manifest_;
  BackgroundError& error_;
  mutable Mutex mutex_{LockRank::kCatalog};
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_CATALOG_CATALOG_H_
