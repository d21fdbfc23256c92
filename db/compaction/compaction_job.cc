#include "db/compaction/compaction_job.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <future>
#include <iterator>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "db/compaction/filter_budget.h"
#include "db/compaction/insertions.h"
#include "db/compaction/job_context.h"
#include "db/compaction/value_collection.h"
#include "db/files/live_table.h"
#include "db/files/new_tables.h"
#include "db/format/settings.h"
#include "db/read/merging_iterator.h"
#include "db/read/run_iterator.h"
#include "db/read/visibility.h"
#include "db/version/run.h"
#include "db/version/sorted_run.h"
#include "siftdb/options.h"
#include "table/build/table_copier.h"
#include "table/format/table_filters.h"
#include "util/base/status.h"
#include "util/kv/key.h"
#include "util/sync/beside.h"

namespace siftdb::internal {
namespace {

absl::StatusOr<TableRef> WithNewFilters(const JobContext& job, const LiveTable& source,
                                        const FilterSpec& filter, Executor& executor) {
  NewTable table(job.tables);
  SIFTDB_ASSIGN_OR_RETURN(auto file, table.Create());
  TableCopier copier(std::move(file), table.id());
  SIFTDB_RETURN_IF_ERROR(
      copier.CopyWithNewFilters(source.table(), filter, executor, job.interruption));
  copier.properties().family = job.family;  // a linked table does not say
  SIFTDB_RETURN_IF_ERROR(copier.Finish());
  SIFTDB_ASSIGN_OR_RETURN(const TableRef copy, table.Open(copier.size_bytes()));
  return std::make_shared<LiveTable>(copy->handle(), source.range().smallest);
}

// The limit that makes parts of one size, near the usual, so that no sliver is left over.
uint64_t EvenPart(uint64_t whole, uint64_t usual) {
  const uint64_t parts = whole / (usual + usual / 4) + 1;
  return parts == 1 ? usual + usual / 2 : whole / parts + whole / parts / 8;
}

class MergeStep {
 public:
  MergeStep(const JobContext& job, const CompactionPlan& plan, const FilterSpec& filter)
      : job_(job), plan_(plan), filter_(filter) {}

  absl::Status Run(Executor& executor, VersionEdit& edit) {
    for (const RunSlice& input : plan_.inputs) runs_.push_back(input.tables);
    SIFTDB_RETURN_IF_ERROR(ChooseLowerTables());
    SIFTDB_RETURN_IF_ERROR(CutAtInsertions());
    KeepCutsOfFlushes();
    std::ranges::sort(cuts_);
    runs_.emplace_back(lower_);

    const SortedRuns& all = job_.state.version->runs();
    const Version older(
        SortedRuns(std::ranges::upper_bound(all, plan_.output.id, {}, &SortedRun::id), all.end()));
    std::vector<absl::StatusOr<MergeOutput>> outputs = RunSubcompactions(older, executor);
    // Damage stops only this family's compactions, so it must not hide a failure that stops all.
    for (const absl::StatusOr<MergeOutput>& written : outputs) {
      if (!absl::IsDataLoss(written.status())) SIFTDB_RETURN_IF_ERROR(written.status());
    }
    for (absl::StatusOr<MergeOutput>& written : outputs) {
      SIFTDB_RETURN_IF_ERROR(written.status());
      std::ranges::move(written->tables, std::back_inserter(edit.runs[plan_.output.id].added));
      std::ranges::move(written->value_files, std::back_inserter(edit.values.new_files));
    }
    for (const RunSlice& input : plan_.inputs) SIFTDB_RETURN_IF_ERROR(Consume(input, edit));
    return Consume({plan_.output.id, lower_}, edit);
  }

 private:
  DeletedRanges deleted() const {
    return {&job_.state.version->range_tombstones(), job_.readers.front().sequence};
  }

  // In key order. The first runs in this thread, and all have ended on return.
  std::vector<absl::StatusOr<MergeOutput>> RunSubcompactions(const Version& older,
                                                             Executor& executor) const {
    const auto write = [&](size_t part) {
      KeySpan keys{"", plan_.end};
      if (part > 0) keys.begin = plan_.splits[part - 1];
      if (part < plan_.splits.size()) keys.end = plan_.splits[part];
      return WriteMerged(job_, {.runs = runs_,
                                .keys = keys,
                                .older = older,
                                .level = plan_.output.id.level,
                                .filter = filter_,
                                .table_bytes = TableBytes(keys),
                                .table_keys = TableKeys(keys),
                                .cuts = cuts_,
                                .is_manual = plan_.is_manual});
    };
    std::vector<std::future<absl::StatusOr<MergeOutput>>> others;
    for (size_t part = 1; part <= plan_.splits.size(); ++part)
      others.push_back(RunBeside(executor, [&write, part] { return write(part); }));
    std::vector<absl::StatusOr<MergeOutput>> outputs;
    outputs.push_back(write(0));
    for (auto& other : others) outputs.push_back(other.get());
    return outputs;
  }

  // The plan goes by ranges. A table in whose range the inputs have no key stays as it is, and the
  // output is cut around it.
  absl::Status ChooseLowerTables() {
    MergingIterator upper({}, runs_, {}, deleted());
    for (const LiveTable* table : plan_.output.tables) {
      upper.Seek(table->range().smallest);
      const bool is_overlapped = upper.valid() && upper.key() <= table->range().largest &&
                                 (!plan_.end.has_value() || upper.key() < *plan_.end);
      if (is_overlapped || table->file_bytes() < job_.sizes.small_bytes()) {
        lower_.push_back(table);
      } else {
        cuts_.emplace_back(table->range().smallest);
      }
    }
    return upper.status();
  }

  // Flushes that were each too small to be cut may add up to a long insertion. The largest input
  // stands for them all.
  absl::Status CutAtInsertions() {
    if (lower_.empty()) return absl::OkStatus();
    const auto bytes_of = [&](internal::Run run) { return BytesWithin(run, {"", plan_.end}); };
    const internal::Run largest = *std::ranges::max_element(runs_, {}, bytes_of);
    uint64_t all_bytes = 1;
    for (const internal::Run run : runs_) all_bytes += bytes_of(run);
    const RunTotals totals = TotalsOf(largest);
    const uint64_t part_bytes = std::max(job_.sizes.small_bytes() * bytes_of(largest) / all_bytes,
                                         kLeastKeysInPart * totals.bytes / (totals.keys + 1));
    std::vector<std::string> marks;
    for (std::optional<std::string> mark(RangeOf(largest).smallest);
         mark.has_value() && (!plan_.end.has_value() || *mark < *plan_.end);
         mark = KeyBytesAfter(largest, marks.back(), part_bytes))
      marks.push_back(*std::move(mark));
    SIFTDB_ASSIGN_OR_RETURN(std::vector<std::string> cuts,
                            FindInsertions(marks, std::array{plan_.output.tables}));
    std::ranges::move(cuts, std::back_inserter(cuts_));
    return absl::OkStatus();
  }

  // Cuts where a flush has cut its run. That leaves gaps that the next flushes fit into.
  void KeepCutsOfFlushes() {
    for (const auto& [id, tables] : plan_.inputs) {
      if (id == plan_.output.id) continue;  // a join, which is there to undo cuts
      // A run that is larger than any flush was cut only by size.
      const RunTotals& run = job_.state.version->Find(id)->totals();
      if (id.level > 0 || run.tables == 1 || run.bytes / 3 >= job_.sizes.table_bytes ||
          run.keys / 2 >= job_.sizes.table_keys())
        continue;
      for (const LiveTable* table : tables) {
        if (table->file_bytes() < job_.sizes.small_bytes()) continue;
        if (!table->is_trimmed()) cuts_.emplace_back(table->range().smallest);
        cuts_.push_back(KeyAfter(table->range().largest));
      }
    }
  }

  uint64_t TableBytes(const KeySpan& keys) const {
    if (plan_.output.id.level == 0) return NewRun::kAnySize;
    uint64_t bytes = 0;
    for (const auto run : runs_) bytes += BytesWithin(run, keys);
    return EvenPart(bytes, job_.sizes.table_bytes);
  }

  uint64_t TableKeys(const KeySpan& keys) const {
    if (filter_.bits_per_key <= 0) return NewRun::kAnySize;
    double count = 0;
    for (const auto run : runs_) count += KeysWithin(run, keys);
    return EvenPart(static_cast<uint64_t>(count), job_.sizes.table_keys());
  }

  // Removes the tables, but for what lies past the end of the step.
  absl::Status Consume(const RunSlice& input, VersionEdit& edit) const {
    VersionEdit::Change& change = edit.runs[input.id];
    change.removed.insert(change.removed.end(), input.tables.begin(), input.tables.end());
    if (input.tables.empty() || !plan_.end.has_value() ||
        RangeOf(input.tables).largest < *plan_.end)
      return absl::OkStatus();
    RunIterator rest(input.tables.last(1), {}, deleted());
    rest.Seek(*plan_.end);
    if (rest.valid())
      change.added.push_back(
          std::make_shared<LiveTable>(input.tables.back()->handle(), rest.key()));
    return rest.status();
  }

  const JobContext& job_;
  const CompactionPlan& plan_;
  const FilterSpec filter_;
  std::vector<internal::Run> runs_;
  std::vector<const LiveTable*> lower_;
  std::vector<std::string> cuts_;
};

}  // namespace

absl::StatusOr<VersionEdit> RunCompaction(const JobContext& job, const CompactionPlan& plan,
                                          Executor& executor) {
  VersionEdit edit;
  if (plan.action == CompactionAction::kCollect) {
    edit.values.collected = plan.value_files;
    SIFTDB_ASSIGN_OR_RETURN(edit.values.collected_into, CopyLiveValues(job, plan.value_files));
    return edit;
  }
  const FamilyOptions& options = job.state.options();
  const int level = plan.output.id.level;
  const FilterSpec filter = FilterForCompaction(options.filter, plan, *job.state.version);
  if (plan.action == CompactionAction::kMerge) {
    SIFTDB_RETURN_IF_ERROR(MergeStep(job, plan, filter).Run(executor, edit));
    return edit;
  }

  for (const RunSlice& input : plan.inputs) {
    TableRef table = input.tables.front()->shared_from_this();
    const bool is_move = plan.action == CompactionAction::kMove;
    if (is_move && table->properties().codec != CodecFor(options, level)) {
      const CompactionPlan alone{{input}, {plan.output.id}};
      SIFTDB_RETURN_IF_ERROR(MergeStep(job, alone, filter).Run(executor, edit));
      continue;
    }
    edit.runs[input.id].removed.push_back(table.get());
    if (plan.action == CompactionAction::kDrop) continue;
    if (plan.action == CompactionAction::kRefilter ||
        (is_move && !SuitsLevel(table->properties(), filter,
                                FilterSpecFor(options.filter, level).bits_per_key))) {
      SIFTDB_ASSIGN_OR_RETURN(table, WithNewFilters(job, *table, filter, executor));
    }
    edit.runs[plan.output.id].added.push_back(std::move(table));
  }
  return edit;
}

}  // namespace siftdb::internal
