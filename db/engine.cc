#include "db/engine.h"

#include <algorithm>
#include <utility>

#include "db/recovery/refresh.h"
#include "db/tree/filter_residency.h"
#include "util/base/status.h"

namespace siftdb::internal {

// A read-only database's memtables never change, so it sees all of whichever view it has.
Engine::Engine(const Recovered& recovered, std::unique_ptr<FileLock> lock, const Options& options,
               Environment environment)
    : read_only_(lock == nullptr),
      in_memory_(options.file_system),
      file_system_(*environment.file_system),
      events_(options.on_event != nullptr ? options.on_event : [](const Event&) {}),
      store_(recovered.store),
      timeline_(std::make_shared<Timeline>(read_only_ ? kMaxSequence : recovered.last_sequence,
                                           *environment.clock)),
      manifest_(store_->directory(), recovered.manifest, recovered.last_file_seen),
      logs_(store_->directory(), manifest_,
            options.map_log ? WriteMode::kMapped : WriteMode::kPlain, log_counters_),
      jobs_(installer_, *timeline_, site_, *environment.clock, *environment.executor, events_),
      scheduler_(forest_, *timeline_, logs_, jobs_, gate_, *environment.executor, events_),
      buffers_(forest_, *timeline_, logs_, scheduler_, gate_, *environment.clock, events_),
      lock_(std::move(lock)),
      executor_(std::move(environment.executor)) {
  gate_.Reset(absl::FailedPreconditionError("the database is open read-only")).IgnoreError();
  if (recovered.has_deadlines) timeline_->NoteDeadlines();
  Adopt(recovered, forest_);
}

Engine::~Engine() { executor_->Repeat({}, nullptr); }

absl::Status Engine::Start() {
  absl::Status accepted = AcceptWrites();
  if (accepted.ok()) scheduler_.CatchUp();
  executor_->Repeat(Chores::kPeriod, [this] {
    if (absl::Status failure = executor_->TakeFailure(); !failure.ok()) {
      events_({.kind = Event::Kind::kBackgroundError, .error = std::move(failure)});
    }
    chores_.Run();
  });
  return accepted;
}

absl::Status Engine::Resume() {
  SIFTDB_RETURN_IF_ERROR(AcceptWrites());
  scheduler_.StartDueJobs();
  return gate_.status();
}

absl::Status Engine::AcceptWrites() {
  if (gate_.in_forked_child()) return gate_.status();
  const MutexLock lock(lifecycle_mutex_);
  if (read_only_ || closed_ || gate_.is_open()) return gate_.status();
  scheduler_.Drain();
  return pipeline_.RunAlone([this] {
    absl::Status outcome = MoveToNewFiles();
    // What a crashed compaction left behind may be the very thing that fills the disk.
    if (absl::IsResourceExhausted(outcome)) {
      store_->CloseDescriptors();
      Tidy();
      outcome = MoveToNewFiles();
    }
    if (outcome.ok()) Tidy();
    gate_.Reset(outcome).IgnoreError();
    return outcome;
  });
}

absl::Status Engine::MoveToNewFiles() {
  manifest_.ForgetFailure();
  SIFTDB_RETURN_IF_ERROR(jobs_.FlushEverything(forest_.trees()));
  return logs_.Restart();
}

void Engine::Tidy() {
  forest_.ReleaseOldViews();
  RemoveLeftovers(manifest_, *store_);
}

absl::Status Engine::Refresh() {
  if (gate_.in_forked_child()) return gate_.status();
  const MutexLock lock(lifecycle_mutex_);
  if (closed_) return ClosedError();
  if (!read_only_) return absl::OkStatus();
  SIFTDB_ASSIGN_OR_RETURN(const Recovered recovered, RecoverWithoutLock(store_));
  if (recovered.has_deadlines) timeline_->NoteDeadlines();
  installer_.Amend([&] { Adopt(recovered, forest_); });
  forest_.ReleaseOldViews();
  for (const std::shared_ptr<Tree>& tree : forest_.trees()) {
    // The tables that have just gone leave room. A filter that cannot be read stays a "maybe".
    FitFiltersToBudget(*tree, store_->ledger()).IgnoreError();
  }
  return absl::OkStatus();
}

absl::Status Engine::Close() {
  if (gate_.in_forked_child()) return gate_.status();
  const MutexLock lock(lifecycle_mutex_);
  if (std::exchange(closed_, true)) return absl::OkStatus();
  absl::Status outcome = gate_.Reset(ClosedError());
  scheduler_.Drain();
  executor_->Repeat({}, nullptr);
  outcome.Update(pipeline_.RunAlone([this] {
    absl::Status saved = SaveUnloggedWrites();
    saved.Update(logs_.SealAll());
    installer_.Amend([this] {
      for (const std::shared_ptr<Tree>& tree : forest_.trees()) tree->Close(Tree::End::kClosed);
    });
    return saved;
  }));
  store_->NoteUnlocked();
  lock_.reset();
  return read_only_ ? absl::OkStatus() : outcome;
}

absl::Status Engine::SaveUnloggedWrites() {
  const Trees trees = forest_.trees();
  const bool any = std::ranges::any_of(trees, [&](const std::shared_ptr<Tree>& tree) {
    const Sequence first = tree->view()->memtables.back()->first_sequence();
    return first != Sequence{} && first <= pipeline_.last_unlogged();
  });
  if (!any) return absl::OkStatus();
  SIFTDB_RETURN_IF_ERROR(MoveToNewFiles());
  Tidy();
  return absl::OkStatus();
}

}  // namespace siftdb::internal
