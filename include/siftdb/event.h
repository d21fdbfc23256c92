// What `Options::on_event` is told. The library itself prints nothing. An event is a plain value,
// good until the callback returns.

#ifndef SIFTDB_EVENT_H_
#define SIFTDB_EVENT_H_

#include <chrono>
#include <cstdint>
#include <string>

#include "absl/status/status.h"

namespace siftdb {

struct Event {
  // Later versions may add more.
  enum class Kind {
    kFlush,            // a write buffer has become a table
    kCompaction,       // tables have been merged, moved, dropped or given new filters
    kStall,            // a write was held back
    kBackgroundError,  // a job has failed, and writes are refused until `DB::Resume`
  };

  Kind kind;
  std::string family = {};  // empty for an error
  std::chrono::nanoseconds duration{0};
  uint64_t bytes_written = 0;
  absl::Status error = {};
};

}  // namespace siftdb

#endif  // SIFTDB_EVENT_H_
