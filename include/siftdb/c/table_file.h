// Part of <siftdb/c.h>: the tables of <siftdb/table_file.h>, and adding them to a database.

#ifndef SIFTDB_C_TABLE_FILE_H_
#define SIFTDB_C_TABLE_FILE_H_

#include "siftdb/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

// With `link`, the files are hard-linked where they can be, and must never be written to again.
// `sequence`, which may be NULL, gets the number of the commit.
SIFTDB_EXPORT siftdb_error* siftdb_ingest(siftdb_db* db, size_t count, const char* const* paths,
                                          bool link, uint64_t* sequence);

// ---- Writing, in one thread at a time. Keys must rise.

// Of `options`, it takes the filter's, the compression and the file system.
SIFTDB_EXPORT siftdb_error* siftdb_table_writer_new(const char* path, const siftdb_options* options,
                                                    siftdb_table_writer** writer);
// Leaves no file, unless the writer has finished.
SIFTDB_EXPORT void siftdb_table_writer_free(siftdb_table_writer* writer);
SIFTDB_EXPORT siftdb_error* siftdb_table_writer_put(siftdb_table_writer* writer, const char* key,
                                                    size_t key_size, const char* value,
                                                    size_t value_size);
SIFTDB_EXPORT siftdb_error* siftdb_table_writer_delete(siftdb_table_writer* writer, const char* key,
                                                       size_t key_size);
SIFTDB_EXPORT uint64_t siftdb_table_writer_size_bytes(const siftdb_table_writer* writer);
SIFTDB_EXPORT siftdb_error* siftdb_table_writer_finish(siftdb_table_writer* writer);

// ---- Reading, in any number of threads.

// The file is on disk if `files` is NULL.
SIFTDB_EXPORT siftdb_error* siftdb_table_reader_open(const char* path,
                                                     const siftdb_memory_file_system* files,
                                                     siftdb_table_reader** reader);
SIFTDB_EXPORT void siftdb_table_reader_free(siftdb_table_reader* reader);
SIFTDB_EXPORT siftdb_error* siftdb_table_reader_get(const siftdb_table_reader* reader,
                                                    const char* key, size_t key_size, char** value,
                                                    size_t* value_size);
SIFTDB_EXPORT bool siftdb_table_reader_may_contain(const siftdb_table_reader* reader,
                                                   const char* key, size_t key_size);
SIFTDB_EXPORT siftdb_error* siftdb_table_reader_scan(const siftdb_table_reader* reader,
                                                     const siftdb_read_options* options,
                                                     siftdb_scan_visitor visit, void* context);
SIFTDB_EXPORT uint64_t siftdb_table_reader_key_count(const siftdb_table_reader* reader);

// NOLINTEND(modernize-use-using)

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // SIFTDB_C_TABLE_FILE_H_
