#include "tools/report/units.h"

#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace siftdb::tools {
namespace {

// Each unit is a thousand of the one before.
std::string Scaled(double amount, std::span<const char* const> units) {
  for (; amount >= 999.5 && units.size() > 1; units = units.subspan(1)) amount /= 1000;
  return absl::StrFormat("%.3g %s", amount, units.front());
}

}  // namespace

std::string HumanCount(uint64_t count) {
  if (count < 1000) return absl::StrCat(count);
  return absl::StrFormat("%s,%03d", HumanCount(count / 1000), count % 1000);
}

std::string HumanBytes(uint64_t bytes) {
  constexpr const char* kUnits[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  return Scaled(static_cast<double>(bytes), kUnits);
}

std::string HumanTime(std::chrono::nanoseconds duration) {
  const int64_t seconds = std::chrono::round<std::chrono::seconds>(duration).count();
  if (seconds >= 3600) return absl::StrFormat("%d h %d min", seconds / 3600, seconds / 60 % 60);
  if (seconds >= 60) return absl::StrFormat("%d min %d s", seconds / 60, seconds % 60);
  constexpr const char* kUnits[] = {"ns", "µs", "ms", "s"};
  return Scaled(static_cast<double>(duration.count()), kUnits);
}

std::string Percent(double share) { return absl::StrFormat("%.3g%%", 100 * share); }

}  // namespace siftdb::tools
