#include "db/read/tracer.h"

#include "db/read/large_value.h"

#include <utility>

#include "db/read/visibility.h"
#include "db/version/run.h"
#include "db/version/version.h"
#include "table/format/data_block.h"
#include "util/base/clock.h"

namespace siftdb::internal {
namespace {

TraceOutcome OutcomeOf(Visibility visibility) {
  switch (visibility) {
    case Visibility::kTooNew:
      return TraceOutcome::kTooNew;
    case Visibility::kOperand:
      return TraceOutcome::kOperands;
    case Visibility::kValue:
      return TraceOutcome::kFound;
    case Visibility::kDeleted:
      return TraceOutcome::kDeleted;
    case Visibility::kRangeDeleted:
      return TraceOutcome::kRangeDeleted;
    case Visibility::kExpired:
      break;
  }
  return TraceOutcome::kExpired;
}

}  // namespace

absl::Status TraceValueRead(const ReadState& state, ValueRef ref,
                            absl::FunctionRef<absl::Status()> read, ReadTrace& trace) {
  const auto start = std::chrono::steady_clock::now();
  absl::Status outcome = read();
  const ValueFile* const file = FindValueFile(state, ref.address.origin);
  trace.steps.push_back({.file = file != nullptr ? file->path().filename() : "(missing)",
                         .outcome = outcome.ok() ? TraceOutcome::kValueRead : TraceOutcome::kFailed,
                         .bytes_read = ref.stored_bytes,
                         .time = std::chrono::steady_clock::now() - start});
  return outcome;
}

Tracer::Tracer(const ReadContext& context, std::string_view key, ReadTrace& trace)
    : context_(context),
      key_(key),
      hash_(HashKey(key)),
      tombstone_(context.state.CoveringTombstone(key, context.point.sequence)),
      trace_(trace) {}

template <typename Entries>
TraceOutcome Tracer::OutcomeFor(const Entries& entries, TraceOutcome if_none) const {
  TraceOutcome outcome = if_none;
  entries.ForEachEntry([&](const Entry& entry) {
    const Visibility visibility = Classify(entry, context_.point, tombstone_);
    outcome = OutcomeOf(visibility);
    return visibility < Visibility::kValue;
  });
  return outcome;
}

void Tracer::SearchedMemtable(const Memtable& memtable) {
  TraceStep step{.outcome = TraceOutcome::kFilterSaidNo, .time = Clock::now() - step_start_};
  if (memtable.MayContain(hash_))
    step.outcome = OutcomeFor(memtable.Find(key_), TraceOutcome::kFalsePositive);
  Add(std::move(step));
}

void Tracer::RuledOut(const Candidate& candidate) {
  Add(TableStep(candidate, TraceOutcome::kFilterSaidNo));
}

void Tracer::SearchedBlock(const Candidate& candidate, size_t block, const BlockLease& lease) {
  TraceStep step =
      TableStep(candidate, context_.AsksFilterOf(candidate) ? TraceOutcome::kFalsePositive
                                                            : TraceOutcome::kAbsent);
  if (Row row; candidate.table->FindRow(block, lease, key_, hash_, row).value_or(false))
    step.outcome = OutcomeFor(row, step.outcome);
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
  const Version& version = *context_.state.version;
  while (next_run_ < version.runs().size()) {
    const auto [id, run] = version.runs()[next_run_++]->slice();
    const int level = id.level;
    const Run holding = Overlapping(run, {key_, key_});
    if (!holding.empty() && &holding.front()->table() == table) return;
    TraceStep& step = trace_.steps.emplace_back(TraceStep{.level = level});
    if (level == 0 && run.size() == 1) step.file = run.front()->table().file().path().filename();
  }
}

void Tracer::Add(TraceStep step) {
  trace_.steps.push_back(std::move(step));
  step_start_ = Clock::now();
}

}  // namespace siftdb::internal
