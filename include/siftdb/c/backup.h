// Part of <siftdb/c.h>: the directories of backups of <siftdb/backup.h>.

#ifndef SIFTDB_C_BACKUP_H_
#define SIFTDB_C_BACKUP_H_

#include "siftdb/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

typedef struct siftdb_backup_info {
  uint64_t id;  // from 1, in the order in which they were made
  int64_t time_unix_ms;
  uint64_t sequence;  // of the last commit in it
  uint64_t files;
  uint64_t size_bytes;    // as restored
  uint64_t copied_bytes;  // that it added to the directory
} siftdb_backup_info;

// Here and below, `info` may be NULL.
SIFTDB_EXPORT siftdb_error* siftdb_backup(siftdb_db* db, const char* directory,
                                          siftdb_progress_listener listener, void* context,
                                          siftdb_backup_info* info);

// Only names the directory, which is on disk if `files` is NULL.
SIFTDB_EXPORT siftdb_error* siftdb_backups_new(const char* directory,
                                               const siftdb_memory_file_system* files,
                                               siftdb_backups** backups);
SIFTDB_EXPORT void siftdb_backups_free(siftdb_backups* backups);

// The oldest first. `damage` is NULL, or says why only the `id` is known; it stays the library's.
SIFTDB_EXPORT siftdb_error* siftdb_backups_list(const siftdb_backups* backups,
                                                void (*visit)(void* context,
                                                              const siftdb_backup_info* info,
                                                              const siftdb_error* damage),
                                                void* context);
// An `id` of 0 is all of them.
SIFTDB_EXPORT siftdb_error* siftdb_backups_verify(const siftdb_backups* backups, uint64_t id,
                                                  siftdb_progress_listener listener, void* context);
// An `id` of 0 is the latest.
SIFTDB_EXPORT siftdb_error* siftdb_backups_restore(const siftdb_backups* backups, const char* path,
                                                   uint64_t id, siftdb_progress_listener listener,
                                                   void* context, siftdb_backup_info* info);
SIFTDB_EXPORT siftdb_error* siftdb_backups_prune(const siftdb_backups* backups, size_t keep);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // SIFTDB_C_BACKUP_H_
