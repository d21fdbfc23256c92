#include "tools/report/progress.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tools/io/files/stop_signals.h"
#include "tools/io/text/output.h"
#include "tools/report/units.h"

namespace siftdb::tools {
namespace {

uint64_t BytesReadByProcess() {
  std::string label;
  uint64_t bytes = 0;
  std::ifstream("/proc/self/io") >> label >> bytes;
  return bytes;
}

}  // namespace

Progress::Progress(const char* activity, Unit unit, std::optional<uint64_t> total,
                   std::optional<uint64_t> read_before)
    : activity_(activity), unit_(unit), total_(total.value_or(0)), read_before_(read_before) {
  if (activity != nullptr && IsSmartTerminal(STDERR_FILENO))
    painter_ = std::thread(&Progress::DrawUntilFinished, this);
}

Progress::~Progress() {
  finished_.Notify();
  if (painter_.joinable()) painter_.join();
}

Progress Progress::OfReading(const char* activity, uint64_t total_bytes) {
  return {activity, Unit::kBytes, total_bytes, BytesReadByProcess()};
}

void Progress::DrawUntilFinished() const {
  const auto start = std::chrono::steady_clock::now();
  if (finished_.WaitForNotificationWithTimeout(absl::Milliseconds(500))) return;
  do {
    const std::string line =
        Line(read_before_ ? BytesReadByProcess() - *read_before_ : done_.load(),
             std::chrono::steady_clock::now() - start);
    // A line that wrapped could not be drawn over.
    const size_t room = TerminalWidth(STDERR_FILENO).value_or(std::string::npos) - 1;
    std::fprintf(stderr, "%s%s", kClearLine, line.substr(0, room).c_str());
  } while (!finished_.WaitForNotificationWithTimeout(absl::Milliseconds(200)));
  std::fputs(kClearLine, stderr);
}

std::string Progress::Line(uint64_t done, std::chrono::nanoseconds elapsed) const {
  const auto spell = [&](uint64_t amount) {
    return unit_ == Unit::kBytes ? HumanBytes(amount) : HumanCount(amount) + " keys";
  };
  const double seconds = std::chrono::duration<double>(elapsed).count();
  const std::string rate = spell(static_cast<uint64_t>(static_cast<double>(done) / seconds));
  const uint64_t total = total_;
  if (total == 0) return absl::StrCat(activity_, " ", spell(done), ", ", rate, "/s");

  // A total may be an estimate.
  const double share = std::min(static_cast<double>(done) / static_cast<double>(total), 0.99);
  constexpr int kBarWidth = 24;
  std::string line =
      absl::StrFormat("%s [%-*s] %2.0f%%  %s/s", activity_, kBarWidth,
                      std::string(static_cast<size_t>(share * kBarWidth), '#'), 100 * share, rate);
  if (share < 0.0001) return line;
  const std::chrono::seconds left(static_cast<int64_t>(seconds * (1 - share) / share) + 1);
  return absl::StrCat(line, "  ", HumanTime(left), " left");
}

ProgressListener StoppableBar(const char* activity) {
  StopSignals::Defer();
  const auto bar = std::make_shared<Progress>(activity, Progress::Unit::kBytes, std::nullopt);
  return [bar](const siftdb::Progress& now) {
    bar->SetTotal(now.total_bytes);
    bar->Set(now.done_bytes);
    return !StopSignals::Arrived();
  };
}

}  // namespace siftdb::tools
