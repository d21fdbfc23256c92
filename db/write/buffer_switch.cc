#include "db/write/buffer_switch.h"

#include <algorithm>
#include <utility>

#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// A family that is seldom written would otherwise keep every log since its last flush.
constexpr size_t kMaxOlderLogs = 16;
constexpr uint64_t kMaxOlderLogBuffers = 4;

bool HasNothingToSeal(const Tree* tree) {
  return !tree->is_open() || tree->active_memtable().empty();
}

}  // namespace

absl::Status BufferSwitch::MakeRoomSlowly(std::span<Tree* const> trees, size_t write_bytes) {
  Tree& slowest = **std::ranges::max_element(trees, {}, &Tree::level0_count);
  if (const auto delay = throttle_.Delay(write_bytes, slowest.level0_count()); delay.count() > 0) {
    SIFTDB_RETURN_IF_ERROR(Stall(slowest, [&] {
      clock_.Sleep(delay);
      return gate_.status();
    }));
  }
  std::vector<Tree*> full;
  for (Tree* tree : trees) {
    if (tree->IsFull(tree->active_memtable())) full.push_back(tree);
  }
  return Seal(std::move(full));
}

absl::Status BufferSwitch::Seal(std::vector<Tree*> trees) {
  std::erase_if(trees, HasNothingToSeal);
  if (trees.empty()) return absl::OkStatus();
  for (Tree* tree : trees) {
    if (scheduler_.HasRoomToSeal(*tree)) continue;
    SIFTDB_RETURN_IF_ERROR(Stall(*tree, [&] { return scheduler_.WaitForRoomToSeal(*tree); }));
  }
  // A sealed memtable's writes are all in older logs, where a flush can sync them beside the
  // writer.
  SIFTDB_RETURN_IF_ERROR(gate_.ShutOnError(logs_.Rotate(timeline_.visible())));
  for (Tree* tree : trees) {
    if (!HasNothingToSeal(tree)) tree->SealActiveMemtable();  // it may be listed twice
  }
  SealThoseHoldingLogs();
  scheduler_.StartDueJobs();
  return absl::OkStatus();
}

void BufferSwitch::SealThoseHoldingLogs() {
  const Trees trees = forest_.trees();
  uint64_t largest_buffer = 0;
  for (const auto& tree : trees)
    largest_buffer = std::max<uint64_t>(largest_buffer, tree->write_buffer_bytes());
  const Sequence overdue = logs_.EndOfExcess(
      kMaxOlderLogs, std::min(largest_buffer, uint64_t{1} << 60) * kMaxOlderLogBuffers);
  for (const auto& tree : trees) {
    if (!HasNothingToSeal(tree.get()) && tree->active_memtable().first_sequence() <= overdue &&
        tree->view()->sealed_count() == 0) {
      tree->SealActiveMemtable();
    }
  }
}

absl::Status BufferSwitch::Empty(Tree& tree) {
  SIFTDB_RETURN_IF_ERROR(Seal({&tree}));
  SIFTDB_RETURN_IF_ERROR(scheduler_.WaitUntilFlushed(tree));
  return scheduler_.WaitForRoomToSeal(tree);
}

absl::Status BufferSwitch::Stall(Tree& tree, absl::FunctionRef<absl::Status()> wait) {
  const auto start = clock_.Now();
  absl::Status status = wait();
  const std::chrono::nanoseconds duration = clock_.Now() - start;
  tree.work_counters().Add(WorkEvent::kStallNanosecond, duration.count());
  events_({Event::Kind::kStall, tree.name(), duration});
  return status;
}

}  // namespace siftdb::internal
