// What `Options::on_event` is told. The library itself prints nothing. An event is a plain value,
// good until the callback returns.

#ifndef SIFTDB_EVENT_H_
#define SIFTDB_EVENT_H_

#include <chrono>
#include <cstdint>
#include <string>

#include "absl/status/status.h"

namespace siftdb {

// Why a write was held back. Later versions may add more.
enum class StallCause {
  kNone,
  kLevel0Slowdown,  // its family's compactions lag, so its writers are being paced
  kLevel0Full,      // they lag so far that its writers wait
  kFlush,           // write buffers fill faster than they are flushed, or the disk is nearly full
  kIngest,          // an ingest into its family is being committed
};

struct Event {
  // Later versions may add more.
  enum class Kind {
    kFlush,            // a write buffer has become a table
    kCompaction,       // tables have been merged, moved, dropped or given new filters
    kStall,            // a write was held back
    kBackgroundError,  // something has failed; `Stats::write_error` says if that stops writes
  };

  Kind kind;
  std::string family = {};  // empty for an error that is not one family's
  std::chrono::nanoseconds duration{0};
  uint64_t bytes_written = 0;
  absl::Status error = {};
  StallCause stall_cause = StallCause::kNone;
  uint64_t compaction_debt_bytes = 0;  // the family's, as in `Stats`; not for an error
};

}  // namespace siftdb

#endif  // SIFTDB_EVENT_H_
