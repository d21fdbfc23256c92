#include "db/read/tracer.h"

#include <utility>

namespace siftdb::internal {
namespace {

// Each table of level 0 is a run, and so is each deeper level that is not empty.
int LevelOfRun(const Levels& levels, size_t run) {
  int level = 0;
  for (size_t runs = levels[0].size(); runs <= run;) runs += levels[++level].empty() ? 0 : 1;
  return level;
}

}  // namespace

Tracer::Tracer(const Reading& reading, std::string_view key, ReadTrace& trace)
    : reading_(reading),
      key_(key),
      hash_(HashKey(key)),
      hidden_below_(reading.view.HiddenBelow(key, reading.moment.sequence)),
      trace_(trace) {}

template <typename Entries>
TraceOutcome Tracer::Judge(const Entries& entries, TraceOutcome if_none) const {
  TraceOutcome outcome = if_none;
  entries.ForEachEntry([&](const Entry& entry) {
    if (entry.sequence > reading_.moment.sequence) {
      outcome = TraceOutcome::kTooNew;
    } else if (entry.sequence < hidden_below_) {
      outcome = TraceOutcome::kRangeDeleted;
    } else if (entry.IsDeadAt(reading_.moment.time)) {
      outcome = entry.expires() ? TraceOutcome::kExpired : TraceOutcome::kDeleted;
    } else {
      outcome = entry.is_value() ? TraceOutcome::kFound : TraceOutcome::kOperands;
    }
    return outcome == TraceOutcome::kTooNew || outcome == TraceOutcome::kOperands;
  });
  return outcome;
}

void Tracer::SearchedMemtable(const Memtable& memtable) {
  TraceStep step{.outcome = TraceOutcome::kFilterSaidNo, .time = Clock::now() - step_start_};
  if (memtable.MayContain(hash_))
    step.outcome = Judge(memtable.Find(key_), TraceOutcome::kFalsePositive);
  Add(std::move(step));
}

void Tracer::RuledOut(const Candidate& candidate) {
  Add(TableStep(candidate, TraceOutcome::kFilterSaidNo));
}

void Tracer::SearchedBlock(const Candidate& candidate, size_t block, const BlockLease& lease) {
  TraceStep step =
      TableStep(candidate, reading_.AsksFilterOf(candidate) ? TraceOutcome::kFalsePositive
                                                            : TraceOutcome::kAbsent);
  if (Row row; candidate.table->FindRow(block, lease, key_, hash_, row).value_or(false))
    step.outcome = Judge(row, step.outcome);
  step.blocks_read = 1;
  step.cache_hit = lease.is_borrowed();
  step.bytes_read = step.cache_hit ? 0 : candidate.table->index().handle(block).size;
  Add(std::move(step));
}

void Tracer::Failed(const Candidate& candidate) {
  Add(TableStep(candidate, TraceOutcome::kFailed));
}

void Tracer::PassedAllRuns() { PassRunsBefore(nullptr); }

TraceStep Tracer::TableStep(const Candidate& candidate, TraceOutcome outcome) {
  const Clock::duration time = Clock::now() - step_start_;
  PassRunsBefore(candidate.table);
  return {.level = static_cast<int>(candidate.level),
          .file = candidate.table->file().path().filename(),
          .outcome = outcome,
          .time = time};
}

// One search has already set aside the runs that cannot hold the key, so they take no time.
void Tracer::PassRunsBefore(const Table* table) {
  const Version& version = *reading_.view.version;
  while (next_run_ < version.runs().size()) {
    const int level = LevelOfRun(version.levels(), next_run_);
    const Run run = version.runs()[next_run_++];
    const Run holding = Overlapping(run, {key_, key_});
    if (!holding.empty() && &holding.front()->table() == table) return;
    TraceStep& step = trace_.steps.emplace_back(TraceStep{.level = level});
    if (level == 0) step.file = run.front()->table().file().path().filename();
  }
}

void Tracer::Add(TraceStep step) {
  trace_.steps.push_back(std::move(step));
  step_start_ = Clock::now();
}

}  // namespace siftdb::internal
