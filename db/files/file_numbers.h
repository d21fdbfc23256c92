// Hands out the names of a database's new files. Safe to share between threads.

#ifndef SIFTDB_DB_FILES_FILE_NUMBERS_H_
#define SIFTDB_DB_FILES_FILE_NUMBERS_H_

#include <atomic>
#include <cstdint>

#include "db/format/file_names.h"
#include "util/base/coding.h"

namespace siftdb::internal {

class FileNumbers {
 public:
  FileNumbers(DatabaseId database, FileNumber next) : database_(database), next_(Raw(next)) {}

  FileName NewName(FileKind kind) { return {kind, FileNumber{next_++}, database_}; }

  // Every file made so far has a lower number.
  FileNumber next() const { return FileNumber{next_.load()}; }

  void SkipTo(FileNumber number) {
    for (uint64_t seen = next_; seen < Raw(number);) next_.compare_exchange_weak(seen, Raw(number));
  }

  DatabaseId database() const { return database_; }

 private:
  const DatabaseId database_;
  std::atomic<uint64_t> next_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FILES_FILE_NUMBERS_H_
