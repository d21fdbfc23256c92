// Every way in which the catalog can change.

#ifndef SIFTDB_DB_CATALOG_EDITS_H_
#define SIFTDB_DB_CATALOG_EDITS_H_

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "db/files/live_table.h"
#include "db/files/value_file.h"
#include "db/format/batch_format.h"
#include "db/format/settings.h"
#include "db/version/column_family.h"
#include "db/version/version.h"
#include "db/wal/wal_writer.h"
#include "siftdb/options.h"
#include "util/base/clock.h"
#include "util/kv/entry.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {

// The oldest immutable memtables of a family have become a run of level 0.
struct FlushEdit {
  ColumnFamily* family;
  size_t memtable_count;
  Sequence flushed_sequence;
  std::vector<TableRef> tables = {};
  // Those of the memtables that still hide something. They point into the memtables.
  std::vector<RangeTombstone> range_tombstones = {};
  // All that the tables may refer to. The memtables' other value files are given up.
  ValueFiles value_files = {};
};

struct CompactionEdit {
  ColumnFamily* family;
  VersionEdit tables;
};

// Replaces the settings that `wanted` gives.
struct SettingsEdit {
  ColumnFamily* family;
  FamilyOptions wanted;
  // The operator's, which the caller has asked for so that no user's code runs under a lock.
  std::string merge_operator_name;
  // A read-only database takes the operator alone.
  bool operator_only = false;
};

// Some tables' filters have been loaded or unloaded. Nothing is stored.
struct FilterEdit {
  ColumnFamily* family;
};

struct SpareWalEdit {
  std::unique_ptr<WalWriter> wal;
};

// All that was in memory is in tables, and two new logs take the place of all others.
struct RestartEdit {
  std::vector<FlushEdit> flushes;
  std::unique_ptr<WalWriter> live_wal;
  std::unique_ptr<WalWriter> spare_wal;
};

// What a recovery found, for an empty catalog or that of a read-only database. Families that it
// lacks are closed, and the rest keep their handles and their merge operators. Nothing is stored.
struct RecoveryEdit {
  std::span<const FamilyContents> families;
  Sequence last_sequence;
};

// The same for what a read-only database has found to be new.
struct FollowEdit {
  Sequence last_sequence;
  std::vector<FamilyContents> changed = {};  // or created
  ColumnFamilies dropped = {};
};

// For a full disk, where memtables cannot be flushed: stores their range tombstones alone, of which
// `newest` is the last. Writers must have stopped, and their logs be synced.
struct EarlyTombstonesEdit {
  ColumnFamily* family;
  Sequence newest;
};

// Lets go of the logs that have been kept for long enough.
struct ExpireHistoryEdit {};

// Ends the doubt about which manifest would survive a crash, and lets go of a long edit log and of
// history beyond its limits. Files that only another manifest may list can then be removed.
struct SettleEdit {};

// Syncs the logs, lists their final sizes and closes every family.
struct CloseEdit {};

// The rest have a place in the order of commits, so the commit pipeline applies them.

// Each table takes a sequence number, in this order. The family's memtables must be empty.
struct IngestEdit {
  ColumnFamily* family;
  std::vector<TableRef> tables;
  WallTime deadline;
  ValueFiles value_files = {};
  // They hold every key of the tables. Readers' hints of dead keys stay true between them.
  std::vector<KeyRange> ranges = {};
};

struct CreateFamilyEdit {
  std::string name;
  FamilySettings settings;
  std::shared_ptr<ColumnFamily>* created;
};

struct DropFamilyEdit {
  ColumnFamily* family;
};

// Does as `EarlyTombstonesEdit` for each family, and adds new range tombstones, each of which takes
// a sequence number.
struct RangeTombstoneEdit {
  std::span<ColumnFamily* const> families;  // by id
  std::vector<Change> range_deletions = {};
};

using OrderedEdit = std::variant<IngestEdit, CreateFamilyEdit, DropFamilyEdit, RangeTombstoneEdit>;

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_CATALOG_EDITS_H_
