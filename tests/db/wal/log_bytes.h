// Writes a log into a string, with whatever claims a test wants its records to make.

#ifndef SIFTDB_TESTS_DB_WAL_LOG_BYTES_H_
#define SIFTDB_TESTS_DB_WAL_LOG_BYTES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "db/format/batch_format.h"
#include "db/format/manifest_state.h"
#include "db/format/wal_format.h"
#include "memtable/memtable.h"

namespace siftdb::test {

std::string EncodeChanges(const std::vector<internal::Change>& changes);

class LogBytes {
 public:
  explicit LogBytes(internal::WalId id) : id_(id), bytes_(internal::EncodeWalHeader(id)) {}

  const std::string& bytes() const { return bytes_; }

  LogBytes& Add(const internal::WalRecord& record);

  // These four write what the engine would.
  LogBytes& Batch(uint64_t first_sequence, const std::vector<internal::Change>& changes);
  LogBytes& Event(uint64_t first_sequence, const internal::WalEvent& event);
  LogBytes& Sync();
  LogBytes& Continue(const LogBytes& previous);

 private:
  internal::WalId id_;
  std::string bytes_;
  uint64_t synced_bytes_ = 0;
};

// Gives the records their right checks, except those whose head check starts with a zero byte: so
// an input can still have damage, with intact records after it.
void RepairRecords(std::string& log, internal::WalId id);

struct StoredLog {
  std::string bytes;
  internal::WalMetadata listing;
};

// Replays logs that are stored, under their listed numbers, in a directory of their own.
absl::Status ReplayStored(const std::vector<StoredLog>& logs, internal::Sequence flushed,
                          internal::Memtable& memtable,
                          const internal::ManifestCounters& counters = {});

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_DB_WAL_LOG_BYTES_H_
