// Part of <siftdb/c.h>: opening a database and its column families, and looking after them.
//
// A `siftdb_db` is an open database and one family in it: the default one from `siftdb_open`, or
// another from a `siftdb_family_` call. Reads and writes go to that family. The other calls are
// about the whole database, whichever handle they get, unless they say otherwise.

#ifndef SIFTDB_C_DB_H_
#define SIFTDB_C_DB_H_

#include "siftdb/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

SIFTDB_EXPORT siftdb_error* siftdb_open(const char* path, const siftdb_options* options,
                                        siftdb_db** db);
// Frees `db`, even if it fails. Only the handle from `siftdb_open` also closes the database, and
// reads and writes of its families are then `SIFTDB_FAILED_PRECONDITION`.
SIFTDB_EXPORT siftdb_error* siftdb_close(siftdb_db* db);
SIFTDB_EXPORT siftdb_error* siftdb_destroy(const char* path);
// For a database in the options' file system.
SIFTDB_EXPORT siftdb_error* siftdb_destroy_with_options(const char* path,
                                                        const siftdb_options* options);

// ---- Column families. Each `*family` is for `siftdb_close`.

SIFTDB_EXPORT siftdb_error* siftdb_family_create(siftdb_db* db, const char* name, size_t name_size,
                                                 const siftdb_options* options, siftdb_db** family);
SIFTDB_EXPORT siftdb_error* siftdb_family_open(siftdb_db* db, const char* name, size_t name_size,
                                               const siftdb_options* options, siftdb_db** family);
SIFTDB_EXPORT siftdb_error* siftdb_family_open_or_create(siftdb_db* db, const char* name,
                                                         size_t name_size,
                                                         const siftdb_options* options,
                                                         siftdb_db** family);
SIFTDB_EXPORT siftdb_error* siftdb_family_drop(siftdb_db* db, const char* name, size_t name_size);
// In the order of their creation. A NUL follows each name.
SIFTDB_EXPORT siftdb_error* siftdb_family_list(const siftdb_db* db,
                                               void (*visit)(void* context, const char* name,
                                                             size_t name_size),
                                               void* context);
// Good until the handle is closed, and followed by a NUL. `size` may be NULL.
SIFTDB_EXPORT const char* siftdb_family_name(const siftdb_db* db, size_t* size);

// ---- Upkeep. A bound that is NULL is unbounded.

// These two are for all families with the handle from `siftdb_open`, and otherwise for one.
SIFTDB_EXPORT siftdb_error* siftdb_flush(siftdb_db* db);
SIFTDB_EXPORT siftdb_error* siftdb_compact(siftdb_db* db);
SIFTDB_EXPORT siftdb_error* siftdb_compact_with_progress(siftdb_db* db,
                                                         siftdb_progress_listener listener,
                                                         void* context);

// These three are for the handle's family.
SIFTDB_EXPORT siftdb_error* siftdb_compact_range(siftdb_db* db, const char* lower_bound,
                                                 size_t lower_size, const char* upper_bound,
                                                 size_t upper_size,
                                                 siftdb_progress_listener listener, void* context);
SIFTDB_EXPORT siftdb_error* siftdb_approximate_size(const siftdb_db* db, const char* lower_bound,
                                                    size_t lower_size, const char* upper_bound,
                                                    size_t upper_size, uint64_t* bytes,
                                                    uint64_t* keys);
SIFTDB_EXPORT siftdb_error* siftdb_rebuild_filters(siftdb_db* db, const siftdb_options* options);

SIFTDB_EXPORT siftdb_error* siftdb_sync_log(siftdb_db* db);
SIFTDB_EXPORT siftdb_error* siftdb_wait_for_compactions(siftdb_db* db);
SIFTDB_EXPORT siftdb_error* siftdb_refresh(siftdb_db* db);
SIFTDB_EXPORT siftdb_error* siftdb_resume(siftdb_db* db);
SIFTDB_EXPORT siftdb_error* siftdb_checkpoint(siftdb_db* db, const char* path);
// Also gives the number of the last commit in the checkpoint.
SIFTDB_EXPORT siftdb_error* siftdb_checkpoint_with_sequence(siftdb_db* db, const char* path,
                                                            uint64_t* sequence);

// ---- Snapshots, for `siftdb_read_options_set_snapshot`.

SIFTDB_EXPORT siftdb_error* siftdb_snapshot_new(siftdb_db* db, siftdb_snapshot** snapshot);
SIFTDB_EXPORT void siftdb_snapshot_free(siftdb_snapshot* snapshot);
SIFTDB_EXPORT uint64_t siftdb_snapshot_sequence(const siftdb_snapshot* snapshot);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // SIFTDB_C_DB_H_
