// What compactions write and hold back, by the counters, and how they run side by side.

#include <atomic>
#include <future>
#include <map>
#include <string>
#include <vector>

#include "db/api/open.h"
#include "db/compaction/policy.h"
#include "db/compaction/tier_picker.h"
#include "db/engine/engine.h"
#include "db/format/file_names.h"
#include "gtest/gtest.h"
#include "tests/db/api/io_gate.h"
#include "tests/db/features/fixture.h"
#include "tests/support/inline_executor.h"

namespace siftdb::test {
namespace {

using namespace std::chrono_literals;

constexpr size_t kBufferBytes = 256 << 10;

class CompactionTest : public FeatureTest {
 protected:
  void SetUp() override { ASSERT_OK(Reopen({.write_buffer_size = kBufferBytes})); }

  uint64_t rewritten() const { return db_->GetStats().compaction_bytes_written; }
  uint64_t flushed() const { return db_->GetStats().flush_bytes_written; }

  absl::Status IngestUnder(KeySpace& space, const std::string& prefix, uint64_t count,
                           bool link = false) {
    std::vector<std::string> keys(count);
    for (uint64_t i = 0; i < count; ++i) keys[i] = prefix + NumberedKey(i);
    return IngestKeys(space, keys, link);
  }

  absl::Status IngestKeys(KeySpace& space, const std::vector<std::string>& keys,
                          bool link = false) {
    const auto memory = std::make_shared<MemoryFileSystem>();
    SIFTDB_ASSIGN_OR_RETURN(TableWriter writer, TableWriter::Create("/t", {.file_system = memory}));
    for (const std::string& key : keys)
      SIFTDB_RETURN_IF_ERROR(writer.Put(key, model_[key] = random_.Bytes(100)));
    SIFTDB_RETURN_IF_ERROR(writer.Finish());
    const std::string path = "/in/" + std::to_string(++files_ingested_);
    files_.WriteFile(
        path, ReadWholeFile(*internal::FileSystem::Of(memory.get()).OpenDirectory("/").value(), "t")
                  .value());
    return space.Ingest({path}, {.link = link});
  }

  int files_ingested_ = 0;
};

TEST_F(CompactionTest, CompactNeedsLittleRoomAndASecondCallWritesNothing) {
  ASSERT_OK(Fill(0, 30'000));
  ASSERT_OK(db_->Compact());
  ASSERT_OK(Fill(0, 300, 100));
  ASSERT_OK(db_->Flush());
  const uint64_t before = files_.UsedBytes();
  files_.SetCapacity(before + before * 15 / 100);
  ASSERT_OK(db_->Compact());
  EXPECT_EQ(db_->GetStats().sorted_runs, 1);
  const uint64_t written = rewritten();
  ASSERT_OK(db_->Compact());
  EXPECT_EQ(rewritten(), written);
  EXPECT_OK(MatchesModel());
}

TEST_F(CompactionTest, CompactReportsProgressAndCanBeCancelled) {
  ASSERT_OK(Fill(0, 10'000));
  ASSERT_OK(db_->Compact());
  ASSERT_OK(Fill(0, 1000, 10));
  std::vector<Progress> told;
  const auto stop_after = [&](size_t steps) {
    return [&, steps](const Progress& progress) {
      told.push_back(progress);
      return told.size() < steps;
    };
  };
  EXPECT_TRUE(HasCode(db_->Compact(stop_after(3)), Code::kCancelled));
  ASSERT_EQ(told.size(), 3);
  EXPECT_TRUE(0 < told[0].done_bytes && told[0].done_bytes < told[2].done_bytes &&
              told[2].done_bytes < told[2].total_bytes);
  EXPECT_OK(MatchesModel());
  ASSERT_OK(db_->Compact(stop_after(1000)));
  EXPECT_EQ(told.back().done_bytes, told.back().total_bytes);
}

TEST_F(CompactionTest, OnlyTheTablesThatReallyOverlapAreRewritten) {
  ASSERT_OK(Fill(0, 30'000));
  ASSERT_OK(db_->Compact());
  const uint64_t before = rewritten();
  ASSERT_OK(Fill(0, 2, 29'999));
  ASSERT_OK(db_->Compact());
  EXPECT_LT(rewritten() - before, 2 * kBufferBytes);
  EXPECT_OK(MatchesModel());
}

TEST_F(CompactionTest, OrderedStreamsBesideAHotKeyAreWrittenOnce) {
  for (const auto& [streams, hot, ascends] :
       {std::tuple(1, "a", true), {1, "z", true}, {4, "m", true}, {3, "m", false}}) {
    ASSERT_OK(Recreate({.write_buffer_size = kBufferBytes}));
    for (uint64_t i = 0; i < 60'000; ++i) {
      ASSERT_OK(Store("s" + std::to_string(i % streams) + NumberedKey(ascends ? i : 99'999 - i),
                      random_.Bytes(100)));
      if (i % 50 == 0) {
        ASSERT_OK(Store(hot, NumberedKey(i)));
      }
    }
    ASSERT_OK(Settle());
    EXPECT_LT(rewritten(), flushed() / 4) << streams << " streams beside " << hot;
    EXPECT_OK(MatchesModel());
  }
}

TEST_F(CompactionTest, ARandomFillIsRewrittenSeldomAndLeavesFewRuns) {
  ASSERT_OK(Recreate({.write_buffer_size = kMinWriteBufferBytes}));
  for (const auto& [flushes, most_rewrites] : {std::pair(12U, 0.7), {31U, 1.7}, {120U, 3.2}}) {
    while (db_->GetStats().flushes < flushes) {
      for (int i = 0; i < 100; ++i) ASSERT_OK(Store(random_.Bytes(16), random_.Bytes(100)));
      ASSERT_LE(db_->GetStats().sorted_runs, internal::kLevel0CompactionRuns + 2);
    }
    EXPECT_LT(static_cast<double>(rewritten()) / static_cast<double>(flushed()), most_rewrites)
        << flushes;
  }
  EXPECT_OK(MatchesModel());
}

TEST_F(CompactionTest, AReadOnlyPhaseMergesTheRunsAndTheMemtable) {
  for (const bool seeks : {true, false}) {
    ASSERT_OK(Recreate({.write_buffer_size = 16 * kBufferBytes}));
    for (uint64_t run = 0; run < 5; ++run) {
      ASSERT_OK(db_->Flush());
      for (uint64_t i = 0; i < 3000; ++i)
        ASSERT_OK(Store(NumberedKey(i * 5 + run), random_.Bytes(100)));
    }
    const auto read = [&](uint64_t count) {
      Iterator iterator = db_->NewIterator();
      const std::string absent = NumberedKey(7000) + "/";
      for (uint64_t i = 0; i < count; ++i)
        seeks ? iterator.Seek(absent) : db_->Get(absent + std::to_string(i)).IgnoreError();
      return db_->WaitForCompactions();
    };
    ASSERT_OK(read(100));
    EXPECT_EQ(db_->GetStats().sorted_runs, 4);
    ASSERT_OK(read(seeks ? 5000 : 250'000));
    EXPECT_EQ(db_->GetStats().sorted_runs, 1);
    EXPECT_EQ(db_->GetStats().levels.back().keys, 15'000);
    EXPECT_OK(MatchesModel());
  }
}

TEST(FlushPolicyTest, ALargeMemtableIsDueOnceWritesHavePaused) {
  using namespace internal;
  SimulatedFileSystem files;
  ASSERT_OK_AND_ASSIGN(
      const auto engine,
      Engine::Open("/db", {},
                   {.file_system = &files, .executor = std::make_shared<InlineExecutor>()}));
  const std::shared_ptr<ColumnFamily> family = engine->families().Find(kDefaultFamily);
  uint64_t keys = 0;
  const auto put = [&](int count) {
    const std::string value(1000, 'v');
    while (count-- > 0)
      EXPECT_OK(
          engine->writer().Write(*family, {EntryKind::kValue, NumberedKey(++keys), value}, {}));
  };
  FlushPolicy policy;
  const auto answers = [&](int periods, bool someone_waits) {
    std::string said;
    while (periods-- > 0)
      said += policy.IsDue(*family, *family->state(), {}, someone_waits) ? 'y' : 'n';
    return said;
  };
  put(4000);
  EXPECT_EQ(answers(4, false), "nnnn");
  put(5000);
  EXPECT_EQ(answers(4, true), "nnnn");
  put(1);
  EXPECT_EQ(answers(2, false), "nn");
  put(1);
  EXPECT_EQ(answers(3, false), "nny");

  put(1);
  std::string while_read;
  for (int period = 0; period <= 30; ++period) {
    family->state()->counts->events.Add(ReadEvent::kCacheHit);
    while_read += answers(1, false);
  }
  EXPECT_EQ(while_read, std::string(30, 'n') + 'y');
}

TEST_F(CompactionTest, LookupsBetweenFlushesMergeNothing) {
  for (uint64_t run = 0; run + 1 < internal::kLevel0CompactionRuns; ++run) {
    for (uint64_t i = 0; i < 100; ++i) ASSERT_OK(Store(NumberedKey(i * 10 + run), "value"));
    ASSERT_OK(db_->Flush());
    // Those of all rounds would pay for a merge, even of a family that is being written.
    for (int i = 0; i < 200'000; ++i) db_->Get(NumberedKey(509) + std::to_string(i)).IgnoreError();
  }
  EXPECT_EQ(rewritten(), 0);
}

TEST_F(CompactionTest, AnIngestGoesToTheLowestLevelWhereItFitsAndIsNotRewritten) {
  ASSERT_OK(Store("a", ""));
  ASSERT_OK(Store("z", ""));
  ASSERT_OK(IngestUnder(*db_, "m", 5000));
  EXPECT_EQ(db_->GetStats().levels.back().tables, 1);
  for (int gap = 1; gap <= 8; ++gap)
    ASSERT_OK(IngestUnder(*db_, "m" + NumberedKey(gap * 500) + "/", 300));
  ASSERT_OK(Settle());
  EXPECT_EQ(rewritten(), 0);
  ASSERT_OK(IngestUnder(*db_, "m", 1000));  // over older keys, so it stays above them
  EXPECT_OK(MatchesModel());
  ASSERT_OK(Reopen());
  EXPECT_OK(MatchesModel());
}

TEST_F(CompactionTest, IngestedKeysExpireLikeAnyOtherWrite) {
  for (const bool link : {false, true}) {
    for (const bool compact : {false, true}) {
      ASSERT_OK(Recreate({.time_to_live = 10ms}));
      ASSERT_OK(db_->Put(NumberedKey(1), "older", {.time_to_live = kForever}));
      ASSERT_OK(IngestUnder(*db_, "", 100, link));
      ASSERT_OK(compact ? db_->Compact() : db_->RebuildFilters({.bits_per_key = 5}));
      clock_.Advance(9ms);
      ASSERT_OK(Reopen({.time_to_live = kForever}));
      EXPECT_OK(MatchesModel());
      clock_.Advance(1ms);
      EXPECT_EQ(Listing(*db_), "");
      ASSERT_OK(db_->Compact());
      EXPECT_EQ(BytesOnDisk(".sst"), 0);
    }
  }
}

TEST_F(CompactionTest, DeletingEmptyRangesRewritesNothing) {
  ASSERT_OK(Fill(0, 10'000));
  ASSERT_OK(db_->Compact());
  const uint64_t before = rewritten();
  for (uint64_t i = 0; i < 10'000; ++i)
    ASSERT_OK(db_->DeleteRange(NumberedKey(i) + "/", NumberedKey(i) + "0"));
  ASSERT_OK(Settle());
  EXPECT_EQ(rewritten(), before);
  EXPECT_EQ(db_->GetStats().range_deletions, 0);
}

TEST_F(CompactionTest, AFewLargeValuesGiveTheirSpaceBackWhenDeletedOrOverwritten) {
  for (const bool deletes : {true, false}) {
    ASSERT_OK(Recreate({.write_buffer_size = kBufferBytes}));
    for (uint64_t i = 0; i < 10'000; ++i)
      ASSERT_OK(Store(NumberedKey(i), random_.Bytes(i % 200 == 0 ? 50'000 : 100)));
    ASSERT_OK(db_->Compact());
    for (uint64_t i = 0; i < 10'000; i += 200)
      ASSERT_OK(deletes ? db_->Delete(NumberedKey(i)) : db_->Put(NumberedKey(i), ""));
    ASSERT_OK(db_->WaitForCompactions());
    EXPECT_LT(files_.UsedBytes(), 10'000 * 116 * 13 / 10);
  }
}

TEST_F(CompactionTest, CheckpointsGiveATableTheSameName) {
  ASSERT_OK(Fill(0, 5000));
  ASSERT_OK(db_->DeleteRange(NumberedKey(10), NumberedKey(20)));
  ASSERT_OK(Settle());
  ASSERT_OK(db_->Checkpoint("/a"));
  ASSERT_OK(db_->Put("k", "only in memory"));
  ASSERT_OK(db_->Checkpoint("/b"));
  const auto files = files_.Files();
  int tables = 0;
  for (const auto& [path, contents] : files) {
    if (path.parent_path() != "/a" || path.extension() != ".sst") continue;
    ++tables;
    EXPECT_TRUE(files.contains("/b" / path.filename()) &&
                files.at("/b" / path.filename()) == contents)
        << path;
  }
  EXPECT_GT(tables, 2);
}

TEST_F(CompactionTest, CheckpointsByReadersNeverGiveANameToOtherContents) {
  for (const std::string copy : {"/a", "/b"}) {
    ASSERT_OK(db_->Put("k", copy));
    ASSERT_OK(db_->Put("large", std::string(5000, copy.back())));
    ASSERT_OK_AND_ASSIGN(const auto reader, OpenAt("/db", {.read_only = true}));
    ASSERT_OK(reader->Checkpoint(copy));
  }
  ASSERT_OK(db_->Flush());
  ASSERT_OK(db_->Checkpoint("/c"));
  std::map<std::filesystem::path, std::string> by_name;
  for (const auto& [path, contents] : files_.Files()) {
    if (!internal::FileName::Parse(path.filename().native()).has_value()) continue;
    EXPECT_TRUE(by_name.emplace(path.filename(), contents).first->second == contents) << path;
  }
  EXPECT_GE(by_name.size(), 9);
}

using TableSizeTest = FeatureTest;

// Building a table's filter takes memory by its keys.
TEST_F(TableSizeTest, TinyKeysMakeEvenTablesWithABoundedNumberOfKeys) {
  constexpr uint64_t kKeys = 450'000;
  ASSERT_OK(Reopen({.write_buffer_size = 4 << 20}));
  for (uint64_t i = 0; i < kKeys; ++i) ASSERT_OK(db_->Put(NumberedKey(i * 7919 % kKeys), ""));
  ASSERT_OK(db_->Compact());
  const Stats stats = db_->GetStats();
  EXPECT_EQ(stats.levels.back().keys, kKeys);
  EXPECT_GE(kKeys / stats.tables, 60'000);
  EXPECT_LE(kKeys / stats.tables, 125'000);
}

// On real threads, with a compaction of the default family held in its first read.
class HeldCompactionTest : public SimulatedFixture {
 protected:
  void SetUp() override {
    const auto note = [this](const Event& event) {
      if (event.stall_cause == StallCause::kLevel0Full)
        owed_when_stopped_ = event.compaction_debt_bytes;
    };
    const Options options = {.write_buffer_size = kMinWriteBufferBytes, .on_event = note};
    ASSERT_OK_AND_ASSIGN(
        db_,
        internal::OpenDatabase("/db", options, {.file_system = &files_, .background_threads = 8}));
    ASSERT_OK(Fill(0, 3000));
    ASSERT_OK(db_->Compact());
    ASSERT_OK(Fill(0, 30, 100));
    ASSERT_OK(db_->Flush());
    gate_.emplace(files_, [old = files_.Files()](const Io& io) {
      return IsTableRead(io) && old.contains(io.path);
    });
    compacted_ = std::async(std::launch::async, [this] { return db_->Compact({}, {}); });
    gate_->WaitUntilReached();
  }

  void TearDown() override {
    gate_.reset();
    EXPECT_OK(compacted_.get());
    EXPECT_OK(MatchesModel());
    db_.reset();
  }

  std::optional<IoGate> gate_;
  std::future<absl::Status> compacted_;
  std::atomic<uint64_t> owed_when_stopped_ = 0;
};

TEST_F(HeldCompactionTest, OtherFamiliesAreFlushedAndCompactedMeanwhile) {
  Family other = db_->CreateFamily("other", {.write_buffer_size = kMinWriteBufferBytes}).value();
  for (int i = 0; i < 20'000; ++i)
    ASSERT_OK(other.Put(NumberedKey(random_.Below(5000)), random_.Bytes(100)));
  ASSERT_OK(other.Compact());
  EXPECT_EQ(other.GetStats().sorted_runs, 1);
  ASSERT_OK(db_->DropFamily("other"));
}

TEST_F(HeldCompactionTest, AStoppedWriterHoldsUpNoOtherFamilysAndIsToldWhy) {
  Family other = db_->CreateFamily("other").value();
  auto writer = std::async(std::launch::async, [this] {
    absl::Status outcome;
    for (int round = 0; round < 7; ++round) outcome.Update(Fill(0, 3000));
    return outcome;
  });
  while (db_->GetStats().sorted_runs <= internal::kLevel0StopRuns) std::this_thread::sleep_for(1ms);
  EXPECT_EQ(writer.wait_for(50ms), std::future_status::timeout);
  EXPECT_OK(other.Put("k", "v", {.sync = true}));
  EXPECT_OK(other.Flush());
  EXPECT_EQ(other.GetStats().compaction_stall_time.count(), 0);
  gate_->Open();
  EXPECT_OK(writer.get());
  EXPECT_GT(db_->GetStats().compaction_stall_time.count(), 0);
  EXPECT_GT(owed_when_stopped_, 0);
}

// On real threads, with level 0 one flush short of being swept.
class SubcompactionThreadsTest : public SimulatedFixture {
 protected:
  void SetUp() override {
    ASSERT_OK_AND_ASSIGN(db_,
                         internal::OpenDatabase("/db", {.write_buffer_size = kMinWriteBufferBytes},
                                                {.file_system = &files_, .background_threads = 8}));
    for (uint64_t run = 0; run < internal::kLevel0CompactionRuns; ++run) {
      ASSERT_OK(db_->Flush());
      ASSERT_OK(Fill(run, 300, internal::kLevel0CompactionRuns));
    }
    ASSERT_EQ(db_->GetStats().compactions, 0);
  }

  static bool CreatesTable(const Io& io) {
    return io.kind == IoKind::kCreate && io.path.extension() == ".sst";
  }
};

TEST_F(SubcompactionThreadsTest, OthersGoOnWhileOneIsHeldAndNoneLandsAlone) {
  std::atomic<int> created = 0;
  IoGate gate(files_, [&](const Io& io) { return CreatesTable(io) && ++created == 2; });
  ASSERT_OK(db_->Flush());
  while (created < 4) std::this_thread::sleep_for(1ms);
  EXPECT_OK(MatchesModel());
  EXPECT_EQ(db_->GetStats().compactions, 0);
  gate.Open();
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_EQ(db_->GetStats().sorted_runs, 1);
  EXPECT_OK(MatchesModel());
  db_.reset();
}

TEST_F(SubcompactionThreadsTest, OneThatFailsTakesTheOthersTablesWithIt) {
  files_.SetFault(Fault{.matches = CreatesTable, .skip = 2});
  db_->Flush().IgnoreError();  // the compaction may fail before it returns
  EXPECT_FALSE(db_->WaitForCompactions().ok());
  EXPECT_OK(MatchesModel());
  db_.reset();
  const auto is_table = [](const auto& file) { return file.first.extension() == ".sst"; };
  EXPECT_EQ(std::ranges::count_if(files_.Files(), is_table), internal::kLevel0CompactionRuns);
}

TEST_F(SubcompactionThreadsTest, DamageInTheFirstDoesNotHideAnothersFailedWrite) {
  for (auto [path, bytes] : files_.Files()) {
    if (path.extension() != ".sst") continue;
    bytes[10] ^= 1;
    files_.WriteFile(path, bytes);
  }
  files_.SetFault(Fault{.matches = CreatesTable, .skip = 1});
  db_->Flush().IgnoreError();  // the compaction may fail before it returns
  db_->WaitForCompactions().IgnoreError();
  EXPECT_TRUE(HasCode(db_->GetStats().write_error, Code::kInternal, "Input/output error"));
  db_.reset();
}

TEST_F(CompactionTest, StreamsThatAreFlushedInSmallLotsCostNoMoreAsTheyGrow) {
  for (uint64_t i = 1; i <= 30'000; ++i) {
    ASSERT_OK(Store(std::to_string(i % 3) + NumberedKey(i), random_.Bytes(100)));
    ASSERT_OK(i % 80 == 0 ? db_->Flush() : absl::OkStatus());
  }
  EXPECT_LT(rewritten(), 1.6 * flushed());
  EXPECT_OK(MatchesModel());
}

TEST_F(CompactionTest, AReaderKeepsNoPagesOfAMemtableThatHasBeenFlushed) {
  ASSERT_OK(Recreate({.large_value_size = SIZE_MAX}));
  for (uint64_t i = 0; i < 1000; ++i) ASSERT_OK(db_->Put(NumberedKey(i), std::string(10'000, 'v')));
  ASSERT_OK_AND_ASSIGN(const auto reader, OpenAt("/db", {.read_only = true}));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(reader->Refresh());
  EXPECT_LT(reader->GetStats().memtable_bytes, 1 << 20);
}

TEST_F(CompactionTest, AFlushedMemtablesPagesServeTheNextUntilSomeoneWaits) {
  constexpr uint64_t kMegabyte = 1 << 20;
  ASSERT_OK(Recreate({.large_value_size = SIZE_MAX}));
  const auto memory_after_puts = [&](uint64_t count) {
    for (uint64_t i = 0; i < count; ++i)
      EXPECT_OK(db_->Put(NumberedKey(i), std::string(10'000, 'v'), {.skip_log = true}));
    return db_->GetStats().memtable_bytes;
  };
  const uint64_t full = memory_after_puts(1600);
  ASSERT_OK(db_->Flush());
  EXPECT_GT(memory_after_puts(0), 12 * kMegabyte);
  EXPECT_EQ(memory_after_puts(1600), full);
  ASSERT_OK(Settle());
  EXPECT_LT(memory_after_puts(0), kMegabyte);
}

TEST_F(CompactionTest, AnIngestThatFeedsManyQueuesKeepsAllTheirHints) {
  constexpr uint64_t kQueues = 200;
  constexpr uint64_t kDead = 100;
  const auto job = [](uint64_t queue, uint64_t turn) {
    return NumberedKey(queue) + NumberedKey(turn);
  };
  const auto steps_to_the_heads = [&] {
    const uint64_t before = db_->GetStats().dead_keys_skipped;
    for (uint64_t queue = 0; queue < kQueues; ++queue) {
      Iterator head = db_->NewIterator({.prefix = NumberedKey(queue)});
      head.SeekToFirst();
      EXPECT_TRUE(head.Valid() && head.key() == job(queue, kDead));
    }
    return db_->GetStats().dead_keys_skipped - before;
  };
  for (uint64_t i = 0; i < kQueues * (kDead + 1); ++i)
    ASSERT_OK(db_->Put(job(i % kQueues, i / kQueues), ""));
  const Snapshot keeps_the_dead = db_->GetSnapshot();
  for (uint64_t i = 0; i < kQueues * kDead; ++i)
    ASSERT_OK(db_->Delete(job(i % kQueues, i / kQueues)));
  EXPECT_GE(steps_to_the_heads(), kQueues * kDead);

  std::vector<std::string> keys;  // more than a block for each queue
  for (uint64_t i = 0; i < kQueues * 50; ++i) keys.push_back(job(i / 50, kDead + 1 + i % 50));
  ASSERT_OK(IngestKeys(*db_, keys));
  EXPECT_LT(steps_to_the_heads(), kQueues * kDead / 5);
}

TEST_F(CompactionTest, ManyFamiliesShareOneBoundOnTheirWriteBuffers) {
  std::vector<Family> families;
  for (int i = 0; i < 24; ++i)
    families.push_back(
        db_->CreateFamily(std::to_string(i), {.large_value_size = SIZE_MAX}).value());
  const std::string value(100'000, 'v');
  constexpr uint64_t kDefaultBufferBytes = uint64_t{64} << 20;
  for (uint64_t i = 0; i < 4000; ++i)
    ASSERT_OK(families[i % 24].Put(NumberedKey(i), value, {.skip_log = i % 8 != 0}));
  EXPECT_LT(db_->GetStats().memtable_bytes, 3 * kDefaultBufferBytes);
  EXPECT_GT(db_->GetStats().flushes, 0);
}

using HeldFlushTest = SimulatedFixture;

TEST_F(HeldFlushTest, ManyFamiliesKeepToThatBoundWhileTheDiskLags) {
  db_.reset();
  ASSERT_OK_AND_ASSIGN(
      db_, internal::OpenDatabase("/db", {}, {.file_system = &files_, .background_threads = 1}));
  std::vector<Family> families;
  for (int i = 0; i < 24; ++i) families.push_back(db_->CreateFamily(std::to_string(i)).value());
  IoGate gate(files_, [](const Io& io) { return io.path.extension() == ".sst"; });
  auto writer = std::async(std::launch::async, [&] {
    const std::string value(1000, 'v');
    absl::Status outcome;
    for (uint64_t i = 0; i < 300'000; ++i)
      outcome.Update(families[i % 24].Put(NumberedKey(i), value, {.skip_log = true}));
    return outcome;
  });
  gate.WaitUntilReached();
  // A writer that is only starved may pass for stopped, which makes the test weaker but not wrong.
  for (uint64_t before = 0;
       std::exchange(before, db_->GetStats().memtable_bytes) != db_->GetStats().memtable_bytes;)
    std::this_thread::sleep_for(200ms);
  EXPECT_LT(db_->GetStats().memtable_bytes, 4 * (uint64_t{64} << 20));
  gate.Open();
  EXPECT_OK(writer.get());
  EXPECT_OK(db_->Close());
}

}  // namespace
}  // namespace siftdb::test
