// Appends records to one log. For one thread at a time.
//
// The first failure is final. In particular a failed sync is never tried again: the kernel has
// marked those pages clean, so a second sync would succeed without writing them.

#ifndef SIFTDB_DB_LOG_LOG_WRITER_H_
#define SIFTDB_DB_LOG_LOG_WRITER_H_

#include <cstdint>
#include <memory>
#include <string_view>

#include "db/file_names.h"
#include "db/log/log_format.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

class LogWriter {
 public:
  // The new log's header is synced, though not its name.
  static absl::StatusOr<std::unique_ptr<LogWriter>> Create(Directory& directory,
                                                           const FileName& name, WriteMode mode);

  LogWriter(std::unique_ptr<WritableFile> file, const FileName& name, LogId id)
      : file_(std::move(file)), name_(name), id_(id) {}

  const FileName& name() const { return name_; }
  LogId id() const { return id_; }
  uint64_t size_bytes() const { return size_bytes_; }
  // 0 until the first sync after the header's.
  uint64_t synced_bytes() const { return synced_bytes_; }

  absl::Status Append(LogRecordType type, uint64_t number, std::string_view body);
  absl::Status Sync();

  // Gives back reserved space, and syncs.
  absl::Status Finish();

 private:
  const std::unique_ptr<WritableFile> file_;
  const FileName name_;
  const LogId id_;
  uint64_t size_bytes_ = kLogHeaderBytes;
  uint64_t synced_bytes_ = 0;
  bool trimmed_ = false;
  absl::Status failure_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_LOG_LOG_WRITER_H_
