// The value files that one log's records refer to. They are the part of the log that outlives it: a
// family starts a new one with each log, and they are synced before the log is, so that no synced
// record lacks its values. It keeps no file alive. Safe to share between threads.

#ifndef SIFTDB_DB_WAL_VALUE_LOG_H_
#define SIFTDB_DB_WAL_VALUE_LOG_H_

#include <map>
#include <memory>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "db/files/value_file_writer.h"
#include "util/kv/entry.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class ValueLog {
 public:
  // The one that takes the family's next value. Null if there is none yet.
  std::shared_ptr<ValueFileWriter> WriterOf(FamilyId family) const;
  void Add(FamilyId family, const std::shared_ptr<ValueFileWriter>& writer);

  absl::Status Sync() const { return ForEach(&ValueFileWriter::Sync); }
  absl::Status Finish() const { return ForEach(&ValueFileWriter::Finish); }

 private:
  absl::Status ForEach(absl::Status (ValueFileWriter::*action)()) const;

  mutable Mutex mutex_;
  // Each family's oldest first.
  std::multimap<FamilyId, std::weak_ptr<ValueFileWriter>> writers_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WAL_VALUE_LOG_H_
