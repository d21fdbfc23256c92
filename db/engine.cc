#include "db/engine.h"

#include <algorithm>

#include "util/status.h"

namespace siftdb::internal {

Engine::Engine(Recovered recovered, std::unique_ptr<FileLock> lock, const Options& options,
               Environment environment)
    : read_only_(lock == nullptr),
      store_(recovered.store),
      timeline_(
          std::make_shared<Timeline>(std::max(recovered.manifest.families.front().flushed_sequence,
                                              recovered.memtable->last_sequence()))),
      tree_(recovered.memtable, recovered.version,
            recovered.manifest.families.front().flushed_sequence, options.write_buffer_size),
      manifest_(store_->directory(), recovered.manifest, recovered.last_file_seen),
      logs_(store_->directory(), manifest_,
            options.map_log ? WriteMode::kMapped : WriteMode::kPlain, work_counters_),
      jobs_(tree_, *timeline_, *store_, manifest_, logs_, work_counters_,
            recovered.manifest.families.front().settings, TreeSizes(options.write_buffer_size)),
      scheduler_(tree_, logs_, jobs_, gate_, *environment.executor),
      pipeline_(tree_, *timeline_, logs_, scheduler_, gate_, *environment.clock, work_counters_),
      lock_(std::move(lock)),
      executor_(std::move(environment.executor)) {
  gate_.Reset(absl::FailedPreconditionError("the database is open read-only")).IgnoreError();
}

absl::Status Engine::Start() {
  SIFTDB_RETURN_IF_ERROR(AcceptWrites());
  scheduler_.CatchUp();
  return absl::OkStatus();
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
  if (!tree_.active_memtable().empty()) tree_.SealActiveMemtable();
  while (tree_.view()->sealed_count() > 0) {
    SIFTDB_RETURN_IF_ERROR(jobs_.FlushOldestMemtable([] { return absl::OkStatus(); }));
  }
  return logs_.Restart();
}

void Engine::Tidy() {
  tree_.ReleaseOldViews();
  RemoveLeftovers(manifest_, *store_);
}

absl::Status Engine::Close() {
  if (gate_.in_forked_child()) return gate_.status();
  const MutexLock lock(lifecycle_mutex_);
  if (std::exchange(closed_, true)) return absl::OkStatus();
  absl::Status outcome = gate_.Reset(ClosedError());
  scheduler_.Drain();
  outcome.Update(pipeline_.RunAlone([this] {
    absl::Status sealed = logs_.SealAll();
    tree_.Close();
    return sealed;
  }));
  store_->NoteUnlocked();
  lock_.reset();
  return read_only_ ? absl::OkStatus() : outcome;
}

}  // namespace siftdb::internal
