// Makes changes to the families durable and then visible, one at a time, so that the manifest, the
// trees and the logs stay in step. Safe to share between threads.

#ifndef SIFTDB_DB_COMPACTION_INSTALLER_H_
#define SIFTDB_DB_COMPACTION_INSTALLER_H_

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "db/log/log_set.h"
#include "db/manifest/manifest.h"
#include "db/tree/forest.h"
#include "db/tree/new_tables.h"
#include "db/tree/timeline.h"
#include "db/write_gate.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

struct TreeEdit {
  Tree* tree;
  VersionEdit tables;
  // The oldest sealed memtables, which the added tables now hold.
  size_t flushed_memtables = 0;
  // Set for tables that no memtable or log ever held, which become visible with it.
  std::optional<Sequence> ingested_sequence = {};
};

// Every family at one moment.
struct FrozenForest {
  Moment moment;
  Trees trees;
  FamilyViews views;
};

class Installer {
 public:
  Installer(Forest& forest, Timeline& timeline, const TableSite& site, LogSet& logs,
            WriteGate& gate)
      : forest_(forest), timeline_(timeline), site_(site), logs_(logs), gate_(gate) {}

  // The logs still hold what a flush leaves of a batch in other families, so it syncs them first.
  // A flush of everything need not, and after a failure must not.
  enum class Logs { kSyncIfNeeded, kLeaveAlone };

  // All at once, and at most one for each tree. Those of closed trees are passed over.
  absl::Status Install(std::span<const TreeEdit> edits, Logs logs = Logs::kSyncIfNeeded);

  // An ingest is in the view a moment before it is visible, and these two never see that moment.
  std::shared_ptr<const View> SettledView(const Tree& tree) const;
  // Nothing if the database is closed.
  std::optional<FrozenForest> Freeze() const;

  absl::StatusOr<std::shared_ptr<Tree>> CreateFamily(std::string_view name,
                                                     const FamilyOptions& options);
  absl::Status ChangeSettings(
      Tree& tree, absl::FunctionRef<absl::StatusOr<FamilySettings>(const FamilySettings&)> change);
  // With no writer running.
  absl::Status DropFamily(Tree& tree);

  // Runs `work`, which changes trees but no file, between installs.
  void Amend(absl::FunctionRef<void()> work) noexcept;

 private:
  struct Outcome;

  absl::StatusOr<Outcome> Prepare(const TreeEdit& edit, const View& view) const;
  Sequence NeedlessThrough(std::span<const Outcome> outcomes, const Tree* dropped) const;
  absl::Status Store(Sequence needless_through, absl::FunctionRef<void(ManifestState&)> change)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Forest& forest_;
  Timeline& timeline_;
  const TableSite site_;
  LogSet& logs_;
  WriteGate& gate_;
  mutable Mutex mutex_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_INSTALLER_H_
