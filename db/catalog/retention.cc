#include "db/catalog/retention.h"

#include <algorithm>
#include <cstdint>
#include <iterator>

namespace siftdb::internal {
namespace {

bool IsBeyond(const HistoryLimits& limits, const KeptWal& wal, uint64_t later_bytes, WallTime now) {
  return !limits.keeps_logs() || (limits.bytes > 0 && later_bytes >= limits.bytes) ||
         (limits.age.count() > 0 && wal.kept_since <= now - limits.age);
}

// So that many tiny logs are bounded too.
uint64_t WeightOf(const KeptWal& wal) { return std::max<uint64_t>(wal.size_bytes, 4096); }

}  // namespace

std::vector<FileNumber> Retain(const ManifestState& state, const Retirement& retirement,
                               WallTime now, ManifestEdit& edit) {
  HistoryMarks marks = state.history;
  const HistoryLimits& limits = marks.limits;
  marks.start = std::max(marks.start, retirement.unreadable_through);
  std::vector<FileNumber> needless;
  if (retirement.wals.empty() && retirement.live_after <= marks.live_after &&
      marks == state.history && !HasStaleHistory(state, now))
    return needless;

  std::vector<KeptWal> kept;
  for (const auto& [number, wal] : state.kept_wals) kept.push_back(wal);
  for (KeptWal wal : retirement.wals) {
    wal.after = marks.live_after;
    wal.last = marks.live_after = std::max(wal.last, wal.after);
    wal.kept_since = now;
    // An empty log after a gap shows that the number at the gap's end was not taken back.
    const bool follows_gap = wal.after > (kept.empty() ? marks.start : kept.back().last);
    if (wal.last > wal.after || (follows_gap && limits.keeps_logs())) {
      kept.push_back(wal);
    } else {
      needless.push_back(wal.number);
    }
  }
  marks.live_after = std::max(marks.live_after, retirement.live_after);

  uint64_t later_bytes = 0;
  for (const KeptWal& wal : kept) later_bytes += WeightOf(wal);
  for (const KeptWal& wal : kept) {
    later_bytes -= WeightOf(wal);
    if (IsBeyond(limits, wal, later_bytes, now)) marks.start = std::max(marks.start, wal.last);
  }
  for (const KeptWal& wal : kept) {
    if (wal.last <= marks.start) {
      needless.push_back(wal.number);
    } else if (!state.kept_wals.contains(wal.number)) {
      edit.kept_wals.push_back(wal);
    }
  }
  if (marks != state.history) edit.history = marks;
  return needless;
}

bool HasStaleHistory(const ManifestState& state, WallTime now) {
  if (state.kept_wals.empty()) return false;
  const HistoryLimits& limits = state.history.limits;
  const KeptWal& oldest = state.kept_wals.begin()->second;
  uint64_t later_bytes = 0;
  for (auto wal = std::next(state.kept_wals.begin());
       wal != state.kept_wals.end() && later_bytes < limits.bytes; ++wal)
    later_bytes += WeightOf(wal->second);
  return IsBeyond(limits, oldest, later_bytes, now);
}

}  // namespace siftdb::internal
