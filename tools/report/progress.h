// A bar with the rate and the time left, on standard error if that is a terminal. It shows once the
// work has taken half a second, and goes with this object.

#ifndef SIFTDB_TOOLS_REPORT_PROGRESS_H_
#define SIFTDB_TOOLS_REPORT_PROGRESS_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <thread>

#include "absl/synchronization/notification.h"
#include "siftdb/progress.h"

namespace siftdb::tools {

class Progress {
 public:
  enum class Unit { kBytes, kKeys };

  // A null `activity` shows nothing. With `read_before`, what the process has read since then takes
  // the place of `Set`.
  Progress(const char* activity, Unit unit, std::optional<uint64_t> total,
           std::optional<uint64_t> read_before = {});
  ~Progress();

  // For work that reads that much, whichever thread does it.
  static Progress OfReading(const char* activity, uint64_t total_bytes);

  void Set(uint64_t done) { done_.store(done, std::memory_order_relaxed); }
  void SetTotal(uint64_t total) { total_.store(total, std::memory_order_relaxed); }

 private:
  void DrawUntilFinished() const;
  std::string Line(uint64_t done, std::chrono::nanoseconds elapsed) const;

  const char* const activity_;
  const Unit unit_;
  std::atomic<uint64_t> total_;  // 0 if it is unknown
  const std::optional<uint64_t> read_before_;
  std::atomic<uint64_t> done_ = 0;
  absl::Notification finished_;
  std::thread painter_;
};

// For a long call of the library. It shows a bar for as long as it lasts, and has the call stop
// once a signal asks for that.
ProgressListener StoppableBar(const char* activity);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_REPORT_PROGRESS_H_
