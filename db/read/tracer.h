// Writes down the steps of one lookup as it takes them. It looks at what a step found a second
// time, off the clock, so that a lookup which is not traced keeps no hints.

#ifndef SIFTDB_DB_READ_TRACER_H_
#define SIFTDB_DB_READ_TRACER_H_

#include <chrono>
#include <cstddef>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "db/read/lookup.h"
#include "db/version/read_state.h"
#include "db/version/table_locator.h"
#include "memtable/memtable.h"
#include "siftdb/trace.h"
#include "table/read/table.h"
#include "util/base/hash.h"
#include "util/cache/block.h"
#include "util/kv/entry.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

// Adds the step of `read`, which follows that reference.
absl::Status TraceValueRead(const ReadState& state, ValueRef ref,
                            absl::FunctionRef<absl::Status()> read, ReadTrace& trace);

class Tracer {
 public:
  // All three must outlive it.
  Tracer(const ReadContext& context, std::string_view key, ReadTrace& trace);

  // Each is called when its step has been taken.
  void SearchedMemtable(const Memtable& memtable);
  void RuledOut(const Candidate& candidate);
  void SearchedBlock(const Candidate& candidate, size_t block, const BlockLease& lease);
  void Failed(const Candidate& candidate);
  // The lookup came to the end of the family.
  void PassedAllRuns();

 private:
  using Clock = std::chrono::steady_clock;

  TraceStep TableStep(const Candidate& candidate, TraceOutcome outcome);
  void PassRunsBefore(const Table* table);
  template <typename Entries>
  TraceOutcome OutcomeFor(const Entries& entries, TraceOutcome if_none) const;
  void Add(TraceStep step);

  const ReadContext& context_;
  const std::string_view key_;
  const KeyHash hash_;
  const Sequence tombstone_;
  ReadTrace& trace_;
  size_t next_run_ = 0;
  Clock::time_point step_start_ = Clock::now();
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_TRACER_H_
