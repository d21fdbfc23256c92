// What the manifest says for the change feed's sake: how far back the logs reach.
//
//   start                                    live_after
//     |  kept log  |  kept log  |     gap       |  older log  |  live log  ...
//   after        last         last
//
// Within a log, numbers that no record has are writes that skipped it. Numbers between two logs
// were never given, or were taken back by a crash.

#ifndef SIFTDB_DB_FORMAT_HISTORY_H_
#define SIFTDB_DB_FORMAT_HISTORY_H_

#include <chrono>
#include <cstdint>
#include <string>

#include "db/format/file_names.h"
#include "db/format/wal_format.h"
#include "util/base/clock.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

struct HistoryLimits {
  uint64_t bytes = 0;
  std::chrono::milliseconds age{};

  bool keeps_logs() const { return bytes > 0 || age.count() > 0; }
  bool operator==(const HistoryLimits&) const = default;
};

struct HistoryMarks {
  HistoryLimits limits = {};
  Sequence start{};       // every later commit can be read
  Sequence live_after{};  // where the logs that recovery needs begin

  bool operator==(const HistoryMarks&) const = default;
};

// A log that recovery no longer needs.
struct KeptWal {
  FileNumber number{};
  WalId id{};
  uint64_t size_bytes = 0;  // of its commits; what follows them failed
  Sequence last{};
  Sequence after{};
  WallTime kept_since{};

  bool operator==(const KeptWal&) const = default;
};

// The logs may still have its writes.
struct DroppedFamily {
  Sequence sequence{};
  FamilyId id{};
  std::string name;

  bool operator==(const DroppedFamily&) const = default;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FORMAT_HISTORY_H_
