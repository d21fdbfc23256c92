// Large values are written once, outside the tables, and read only when they are asked for.

#include <string>
#include <thread>

#include "db/engine/engine.h"
#include "db/engine/families.h"
#include "siftdb/merge_operator.h"
#include "siftdb/table_file.h"
#include "tests/db/features/large_value_fixture.h"

namespace siftdb::test {
namespace {

class LargeValueTest : public LargeValueFixture {
 protected:
  // Where a value may be on its way: in a memtable, a replayed log, level 0 and the last level.
  template <typename Check>
  void AtEachStage(const Options& options, Check check) {
    check();
    ASSERT_OK(db_->Close());
    ASSERT_OK(Reopen({.read_only = true, .merge_operator = options.merge_operator}));
    check();
    ASSERT_OK(Reopen(options));
    check();
    ASSERT_OK(db_->Compact());
    check();
  }
};

TEST_F(LargeValueTest, ReachTheDiskOnce) {
  ASSERT_OK(Recreate({.write_buffer_size = 256 << 10}));
  ASSERT_OK(StoreLarge(500));
  ASSERT_OK(db_->Compact());
  const Stats stats = db_->GetStats();
  EXPECT_NEAR(stats.value_bytes_written, LiveBytes(), LiveBytes() / 100.0);
  EXPECT_LT(stats.log_bytes_written + stats.flush_bytes_written + stats.compaction_bytes_written,
            LiveBytes() / 10);
  EXPECT_EQ(stats.value_file_bytes, BytesOnDisk(".blob"));
  EXPECT_EQ(stats.value_files, CountFiles(".blob"));
  EXPECT_OK(MatchesModel());
}

TEST_F(LargeValueTest, ACloseKeepsThemWhereTheyAre) {
  ASSERT_OK(StoreLarge(100));
  const std::filesystem::path file = FirstValueFile();
  ASSERT_OK(Reopen());
  EXPECT_EQ(FirstValueFile(), file);
  EXPECT_LT(db_->GetStats().flush_bytes_written, LiveBytes() / 10);
  EXPECT_OK(MatchesModel());
}

TEST_F(LargeValueTest, AFamilyChoosesWhereTheyBegin) {
  EXPECT_TRUE(
      HasCode(Reopen({.large_value_size = 63}), Code::kInvalidArgument, "large_value_size"));
  ASSERT_OK(Recreate({.large_value_size = 100}));
  ASSERT_OK(Reopen());
  ASSERT_OK(Store("small", std::string(99, 's')));
  ASSERT_OK(db_->Compact());
  EXPECT_EQ(CountFiles(".blob"), 0);
  ASSERT_OK(Store("large", std::string(100, 'l')));
  EXPECT_EQ(CountFiles(".blob"), 1);

  ASSERT_OK(Recreate({.large_value_size = SIZE_MAX}));
  ASSERT_OK(StoreLarge(50));
  ASSERT_OK(db_->Compact());
  EXPECT_EQ(CountFiles(".blob"), 0);
  ASSERT_OK(Reopen({.large_value_size = kValueBytes}));
  ASSERT_OK(db_->Compact());
  EXPECT_LT(BytesOnDisk(".sst"), LiveBytes() / 20);
  EXPECT_OK(MatchesModel());
}

TEST_F(LargeValueTest, AreNotReadUnlessAskedFor) {
  const Options options{.merge_operator = AppendOperator("")};
  ASSERT_OK(Reopen(options));
  ASSERT_OK(StoreLarge(20));
  ASSERT_OK(db_->Merge(NumberedKey(5), "!"));
  AtEachStage(options, [&] {
    EXPECT_EQ(0, ValueReadsOf([&] {
                EXPECT_EQ(db_->Contains(NumberedKey(3)).value_or(false), true);
                EXPECT_EQ(db_->Contains(NumberedKey(5)).value_or(false), true);
                EXPECT_NE(db_->PutIfAbsent(NumberedKey(3), "other").value_or(false), true);
                EXPECT_EQ(db_->GetSize(NumberedKey(3)).value_or(0), kValueBytes);
                Iterator keys = db_->NewIterator();
                size_t count = 0;
                for (keys.SeekToLast(); keys.Valid(); keys.Prev()) ++count;
                EXPECT_EQ(count, 20);
                keys.SeekToFirst();
                EXPECT_EQ(keys.value_size(), kValueBytes);
              }));
    EXPECT_EQ(db_->GetSize(NumberedKey(5)).value_or(0), kValueBytes + 1);
    EXPECT_EQ(db_->Get(NumberedKey(5)).value_or(""), model_[NumberedKey(5)] + "!");
  });
}

TEST_F(LargeValueTest, AnyPartCanBeRead) {
  constexpr size_t kChunk = 64 << 10;
  std::string half_compressible;
  while (half_compressible.size() < 40 * kChunk)
    half_compressible += random_.OneIn(2) ? random_.Bytes(100'000) : std::string(100'000, 'x');
  ASSERT_OK(Store("mixed", half_compressible));
  ASSERT_OK(Store("noise", random_.Bytes(3 * kChunk)));
  ASSERT_OK(Store("small", "in the tree"));
  AtEachStage({}, [&] {
    for (const auto& [key, value] : model_) {
      for (const uint64_t offset :
           {size_t{0}, size_t{3}, kChunk - 1, kChunk, value.size() - 1, value.size(), SIZE_MAX}) {
        for (const uint64_t size : {size_t{0}, size_t{1}, kChunk, kChunk + 2, SIZE_MAX}) {
          ASSERT_OK_AND_ASSIGN(const std::string part,
                               db_->GetPart(key, offset, size, {.fill_cache = false}));
          EXPECT_TRUE(part == value.substr(std::min(offset, value.size()), size))
              << key << " from " << offset << " for " << size;
        }
      }
    }
    EXPECT_TRUE(HasCode(db_->GetPart("absent", 0, 1), Code::kNotFound));
    EXPECT_TRUE(HasCode(db_->GetSize("absent"), Code::kNotFound));
  });

  FlipBitAt(FirstValueFile(), 10);
  EXPECT_OK(db_->GetPart("mixed", kChunk, kChunk));
  EXPECT_TRUE(HasCode(db_->GetPart("mixed", kChunk - 1, 1), Code::kDataLoss, "mixed"));
}

TEST_F(LargeValueTest, AreCompressedWhereThatPaysAndThenCached) {
  ASSERT_OK(Store("text", std::string(200'000, 't')));
  ASSERT_OK(db_->Flush());
  EXPECT_LT(BytesOnDisk(".blob"), 20'000);
  const auto get = [&] { EXPECT_EQ(db_->Get("text").value_or(""), model_["text"]); };
  EXPECT_EQ(ValueReadsOf(get), 1);
  EXPECT_EQ(ValueReadsOf(get), 0);
  EXPECT_GE(db_->GetStats().cache_bytes, 200'000);

  ASSERT_OK_AND_ASSIGN(const PinnedValue pinned, db_->GetPinned("text"));
  EXPECT_EQ(db_->GetPinned("text")->value().data(), pinned.value().data());
  db_.reset();
  EXPECT_EQ(pinned.value(), model_["text"]);
}

TEST_F(LargeValueTest, MultiGetLendsACachedOneThatOutlastsItsEviction) {
  ASSERT_OK(Reopen({.block_cache_size = 1 << 20}));
  ASSERT_OK(Store("text", std::string(200'000, 't')));
  for (int i = 0; i < 20; ++i) ASSERT_OK(Store(NumberedKey(i), std::string(200'000, 'a')));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(db_->Get("text"));
  const char* const cached = db_->GetPinned("text")->value().data();

  size_t found = 0;
  const std::vector<std::string_view> keys = {"text"};
  ASSERT_OK(db_->MultiGet(keys, [&](size_t, std::string_view value) {
    ++found;
    EXPECT_EQ(static_cast<const void*>(value.data()), cached);
    for (int i = 0; i < 60; ++i) EXPECT_OK(db_->Get(NumberedKey(i / 3)));
    EXPECT_EQ(ValueReadsOf([&] { EXPECT_OK(db_->Get("text")); }), 1);
    EXPECT_TRUE(value == model_["text"]);
  }));
  EXPECT_EQ(found, 1);
}

TEST_F(LargeValueTest, ASwapReadsOneOnlyIfItHasTheExpectedSize) {
  ASSERT_OK(StoreLarge(1));
  const std::string key = NumberedKey(0);
  std::string expected = model_[key] + "x";
  const auto fail = [&] { EXPECT_FALSE(db_->CompareAndSwap(key, expected, "new").value()); };
  EXPECT_EQ(ValueReadsOf(fail), 0);
  expected.pop_back();
  expected.back() ^= 1;
  EXPECT_EQ(ValueReadsOf(fail), 1);
  EXPECT_TRUE(db_->CompareAndSwap(key, std::exchange(model_[key], "new"), "new").value());
}

TEST_F(LargeValueTest, ThoseThatDoNotCompressAreCachedOnceTheyAreReadAgain) {
  ASSERT_OK(StoreLarge(1));
  const auto get = [&] { EXPECT_OK(db_->Get(NumberedKey(0))); };
  for (const uint64_t reads : {1, 1, 0}) EXPECT_EQ(ValueReadsOf(get), reads);
}

TEST_F(LargeValueTest, OneThatIsReadInPartsIsCachedWholeIfThereIsRoom) {
  ASSERT_OK(Store("video", random_.Bytes(200'000)));
  std::vector<uint64_t> reads;
  for (size_t offset = 0; offset < 180'000; offset += 30'000) {
    reads.push_back(ValueReadsOf([&] {
      EXPECT_EQ(db_->GetPart("video", offset, 9).value(), model_["video"].substr(offset, 9));
    }));
  }
  // The list of chunks, and one of them. Once that has cost as much as all four, the whole too.
  EXPECT_EQ(reads, (std::vector<uint64_t>{2, 2, 2, 2, 3, 0}));
}

TEST_F(LargeValueTest, ReadingThemInPartsEvictsNothing) {
  ASSERT_OK(Reopen({.block_cache_size = 8 << 20}));
  ASSERT_OK(StoreLarge(200, 1, 100'000));
  for (int i = 0; i < 1000; ++i) ASSERT_OK(Store(absl::StrCat("hot", i), random_.Bytes(200)));
  ASSERT_OK(db_->Flush());
  const auto misses_of_hot_keys = [&] {
    const uint64_t before = db_->GetStats().cache_misses;
    for (int i = 0; i < 1000; ++i) EXPECT_OK(db_->Get(absl::StrCat("hot", i)));
    return db_->GetStats().cache_misses - before;
  };
  ASSERT_GT(misses_of_hot_keys(), 0);
  for (uint64_t part = 0; part < 800; ++part)
    ASSERT_OK(db_->GetPart(NumberedKey(part / 4), part, 9));
  ASSERT_GT(db_->GetStats().cache_bytes, 7 << 20);
  EXPECT_EQ(misses_of_hot_keys(), 0);
}

TEST_F(LargeValueTest, ThoseThatAreReadOnceAndReplacedStayOutOfTheCache) {
  for (char letter = 'a'; letter <= 'z'; ++letter) {
    ASSERT_OK(db_->Put("key", std::string(kValueBytes, letter)));
    ASSERT_OK(db_->Get("key"));
  }
  EXPECT_LT(db_->GetStats().cache_bytes, 2 * kValueBytes);
}

TEST_F(LargeValueTest, OfThoseThatSkipTheLogOnlyTheLastIsWritten) {
  for (int i = 0; i < 20; ++i)
    ASSERT_OK(db_->Put("key", model_["key"] = random_.Bytes(kValueBytes), {.skip_log = true}));
  ASSERT_OK(db_->Flush());
  EXPECT_EQ(BytesOnDisk(".blob") / kValueBytes, 1);
  EXPECT_OK(MatchesModel());
}

TEST_F(LargeValueTest, ThoseThatSkipTheLogAreStoredAtOnceIfMemoryOrDiskIsShort) {
  ASSERT_OK(Reopen({.memory_budget = std::make_shared<MemoryBudget>(8 << 20)}));
  ASSERT_OK(db_->Put("long", random_.Bytes(2 << 20), {.skip_log = true}));
  files_.SetCapacity(files_.UsedBytes() + (100 << 20));
  ASSERT_OK(db_->Put("short", random_.Bytes(50'000), {.skip_log = true}));
  EXPECT_LT(db_->GetStats().memtable_bytes, 50'000);
  EXPECT_EQ(db_->GetStats().flushes, 0);
}

// The scan's own read-ahead goes through every block too.
TEST_F(LargeValueTest, OneScanOfThemAddsLittleToTheCache) {
  for (uint64_t i = 0; i < 4000; ++i)
    ASSERT_OK(Store(NumberedKey(i), random_.Bytes(i % 20 == 0 ? kValueBytes : 200)));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(db_->Scan({}, [](std::string_view, std::string_view) { return true; }));
  EXPECT_LT(db_->GetStats().cache_bytes, 50'000);
}

TEST_F(LargeValueTest, ACheckpointFlushesNothingOnANearlyFullDisk) {
  ASSERT_OK(StoreLarge(200));
  files_.SetCapacity(files_.UsedBytes() + (100 << 20));
  ASSERT_OK(db_->Checkpoint("/copy"));
  EXPECT_EQ(db_->GetStats().flushes, 0);
}

TEST_F(LargeValueTest, CheckpointsShareThemRatherThanCopyAMemtableEachTime) {
  ASSERT_OK(StoreLarge(200));
  ASSERT_OK(db_->Checkpoint("/a"));
  ASSERT_OK(Store("small", "value"));
  EXPECT_EQ(ValueReadsOf([&] { EXPECT_OK(db_->Checkpoint("/b")); }), 0);
  EXPECT_EQ(db_->GetStats().flushes, 1);
  EXPECT_OK(CheckContents(*OpenAt("/b", {}).value(), model_));
}

TEST_F(LargeValueTest, AHugeOneHasAFileOfItsOwn) {
  WriteBatch batch;
  batch.Put("huge", model_["huge"] = std::string(16 << 20, 'h'));
  batch.Put("large", model_["large"] = random_.Bytes(kValueBytes));
  batch.Put("small", model_["small"] = "s");
  ASSERT_OK(db_->Write(batch));
  EXPECT_EQ(CountFiles(".blob"), 2);
  ASSERT_OK(ReopenFrom(files_.AfterKill()));
  EXPECT_OK(MatchesModel());
}

TEST_F(LargeValueTest, DamageCannotBeMissed) {
  ASSERT_OK(Store("a", "small"));
  ASSERT_OK(Store("b", random_.Bytes(kValueBytes)));
  ASSERT_OK(Store("c", "small"));
  ASSERT_OK(db_->Flush());
  FlipBitAt(FirstValueFile(), 100);

  std::string value = "as it was";
  EXPECT_TRUE(HasCode(db_->Get("b", &value), Code::kDataLoss, "\"b\""));
  EXPECT_EQ(value, "as it was");
  EXPECT_TRUE(HasCode(db_->GetPinned("b"), Code::kDataLoss, ".blob"));
  EXPECT_TRUE(HasCode(db_->MultiGet(std::vector<std::string_view>{"a", "b"}), Code::kDataLoss));

  Iterator iterator = db_->NewIterator();
  iterator.Seek("b");
  ASSERT_TRUE(iterator.Valid());
  EXPECT_EQ(iterator.value(), "");
  EXPECT_FALSE(iterator.Valid());
  iterator.SeekToFirst();
  EXPECT_FALSE(iterator.Valid());
  EXPECT_TRUE(HasCode(iterator.status(), Code::kDataLoss, "\"b\""));

  std::string visited;
  EXPECT_TRUE(HasCode(db_->Scan({}, [&](auto key, auto) { return !(visited += key).empty(); }),
                      Code::kDataLoss));
  EXPECT_EQ(visited, "a");
}

TEST_F(LargeValueTest, NoKeyGetsTheValueOfAnother) {
  ASSERT_OK(Store("first", random_.Bytes(kValueBytes)));
  ASSERT_OK(Store("second", random_.Bytes(kValueBytes)));
  ASSERT_OK(db_->Flush());
  const std::filesystem::path path = FirstValueFile();
  std::string bytes = files_.ReadFile(path);
  const size_t record_bytes = db_->GetStats().value_bytes_written / 2;
  std::swap_ranges(&bytes[0], &bytes[record_bytes], &bytes[record_bytes]);
  files_.WriteFile(path, bytes);
  EXPECT_TRUE(HasCode(db_->Get("first"), Code::kDataLoss, "first"));
  EXPECT_TRUE(HasCode(db_->Get("second"), Code::kDataLoss, "second"));
}

TEST_F(LargeValueTest, EveryFlippedBitGivesTheRightAnswerOrDataLoss) {
  ASSERT_OK(Recreate({.large_value_size = 64}));
  ASSERT_OK(StoreLarge(4, 1, 70));
  ASSERT_OK(Store(NumberedKey(1), "small"));
  ASSERT_OK(db_->Compact());
  ASSERT_OK(db_->Close());
  const SimulatedFileSystem sound = files_.AfterKill();
  const std::filesystem::path path = FirstValueFile();
  for (size_t offset = 0; offset < sound.ReadFile(path).size(); ++offset) {
    SCOPED_TRACE(offset);
    db_.reset();
    files_ = sound.AfterKill();
    FlipBitAt(path, offset);
    absl::Status outcome = Reopen();
    if (outcome.ok()) outcome = MatchesModel();
    // Only a collection reads the list of keys.
    if (outcome.ok()) outcome = db_->Delete(NumberedKey(0));
    if (outcome.ok()) outcome = db_->Compact();
    ASSERT_TRUE(HasCode(outcome, Code::kDataLoss, path.filename()));
  }
}

TEST_F(LargeValueTest, ALostFileCostsOnlyItsFamily) {
  ASSERT_OK_AND_ASSIGN(Family sick, db_->CreateFamily("sick"));
  const std::string value = random_.Bytes(kValueBytes);
  ASSERT_OK(sick.Put("flushed", value));
  ASSERT_OK(sick.Flush());
  const std::filesystem::path lost = FirstValueFile();
  const std::string bytes = files_.ReadFile(lost);
  ASSERT_OK(sick.Put("logged", value));
  ASSERT_OK(StoreLarge(3));
  SimulatedFileSystem crashed = files_.AfterKill();
  crashed.RemoveFile(lost);
  ASSERT_OK(ReopenFrom(std::move(crashed)));
  EXPECT_TRUE(HasCode(db_->OpenFamily("sick"), Code::kDataLoss, lost.filename()));
  EXPECT_OK(MatchesModel());

  SimulatedFileSystem restored = files_.SyncedOnly();
  ASSERT_OK(db_->DropFamily("sick"));
  EXPECT_EQ(CountFiles(".blob"), 1);
  restored.WriteFile(lost, bytes);
  ASSERT_OK(ReopenFrom(std::move(restored)));
  ASSERT_OK_AND_ASSIGN(sick, db_->OpenFamily("sick"));
  EXPECT_OK(CheckContents(sick, {{"flushed", value}, {"logged", value}}));
}

TEST_F(LargeValueTest, APowerLossLeavesNoBatchWithoutItsValues) {
  constexpr uint64_t kSynced = 5;
  constexpr uint64_t kBatches = 12;
  ASSERT_OK_AND_ASSIGN(Family other, db_->CreateFamily("other"));
  for (uint64_t i = 0; i < kBatches; ++i) {
    WriteBatch batch;
    batch.In(other).Put(NumberedKey(i), model_[NumberedKey(i)] = random_.Bytes(kValueBytes));
    batch.Put("count", std::to_string(i + 1));
    ASSERT_OK(db_->Write(batch, {.sync = i + 1 == kSynced}));
  }
  const SimulatedFileSystem crashed = files_.AfterKill();
  const Model all = model_;
  std::set<uint64_t> counts;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    ASSERT_OK(ReopenFrom(crashed.AfterPowerLoss(seed)));
    ASSERT_OK(ReopenFrom(files_.SyncedOnly()));
    const uint64_t count = std::stoull(db_->Get("count").value_or("0"));
    EXPECT_GE(count, kSynced);
    ASSERT_OK_AND_ASSIGN(other, db_->OpenFamily("other"));
    EXPECT_OK(CheckContents(other, Model(all.begin(), all.lower_bound(NumberedKey(count)))));
    counts.insert(count);
  }
  EXPECT_GT(counts.size(), 1);
}

TEST_F(LargeValueTest, ASyncedOneThatIsLostIsNoTornTail) {
  ASSERT_OK(db_->Put("kept", random_.Bytes(kValueBytes), {.sync = true}));
  SimulatedFileSystem crashed = files_.AfterKill();
  crashed.RemoveFile(FirstValueFile());
  EXPECT_TRUE(HasCode(ReopenFrom(std::move(crashed)), Code::kDataLoss, "kept"));
}

TEST_F(LargeValueTest, AreWrittenAgainAfterAFailedSync) {
  ASSERT_OK(StoreLarge(10));
  files_.SetFault(Fault{.matches = [](const Io& io) {
    return io.kind == IoKind::kSyncFile && io.path.extension() == ".blob";
  }});
  EXPECT_FALSE(db_->Flush().ok());
  ASSERT_OK(db_->Resume());
  EXPECT_EQ(files_.counts().retried_syncs, 0);
  EXPECT_EQ(CountFiles(".blob"), 1);
  ASSERT_OK(ReopenFrom(files_.SyncedOnly()));
  EXPECT_OK(MatchesModel());
}

TEST_F(LargeValueTest, AFewOperandsDoNotRewriteOne) {
  ASSERT_OK(Recreate({.write_buffer_size = 256 << 10, .merge_operator = AppendOperator("")}));
  ASSERT_OK(StoreLarge(100));
  for (int round = 0; round < 20; ++round) {
    for (auto& [key, value] : model_) {
      ASSERT_OK(db_->Merge(key, "+"));
      value += "+";
    }
    ASSERT_OK(Settle());
  }
  EXPECT_GT(db_->GetStats().compactions, 0);
  EXPECT_LT(db_->GetStats().compaction_bytes_written, LiveBytes() / 4);
  EXPECT_OK(MatchesModel());

  ASSERT_OK(db_->Compact());
  EXPECT_LT(BytesOnDisk(".blob"), LiveBytes() * 21 / 20);
  EXPECT_EQ(0, ValueReadsOf(
                   [&] { EXPECT_EQ(db_->GetSize(NumberedKey(1)).value_or(0), kValueBytes + 20); }));
  EXPECT_OK(MatchesModel());
}

TEST_F(LargeValueTest, ACheckpointHasThoseOfTablesAndOfMemtables) {
  ASSERT_OK(StoreLarge(30));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(StoreLarge(10));
  ASSERT_OK(db_->Checkpoint("/linked"));
  files_.ForbidLinks();
  ASSERT_OK(db_->Checkpoint("/copied"));
  ASSERT_OK(db_->DeleteRange("a", "z"));
  ASSERT_OK(db_->Compact());
  ASSERT_OK(ReopenFrom(files_.SyncedOnly()));
  for (const char* path : {"/linked", "/copied"}) {
    ASSERT_OK_AND_ASSIGN(const auto copy, OpenAt(path, {}));
    EXPECT_OK(CheckContents(*copy, model_));
  }
}

TEST_F(LargeValueTest, MoreFamiliesThanDescriptorsStillWork) {
  ASSERT_OK(Reopen({.max_open_files = 8}));
  std::vector<Family> families;
  const std::string value = random_.Bytes(kValueBytes);
  while (families.size() < 100) {
    ASSERT_OK_AND_ASSIGN(Family family, db_->CreateFamily(NumberedKey(families.size())));
    families.push_back(family);
    ASSERT_OK(families.back().Put("key", value));
  }
  ASSERT_OK(db_->Flush());
  EXPECT_LT(files_.counts().peak_open_files, 30);
  EXPECT_EQ(db_->GetStats().value_files, 100);
  for (Family& family : families) EXPECT_EQ(family.Get("key").value_or(""), value);
}

// As `OpenFamily` does on another thread, just after it has let go of the catalog's lock.
TEST_F(LargeValueTest, TidyingUpBesideCloseLeavesNoFileUnfinished) {
  using namespace internal;
  db_.reset();
  ASSERT_OK_AND_ASSIGN(const auto engine, Engine::Open("/db", {}, {.file_system = &files_}));
  const ColumnFamilies families = {engine->families().Find(kDefaultFamily),
                                   CreateFamily(*engine, "other", {}).value()};
  const std::string value = random_.Bytes(10'000);
  for (const auto& family : families)
    ASSERT_OK(engine->writer().Write(*family, {EntryKind::kValue, "key", value}, {}));
  files_.Observe([&](const Io& io) {
    if (io.path.extension() == ".blob") std::jthread([&] { families.back()->ReleaseOldStates(); });
  });
  ASSERT_OK(engine->Close());
  files_.Observe(nullptr);
  ASSERT_OK(Reopen());
  EXPECT_EQ(db_->OpenFamily("other").value().Get("key").value_or(""), value);
}

class LargeValueOnDiskTest : public RealFilesFixture {};

// Both make a file reserve space past its end: a long burst, and many small syncs.
TEST_F(LargeValueOnDiskTest, AFinishedFileEndsWithItsFooter) {
  for (const bool sync : {false, true}) {
    for (const bool flush : {false, true}) {
      path_ += "+";
      ASSERT_OK(Reopen());
      for (uint64_t i = 0; i < 100; ++i) {
        const std::string key = NumberedKey(i);
        ASSERT_OK(db_->Put(key, model_[key] = random_.Bytes(5000), {.sync = sync}));
      }
      ASSERT_OK(flush ? db_->Flush() : absl::OkStatus());
      ASSERT_OK(Reopen());
      EXPECT_OK(MatchesModel());
    }
  }
}

TEST_F(LargeValueOnDiskTest, AnIngestedCopyMovesThemOutAndALinkLeavesThatToCompact) {
  const std::filesystem::path table = directory_.path() / "table";
  ASSERT_OK_AND_ASSIGN(TableWriter writer, TableWriter::Create(table));
  for (uint64_t i = 0; i < 40; ++i)
    ASSERT_OK(writer.Put(NumberedKey(i), model_[NumberedKey(i)] = random_.Bytes(i % 2 * 20'000)));
  ASSERT_OK(writer.Finish());
  for (const bool link : {false, true}) {
    path_ += "+";
    ASSERT_OK(Reopen({.time_to_live = std::chrono::hours(1)}));
    ASSERT_OK(db_->Ingest({table}, {.link = link}));
    EXPECT_EQ(db_->GetStats().value_files, link ? 0 : 1);
    for (int round = 0; round < 2; ++round) {
      ASSERT_OK(Reopen());
      EXPECT_OK(MatchesModel());
      Iterator iterator = db_->NewIterator();
      iterator.SeekToLast();
      EXPECT_TRUE(iterator.deadline().has_value());
      ASSERT_OK(db_->Compact());
    }
    EXPECT_LT(db_->GetStats().table_bytes, 20'000);
  }
}

}  // namespace
}  // namespace siftdb::test
