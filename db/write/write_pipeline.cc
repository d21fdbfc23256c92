#include "db/write/write_pipeline.h"

#include <vector>

#include "db/read/lookup.h"
#include "util/status.h"

namespace siftdb::internal {
namespace {

// A small write should not wait for many large ones to be copied.
constexpr size_t kMaxGroupBytes = size_t{1} << 20;

}  // namespace

absl::StatusOr<WriteOutcome> WritePipeline::Write(std::string_view changes, bool sync,
                                                  const Absence* only_if) {
  SIFTDB_RETURN_IF_ERROR(gate_.status());
  if (sync) {
    Request request{changes, only_if};
    WriteSynced(request);
    return request.result;
  }
  const MutexLock lock(commit_mutex_);
  if (only_if != nullptr) {
    if (const WriteOutcome outcome = Recheck(*only_if, {}); outcome != WriteOutcome::kWritten)
      return outcome;
  }
  SIFTDB_RETURN_IF_ERROR(Commit(changes, /*sync=*/false));
  return WriteOutcome::kWritten;
}

absl::StatusOr<Sequence> WritePipeline::SealMemtable() {
  SIFTDB_RETURN_IF_ERROR(gate_.status());
  const MutexLock lock(commit_mutex_);
  SIFTDB_RETURN_IF_ERROR(gate_.status());
  if (!tree_.active_memtable().empty()) SIFTDB_RETURN_IF_ERROR(SwitchMemtable());
  return timeline_.visible();
}

absl::Status WritePipeline::RunAlone(absl::FunctionRef<absl::Status()> work) {
  const MutexLock lock(commit_mutex_);
  return work();
}

void WritePipeline::WriteSynced(Request& request) {
  const MutexLock lock(queue_mutex_);
  queue_.push_back(&request);
  while (!request.done) {
    if (has_leader_) {
      group_done_.Wait(queue_mutex_);
      continue;
    }
    std::vector<Request*> group;
    for (size_t bytes = 0; !queue_.empty(); queue_.pop_front()) {
      bytes += queue_.front()->changes.size();
      if (!group.empty() && bytes > kMaxGroupBytes) break;
      group.push_back(queue_.front());
    }
    has_leader_ = true;
    queue_mutex_.Unlock();
    CommitGroup(group);
    queue_mutex_.Lock();
    has_leader_ = false;
    for (Request* member : group) member->done = true;
    group_done_.NotifyAll();
  }
}

void WritePipeline::CommitGroup(std::span<Request* const> group) noexcept {
  const MutexLock lock(commit_mutex_);
  std::vector<Request*> writers;
  std::string joined;
  for (Request* request : group) {
    if (request->only_if != nullptr) request->result = Recheck(*request->only_if, joined);
    if (*request->result != WriteOutcome::kWritten) continue;
    writers.push_back(request);
    if (group.size() > 1) joined.append(request->changes);
  }
  if (writers.empty()) return;
  const absl::Status status =
      Commit(group.size() > 1 ? joined : group.front()->changes, /*sync=*/true);
  if (status.ok()) return;
  for (Request* request : writers) request->result = status;
}

WriteOutcome WritePipeline::Recheck(const Absence& absence, std::string_view uncommitted) const {
  // What an earlier member of the group does to the key is not known until the group has landed.
  bool contested = false;
  ForEachChange(uncommitted, [&](const Change& change) { contested |= change.key == absence.key; });
  if (contested) return WriteOutcome::kLookAgain;
  if (timeline_.visible() == absence.as_of) return WriteOutcome::kWritten;

  const ViewGuard guard(tree_);
  if (guard.get() == nullptr) return WriteOutcome::kLookAgain;
  if (const auto entry =
          FindInMemtables(*guard.get(), absence.key, HashKey(absence.key), kMaxSequence)) {
    return entry->kind == EntryKind::kValue ? WriteOutcome::kKeyPresent : WriteOutcome::kWritten;
  }
  return guard.get()->flushed_sequence <= absence.as_of ? WriteOutcome::kWritten
                                                        : WriteOutcome::kLookAgain;
}

absl::Status WritePipeline::Commit(std::string_view changes, bool sync) noexcept {
  SIFTDB_RETURN_IF_ERROR(gate_.status());
  if (const auto delay = throttle_.Delay(changes.size(), tree_.level0_count()); delay.count() > 0) {
    SIFTDB_RETURN_IF_ERROR(Stall([&] {
      clock_.Sleep(delay);
      return gate_.status();
    }));
  }
  if (tree_.IsActiveMemtableFull()) [[unlikely]]
    SIFTDB_RETURN_IF_ERROR(SwitchMemtable());

  Sequence last = timeline_.visible();
  if (!changes.empty()) SIFTDB_RETURN_IF_ERROR(gate_.ShutOnError(logs_.Append(last + 1, changes)));
  if (sync) SIFTDB_RETURN_IF_ERROR(gate_.ShutOnError(logs_.Sync()));

  Memtable& memtable = tree_.active_memtable();
  ForEachChange(changes, [&](const Change& change) {
    last = last + 1;
    memtable.Add(change.key, {last, change.kind, change.value});
  });
  timeline_.MakeVisible(last);
  return absl::OkStatus();
}

absl::Status WritePipeline::SwitchMemtable() {
  if (!scheduler_.HasRoomToSeal()) {
    SIFTDB_RETURN_IF_ERROR(Stall([&] { return scheduler_.WaitForRoomToSeal(); }));
  }
  SIFTDB_RETURN_IF_ERROR(gate_.ShutOnError(logs_.Rotate(timeline_.visible())));
  tree_.SealActiveMemtable();
  scheduler_.StartDueJobs();
  return absl::OkStatus();
}

absl::Status WritePipeline::Stall(absl::FunctionRef<absl::Status()> wait) {
  const auto start = clock_.Now();
  absl::Status status = wait();
  counters_.Add(WorkEvent::kStallNanosecond,
                std::chrono::nanoseconds(clock_.Now() - start).count());
  return status;
}

}  // namespace siftdb::internal
