#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bindings/c/callbacks.h"
#include "bindings/c/handles.h"

using siftdb::c::ClearResult;
using siftdb::c::DatabaseOf;
using siftdb::c::ErrorFor;
using siftdb::c::Guarded;
using siftdb::c::GuardedResult;
using siftdb::c::Listener;
using siftdb::c::OwnedError;
using siftdb::c::Required;
using siftdb::c::SharedBy;

struct siftdb_backups {
  siftdb::Backups value;
};

namespace {

siftdb_backup_info DescribeBackup(const siftdb::BackupInfo& backup) {
  return {.id = static_cast<uint64_t>(backup.id),
          .time_unix_ms = backup.time.time_since_epoch().count(),
          .sequence = static_cast<uint64_t>(backup.sequence),
          .files = backup.files,
          .size_bytes = backup.size_bytes,
          .copied_bytes = backup.copied_bytes};
}

template <typename Call>
siftdb_error* GuardedBackup(siftdb_backup_info* info, Call call) {
  ClearResult(info);
  return Guarded([&] {
    const absl::StatusOr<siftdb::BackupInfo> backup = call();
    if (backup.ok() && info != nullptr) *info = DescribeBackup(*backup);
    return backup.status();
  });
}

std::optional<siftdb::BackupId> ChosenBackup(uint64_t id) {
  return id != 0 ? std::optional(siftdb::BackupId{id}) : std::nullopt;
}

}  // namespace

siftdb_error* siftdb_backup(siftdb_db* db, const char* directory, siftdb_progress_listener listener,
                            void* context, siftdb_backup_info* info) {
  return GuardedBackup(info, [&] {
    return DatabaseOf(db).Backup(&Required(directory, "directory"), Listener(listener, context));
  });
}

siftdb_error* siftdb_backups_new(const char* directory, const siftdb_memory_file_system* files,
                                 siftdb_backups** backups) {
  return GuardedResult(backups, "backups", [&] {
    return new siftdb_backups{siftdb::Backups(&Required(directory, "directory"), SharedBy(files))};
  });
}

void siftdb_backups_free(siftdb_backups* backups) { delete backups; }

siftdb_error* siftdb_backups_list(const siftdb_backups* backups,
                                  void (*visit)(void* context, const siftdb_backup_info* info,
                                                const siftdb_error* damage),
                                  void* context) {
  return Guarded([&] {
    Required(visit, "visit");
    const auto all = Required(backups, "backups").value.List();
    if (!all.ok()) return all.status();
    for (const siftdb::BackupInfo& backup : *all) {
      const siftdb_backup_info info = DescribeBackup(backup);
      visit(context, &info, OwnedError(ErrorFor(backup.damage)).get());
    }
    return absl::OkStatus();
  });
}

siftdb_error* siftdb_backups_verify(const siftdb_backups* backups, uint64_t id,
                                    siftdb_progress_listener listener, void* context) {
  return Guarded([&] {
    return Required(backups, "backups").value.Verify(ChosenBackup(id), Listener(listener, context));
  });
}

siftdb_error* siftdb_backups_restore(const siftdb_backups* backups, const char* path, uint64_t id,
                                     siftdb_progress_listener listener, void* context,
                                     siftdb_backup_info* info) {
  return GuardedBackup(info, [&] {
    return Required(backups, "backups")
        .value.Restore(&Required(path, "path"), ChosenBackup(id), Listener(listener, context));
  });
}

siftdb_error* siftdb_backups_prune(const siftdb_backups* backups, size_t keep) {
  return Guarded([&] { return Required(backups, "backups").value.Prune(keep); });
}
