#include "db/write/write_pipeline.h"

#include <algorithm>
#include <string>
#include <vector>

#include "db/write/batch_format.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// A small write should not wait for many large ones to be copied.
constexpr size_t kMaxGroupBytes = size_t{1} << 20;

}  // namespace

absl::StatusOr<WriteOutcome> WritePipeline::Write(const WriteRequest& request, LogUse log_use) {
  SIFTDB_RETURN_IF_ERROR(gate_.status());
  if (log_use == LogUse::kSync) {
    Waiter waiter{request};
    WriteSynced(waiter);
    return waiter.result;
  }
  const MutexLock lock(commit_mutex_);
  absl::StatusOr<WriteOutcome> outcome = Admit(request, {});
  if (outcome.ok() && *outcome == WriteOutcome::kWritten) [[likely]]
    SIFTDB_RETURN_IF_ERROR(Commit(request, log_use));
  return outcome;
}

absl::Status WritePipeline::SealMemtables(const Trees& trees) noexcept {
  SIFTDB_RETURN_IF_ERROR(gate_.status());
  const MutexLock lock(commit_mutex_);
  SIFTDB_RETURN_IF_ERROR(gate_.status());
  std::vector<Tree*> sealing;
  for (const auto& tree : trees) sealing.push_back(tree.get());
  return buffers_.Seal(std::move(sealing));
}

absl::Status WritePipeline::RunAlone(Work work) noexcept {
  const MutexLock lock(commit_mutex_);
  return work();
}

absl::Status WritePipeline::RunSynced(Work work) {
  const MutexLock lock(commit_mutex_);
  return SyncThen(work);
}

absl::Status WritePipeline::RunFlushed(Tree& tree, Work work) {
  const MutexLock lock(commit_mutex_);
  SIFTDB_RETURN_IF_ERROR(gate_.status());
  SIFTDB_RETURN_IF_ERROR(buffers_.Empty(tree));
  return SyncThen(work);
}

absl::Status WritePipeline::SyncThen(Work work) {
  SIFTDB_RETURN_IF_ERROR(gate_.status());
  SIFTDB_RETURN_IF_ERROR(gate_.ShutOnError(logs_.Sync()));
  return work();
}

void WritePipeline::WriteSynced(Waiter& waiter) noexcept {
  const MutexLock lock(queue_mutex_);
  queue_.push_back(&waiter);
  while (!waiter.done) {
    if (has_leader_ || leaving_ > 0) {
      waiter.turn.Wait(queue_mutex_);
      continue;
    }
    std::vector<Waiter*> group;
    for (size_t bytes = 0; !queue_.empty(); queue_.pop_front()) {
      bytes += queue_.front()->request.changes.size();
      if (!group.empty() && bytes > kMaxGroupBytes) break;
      group.push_back(queue_.front());
    }
    has_leader_ = true;
    queue_mutex_.Unlock();
    CommitGroup(group);
    queue_mutex_.Lock();
    has_leader_ = false;
    leaving_ = group.size();
    for (Waiter* member : group) {
      member->done = true;
      member->turn.NotifyAll();
    }
  }
  if (--leaving_ == 0 && !queue_.empty()) queue_.front()->turn.NotifyAll();
}

void WritePipeline::CommitGroup(std::span<Waiter* const> group) noexcept {
  const MutexLock lock(commit_mutex_);
  std::vector<Waiter*> writers;
  std::vector<Tree*> trees;
  std::string joined;
  for (Waiter* waiter : group) {
    waiter->result = Admit(waiter->request, joined);
    if (!waiter->result.ok() || *waiter->result != WriteOutcome::kWritten) continue;
    writers.push_back(waiter);
    trees.insert(trees.end(), waiter->request.trees.begin(), waiter->request.trees.end());
    if (group.size() > 1) joined.append(waiter->request.changes);
  }
  if (writers.empty()) return;
  const absl::Status status =
      Commit({group.size() > 1 ? joined : group.front()->request.changes, trees}, LogUse::kSync);
  if (status.ok()) return;
  for (Waiter* waiter : writers) waiter->result = status;
}

inline absl::StatusOr<WriteOutcome> WritePipeline::Admit(const WriteRequest& request,
                                                         std::string_view uncommitted) const {
  for (const Tree* tree : request.trees) {
    if (!tree->is_open()) [[unlikely]]
      return tree->ClosedStatus();
  }
  const bool may_write = request.only_if == nullptr ||
                         IsStillAbsent(*request.trees.front(), *request.only_if, uncommitted);
  return may_write ? WriteOutcome::kWritten : WriteOutcome::kLookAgain;
}

bool WritePipeline::IsStillAbsent(const Tree& tree, const Absence& absence,
                                  std::string_view uncommitted) const {
  // What an earlier member of the group does to the key is not known until the group has landed.
  bool contested = false;
  ForEachChange(uncommitted, [&](const Change& change) { contested |= change.key == absence.key; });
  if (contested) return false;
  if (timeline_.visible() == absence.as_of) return true;

  const ViewGuard guard(tree);
  const KeyHash hash = HashKey(absence.key);
  for (const auto& memtable : guard.get()->memtables) {
    bool absent = false;
    const auto judge = [&](const Entry& newest) {
      absent = newest.sequence <= absence.as_of || newest.kind == EntryKind::kDeletion;
      return false;
    };
    if (memtable->MayContain(hash) && !memtable->Find(absence.key).ForEachEntry(judge))
      return absent;
  }
  return guard.get()->flushed_sequence <= absence.as_of;
}

absl::Status WritePipeline::Commit(const WriteRequest& request, LogUse log_use) noexcept {
  const auto& [changes, trees, only_if] = request;
  SIFTDB_RETURN_IF_ERROR(gate_.status());
  SIFTDB_RETURN_IF_ERROR(buffers_.MakeRoom(trees, changes.size()));

  Sequence last = timeline_.visible();
  if (log_use != LogUse::kSkip && !changes.empty())
    SIFTDB_RETURN_IF_ERROR(gate_.ShutOnError(logs_.Append(last + 1, changes)));
  if (log_use == LogUse::kSync) SIFTDB_RETURN_IF_ERROR(gate_.ShutOnError(logs_.Sync()));

  auto tree = request.trees.begin();
  ForEachChange(changes, [&](const Change& change) {
    if ((*tree)->id() != change.family)
      tree = std::ranges::find(request.trees, change.family, &Tree::id);
    last = last + 1;
    (*tree)->Add(change.key, {last, change.kind, change.value});
  });
  timeline_.MakeVisible(last);
  if (log_use == LogUse::kSkip) last_unlogged_.store(last, std::memory_order_relaxed);
  return absl::OkStatus();
}

}  // namespace siftdb::internal
