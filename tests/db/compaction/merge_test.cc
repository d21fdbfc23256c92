// The merged stream of keys, and the tables that it becomes.

#include "db/compaction/compaction_iterator.h"
#include "db/compaction/compaction_job.h"
#include "db/compaction/flush_job.h"
#include "db/compaction/level_picker.h"
#include "db/read/merging_iterator.h"

#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "tests/db/version/version_fixture.h"
#include "tests/support/inline_executor.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

using namespace internal;

class AnyMergeCursor final : public AnyCursor {
 public:
  explicit AnyMergeCursor(MergingIterator cursor) : cursor_(std::move(cursor)) {}

  void Seek(std::string_view key) override { cursor_.Seek(key); }
  void SeekBefore(std::optional<std::string_view> key) override { cursor_.SeekBefore(key); }

  // A merge turns round by seeking.
  void Step(Direction direction) override {
    if (direction == cursor_.direction()) return cursor_.Advance();
    const std::string key(cursor_.key());
    direction == Direction::kForward ? Seek(KeyAfter(key)) : SeekBefore(key);
  }

  std::optional<EntryModel::value_type> Current() const override {
    EXPECT_OK(cursor_.status());
    if (!cursor_.valid()) return std::nullopt;
    return {{std::string(cursor_.key()), EntriesOf(cursor_)}};
  }

 private:
  MergingIterator cursor_;
};

class MergeTest : public VersionFixture {
 protected:
  // Spreads each key's entries over two memtables and four runs, the older the further down.
  void Spread(const EntryModel& model, ModelGenerator& random) {
    std::vector<EntryModel> sources(6);
    for (const auto& [key, entries] : model) {
      size_t source = 0;
      for (const OwnedEntry& entry : entries) {
        source += random.Below(sources.size() - source);
        sources[source][key].push_back(entry);
      }
    }
    memtables_.clear();
    for (size_t source = 0; source < 2; ++source) {
      const auto memtable = std::make_shared<Memtable>(1024);
      AddEntries(sources[source], *memtable);
      memtables_.push_back(memtable);
    }
    runs_.clear();
    for (size_t source = 2; source < sources.size(); ++source) {
      runs_.push_back(CutIntoTables(sources[source], random));
    }
  }

  std::vector<TableRef> CutIntoTables(EntryModel model, ModelGenerator& random) {
    std::vector<TableRef> tables;
    for (EntryModel part; !model.empty();) {
      part.insert(model.extract(model.begin()));
      if (model.empty() || random.OneIn(20)) tables.push_back(MakeTable(std::exchange(part, {})));
    }
    return tables;
  }

  MergingIterator Cursor() {
    pointers_.clear();
    for (const std::vector<TableRef>& run : runs_) pointers_.push_back(PointersTo(run));
    return {memtables_, std::vector<internal::Run>(pointers_.begin(), pointers_.end()), {}, {}};
  }

  // With a snapshot before every write, all survives.
  absl::StatusOr<std::vector<TableRef>> MergeAll(uint64_t write_count, Interruption interruption,
                                                 size_t threads) {
    std::vector<ReadPoint> readers(write_count + 1);
    for (uint64_t moment = 0; moment <= write_count; ++moment)
      readers[moment].sequence = Sequence{moment};
    cache_->file_numbers().SkipTo(FileNumber{9000});
    ReadState state;
    state.version = std::make_shared<Version>();
    state.settings =
        std::make_shared<FamilySettings>(FamilySettings{{.large_value_size = SIZE_MAX}});
    const JobContext job{FamilyId::kDefault,    state,       readers, *cache_,
                         TargetSizes(16 << 10), interruption};
    SIFTDB_ASSIGN_OR_RETURN(const FlushOutput flushed, RunFlush(job, memtables_, FlushCuts::kNone));

    VersionEdit inputs;
    inputs.runs[{0}].added = flushed.tables;
    for (size_t i = 0; i < runs_.size(); ++i)
      inputs.runs[{static_cast<int>(i) + 1}].added = runs_[i];
    state.version = std::make_shared<Version>(Version().RunsAfter(inputs));
    // In steps, each of which trims the tables that go on past it.
    InlineExecutor executor;
    while (state.version->runs().front()->id().level < kLastLevel) {
      std::string_view start = RangeOf(state.version->runs().front()->tables()).smallest;
      for (const auto& run : state.version->runs()) {
        if (run->id().level < kLastLevel) start = std::min(start, RangeOf(run->tables()).smallest);
      }
      const CompactionPlan step =
          PlanMergeStep(*state.version, {0}, start, std::nullopt, {kLastLevel}, job.sizes, threads);
      subcompactions_ = std::max(subcompactions_, step.splits.size() + 1);
      SIFTDB_ASSIGN_OR_RETURN(const VersionEdit edit, RunCompaction(job, step, executor));
      state.version = std::make_shared<Version>(state.version->RunsAfter(edit));
    }
    std::vector<TableRef> tables;
    for (const LiveTable* table : state.version->TablesOf({kLastLevel}))
      tables.push_back(table->shared_from_this());
    return tables;
  }

  size_t subcompactions_ = 0;  // the most in one step
  std::vector<std::shared_ptr<const Memtable>> memtables_;
  std::vector<std::vector<TableRef>> runs_;
  std::vector<std::vector<const LiveTable*>> pointers_;
};

TEST_F(MergeTest, TheCursorGivesEachKeyOnceWithAllOfItsEntries) {
  for (uint64_t seed = 0; seed < 24; ++seed) {
    ModelGenerator random(seed);
    const EntryModel model = RandomEntries(random, 2 * seed * seed);
    Spread(model, random);
    AnyMergeCursor cursor(Cursor());
    EXPECT_TRUE(WalksLike(cursor, model, random)) << "seed " << seed;
  }
}

// Going on without one source would bring back whatever that source hides.
TEST_F(MergeTest, AnErrorInOneSourceStopsTheCursorForGood) {
  ModelGenerator random(1);
  Spread(EvenKeys(400, 10), random);
  const TableRef victim = runs_[1].at(1);
  files_.WriteFile(PathOf(victim->number()), "");

  MergingIterator cursor = Cursor();
  for (cursor.Seek(""); cursor.valid(); cursor.Advance()) {
    ASSERT_LT(cursor.key(), victim->range().smallest);
  }
  cursor.SeekBefore(std::nullopt);
  EXPECT_FALSE(cursor.valid());
  EXPECT_TRUE(HasCode(cursor.status(), absl::StatusCode::kDataLoss, PathOf(victim->number())));
}

// The parameter is how many threads a step may use.
class MergeStepsTest : public MergeTest, public testing::WithParamInterface<size_t> {};

TEST_P(MergeStepsTest, WritesOneRunWithoutSplittingAKey) {
  ModelGenerator random(1);
  const EntryModel model = RandomEntries(random, 1000);
  Spread(model, random);
  ASSERT_OK_AND_ASSIGN(const std::vector<TableRef> tables,
                       MergeAll(
                           1000, [] { return absl::OkStatus(); }, GetParam()));
  EXPECT_EQ(subcompactions_, GetParam());
  EXPECT_GT(tables.size(), 2);
  ASSERT_TRUE(IsRun(PointersTo(tables)));
  memtables_.clear();
  runs_ = {tables};
  AnyMergeCursor cursor(Cursor());
  EXPECT_TRUE(WalksLike(cursor, model, random));
}

TEST_P(MergeStepsTest, AnInterruptedMergeLeavesNoFile) {
  ModelGenerator random(1);
  Spread(RandomEntries(random, 1000), random);
  const size_t file_count = files_.Files().size();
  const auto result = MergeAll(
      1000,
      [&] {
        return files_.Files().size() > file_count + 2 ? absl::CancelledError() : absl::OkStatus();
      },
      GetParam());
  EXPECT_TRUE(HasCode(result, absl::StatusCode::kCancelled));
  EXPECT_EQ(files_.Files().size(), file_count);
}

INSTANTIATE_TEST_SUITE_P(Widths, MergeStepsTest, testing::Values(1, 2, 3),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace siftdb::test
