#include "db/write/write_controller.h"

#include <algorithm>
#include <cmath>

#include "db/compaction/policy.h"
#include "db/files/disk_reserve.h"
#include "db/format/batch_format.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

constexpr std::chrono::milliseconds kShortestSleep{1};
constexpr std::chrono::milliseconds kLongestSleep{100};  // keeps `Close` prompt

bool OnlyDeletesIn(FamilyId family, std::string_view changes) {
  bool only_deletes = true;
  ForEachChange(changes, [&](const Change& change) {
    only_deletes &= change.family != family || change.kind == EntryKind::kDeletion ||
                    change.kind == EntryKind::kRangeDeletion;
  });
  return only_deletes;
}

}  // namespace

std::chrono::nanoseconds WriteDelay(size_t bytes, size_t level0_runs) {
  if (level0_runs < kLevel0SlowdownRuns) return {};
  // From 250 MB/s down to 6 MB/s at the stop.
  const double per_byte =
      4 * std::pow(1.6, std::min(level0_runs, kLevel0StopRuns) - kLevel0SlowdownRuns);
  return std::min<std::chrono::nanoseconds>(
      std::chrono::nanoseconds(std::llround(per_byte * static_cast<double>(bytes))), kLongestSleep);
}

absl::Status WriteController::Refusal(const ColumnFamily& family) {
  absl::Status error = family.compaction_error();
  return absl::IsDataLoss(error) || family.level0_runs() >= kLevel0StopRuns ? error
                                                                            : absl::OkStatus();
}

absl::Status WriteController::Admit(ColumnFamily& family, std::string_view changes) {
  if (family.is_claimed()) precedence_.GiveWay();
  if (family.is_paused()) {
    SIFTDB_RETURN_IF_ERROR(Stall(family, StallCause::kIngest, [&] {
      return scheduler_.WaitUntil([&] { return !family.is_paused(); });
    }));
  }
  if (family.has_compaction_error())
    return OnlyDeletesIn(family.id(), changes) ? absl::OkStatus() : Refusal(family);

  const std::chrono::nanoseconds delay = WriteDelay(changes.size(), family.level0_runs());
  if (delay.count() == 0) return absl::OkStatus();
  const auto now = clock_.Now();
  std::chrono::nanoseconds owed;
  {
    const MutexLock lock(mutex_);
    auto& paid_until = paid_until_[family.id()];
    paid_until = std::min(std::max(paid_until, now) + delay, now + kLongestSleep);
    owed = paid_until - now;
  }
  if (owed < kShortestSleep) return absl::OkStatus();
  return Stall(family, StallCause::kLevel0Slowdown, [&] {
    clock_.Sleep(owed);
    return error_.status();
  });
}

absl::Status WriteController::WaitForRoom(std::span<ColumnFamily* const> families,
                                          MemtableSwitch::When when) {
  const auto lacks_room = [&](const ColumnFamily* family) {
    return !memtables_.HasRoom(*family, when);
  };
  const auto lacking = std::ranges::find_if(families, lacks_room);
  const auto is_stopped = [&] {
    return lacking != families.end() && (*lacking)->level0_runs() >= kLevel0StopRuns;
  };
  const bool was_stopped = is_stopped();
  // A flush that fills level 0 ends this wait, so that the next one is blamed on compaction.
  const auto wait = [&] {
    return scheduler_.WaitUntil([&] {
      return (!was_stopped && is_stopped()) ||
             (memtables_.has_spare_wal() && !memtables_.IsCrowded() &&
              (lacking == families.end() || !lacks_room(*lacking)));
    });
  };
  if (families.empty()) return wait();
  ColumnFamily& family = lacking != families.end() ? **lacking : *families.front();
  return Stall(family, was_stopped ? StallCause::kLevel0Full : StallCause::kFlush, wait);
}

absl::Status WriteController::WaitForDiskSpace(ColumnFamily& family) {
  constexpr uint64_t kMostJobs = 16;
  if (memtables_.FreeDiskBytes() >= kNearlyFullDiskBytes || !scheduler_.HasBackgroundWork())
    return absl::OkStatus();
  return Stall(family, StallCause::kFlush, [&] { return scheduler_.WaitForBackground(kMostJobs); });
}

absl::Status WriteController::Stall(ColumnFamily& family, StallCause cause,
                                    absl::FunctionRef<absl::Status()> wait) {
  const uint64_t debt_bytes = CompactionDebtOf(family);
  const auto start = clock_.Now();
  absl::Status status = wait();
  const std::chrono::nanoseconds duration = clock_.Now() - start;
  WorkCounters& counters = family.work_counters();
  const bool is_for_flush = cause == StallCause::kFlush || cause == StallCause::kIngest;
  (is_for_flush ? counters.flush_stall_ns : counters.compaction_stall_ns) += duration.count();
  events_.Notify({.kind = Event::Kind::kStall,
                  .family = family.name(),
                  .duration = duration,
                  .stall_cause = cause,
                  .compaction_debt_bytes = debt_bytes});
  return status;
}

}  // namespace siftdb::internal
