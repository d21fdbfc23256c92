// One bound on write buffers, cache, indexes and filters, as the stats account for them.

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <list>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/base/config.h"
#include "db/engine/environment.h"
#include "tests/db/features/fixture.h"
#include "tests/support/model_generator.h"
#include "tests/table/table_bytes.h"

namespace siftdb::test {
namespace {

class MemoryBudgetTest : public FeatureTest {
 protected:
  static constexpr uint64_t kLimit = kMinMemoryBudgetBytes;

  void TearDown() override {
    sharers_.clear();
    FeatureTest::TearDown();
  }

  absl::Status AddSharer(Options options = {}) {
    options.memory_budget = budget_;
    SIFTDB_ASSIGN_OR_RETURN(sharers_.emplace_back(),
                            OpenAt("/" + std::to_string(sharers_.size()), options));
    return absl::OkStatus();
  }

  // The cache is common to them all.
  uint64_t SharedBytes() const {
    uint64_t bytes = sharers_.front()->GetStats().cache_bytes;
    for (const std::unique_ptr<DB>& db : sharers_) {
      const Stats stats = db->GetStats();
      bytes += stats.memtable_bytes + stats.filter_bytes + stats.index_bytes;
    }
    return bytes;
  }

  // Writes three times the budget, a little to each in turn, and reads it back.
  void ExpectTheBudgetHolds(const std::vector<KeySpace*>& spaces) {
    constexpr uint64_t kKeys = 12'000;
    const std::string value(1000, 'v');
    for (uint64_t i = 0; i < 3 * kKeys; ++i) {
      KeySpace& space = *spaces[i % kKeys % spaces.size()];
      const std::string key = NumberedKey(i % kKeys);
      ASSERT_OK(i < kKeys ? space.Put(key, value) : space.Get(key).status());
      if (i % 200 != 0) continue;
      ASSERT_LE(SharedBytes(), kLimit * 5 / 4) << "at step " << i;
    }
    EXPECT_GT(SharedBytes(), kLimit / 2);
  }

  const std::shared_ptr<MemoryBudget> budget_ = std::make_shared<MemoryBudget>(kLimit);
  std::vector<std::unique_ptr<DB>> sharers_;
};

TEST_F(MemoryBudgetTest, HasALowerLimit) {
  EXPECT_TRUE(HasCode(Reopen({.memory_budget = std::make_shared<MemoryBudget>(kLimit - 1)}),
                      Code::kInvalidArgument));
  ASSERT_OK(Reopen({.memory_budget = budget_}));
  EXPECT_EQ(db_->GetStats().memory_budget_bytes, budget_->limit_bytes());
}

TEST_F(MemoryBudgetTest, HasRoomForMoreJobsAtOnceTheLargerItIs) {
  const auto jobs = [](size_t limit_bytes, size_t cores) {
    const Options options = {.memory_budget = std::make_shared<MemoryBudget>(limit_bytes)};
    return internal::Environment::For(options, cores).background_threads;
  };
  EXPECT_EQ(jobs(64 << 20, 32), 2);
  EXPECT_EQ(jobs(1 << 30, 32), 6);
  EXPECT_EQ(jobs(1 << 30, 4), 4);
  EXPECT_EQ(internal::Environment::For({}, 32).background_threads, 32);
}

// The sanitizers have allocators of their own.
#if !defined(ABSL_HAVE_ADDRESS_SANITIZER) && !defined(ABSL_HAVE_THREAD_SANITIZER)
// Blocks that have been evicted, but for the last, which keeps the heap from shrinking.
class HeapHole {
 public:
  HeapHole() {
    for (auto& block : blocks_) block = std::string(4000, 'b');
    char* const inside = blocks_[1500].data();
    page_ = inside - reinterpret_cast<uintptr_t>(inside) % getpagesize();
    for (size_t i = 0; i + 1 < blocks_.size(); ++i) std::string().swap(blocks_[i]);
  }

  bool is_resident() const {
    unsigned char state = 0;
    return mincore(page_, 1, &state) == 0 && (state & 1) != 0;
  }

 private:
  std::vector<std::string> blocks_{2000};
  char* page_ = nullptr;
};

TEST_F(MemoryBudgetTest, WhatMallocKeepsFreeGoesBackToTheSystemOnlyAfterAChange) {
  // Each trim puts the next one off.
  const auto goes_back_within = [&](const HeapHole& hole, int rounds) {
    for (; rounds > 0 && hole.is_resident(); --rounds) {
      EXPECT_OK(db_->WaitForCompactions());
      std::this_thread::sleep_for(50ms);
    }
    return !hole.is_resident();
  };
  ASSERT_OK(Reopen({.memory_budget = budget_}));
  ASSERT_TRUE(goes_back_within(HeapHole(), 1000));

  const HeapHole hole;
  EXPECT_FALSE(goes_back_within(hole, 6));
  ASSERT_OK(Store("key", "value"));
  EXPECT_TRUE(goes_back_within(hole, 1000));
}

// Each of `threads` fills the cache with blocks of its own, and stays until the last one has.
void ReadInTurns(DB& db, uint64_t keys, int threads) {
  // A full cache takes a block on its second request.
  for (uint64_t i = 0; i < 2 * keys; ++i) ASSERT_OK(db.Get(NumberedKey(i / 2)));
  if (threads > 1) std::thread([&] { ReadInTurns(db, keys, threads - 1); }).join();
}

TEST_F(MemoryBudgetTest, WhatMallocKeepsFreeGoesBackOnlyWhenReadersTakeTurns) {
  constexpr uint64_t kKeys = 8000;
  for (uint64_t i = 0; i < kKeys; ++i) ASSERT_OK(db_->Put(NumberedKey(i), std::string(3000, 'v')));
  ASSERT_OK(db_->Flush());
  for (const auto& budget : {budget_, std::shared_ptr<MemoryBudget>()}) {
    ASSERT_OK(Reopen({.read_only = true, .block_cache_size = kLimit, .memory_budget = budget}));
    const HeapHole hole;
    for (int round = 0; round < 3; ++round) ReadInTurns(*db_, kKeys, 1);
    EXPECT_TRUE(hole.is_resident());
    for (int round = 0; round < 1000 && hole.is_resident(); ++round) ReadInTurns(*db_, kKeys, 3);
    EXPECT_FALSE(hole.is_resident());
  }
}
#endif

TEST_F(MemoryBudgetTest, BoundsSeveralDatabasesTogether) {
  std::vector<KeySpace*> spaces;
  while (spaces.size() < 3) {
    ASSERT_OK(AddSharer());
    spaces.push_back(sharers_.back().get());
  }
  ExpectTheBudgetHolds(spaces);
}

TEST_F(MemoryBudgetTest, BoundsManyFamiliesTogether) {
  ASSERT_OK(AddSharer());
  std::list<Family> families;
  std::vector<KeySpace*> spaces;
  while (spaces.size() < 12) {
    spaces.push_back(
        &families.emplace_back(sharers_[0]->CreateFamily(std::to_string(spaces.size())).value()));
  }
  ExpectTheBudgetHolds(spaces);
}

TEST_F(MemoryBudgetTest, FiltersThatOutgrowItStayOnDiskUntilThereIsRoom) {
  constexpr uint64_t kKeys = 40'000;  // with 320 KB of filters
  constexpr size_t kCopies = 16;
  // Only a Bloom filter uses so many bits.
  const Options options = {.filter_bits_per_key = kMaxFilterBitsPerKey,
                           .filter_kind = FilterKind::kBloom};
  ASSERT_OK(Reopen(options));
  for (uint64_t i = 0; i < kKeys; ++i) ASSERT_OK(Store(NumberedKey(2 * i), ""));
  ASSERT_OK(db_->Compact());
  const uint64_t filter_bytes = db_->GetStats().filter_bytes;
  while (sharers_.size() < kCopies) {
    ASSERT_OK(db_->Checkpoint("/" + std::to_string(sharers_.size())));
    ASSERT_OK(AddSharer(options));
  }

  uint64_t unloaded = 0;
  for (const std::unique_ptr<DB>& db : sharers_) {
    ASSERT_OK(db->WaitForCompactions());
    for (uint64_t i = 0; i < 2 * kKeys; i += 999) {
      ASSERT_OK(CheckLookup(*db, model_, NumberedKey(i)));
    }
    const Stats stats = db->GetStats();
    EXPECT_NEAR(static_cast<double>(stats.filter_bytes + stats.unloaded_filter_bytes),
                static_cast<double>(filter_bytes), 1000);
    unloaded += stats.unloaded_filter_bytes;
  }
  EXPECT_GE(unloaded, kCopies * filter_bytes - kLimit);
  EXPECT_LE(SharedBytes(), kLimit * 5 / 4);

  std::erase_if(sharers_, [](const auto& db) { return db->GetStats().unloaded_filter_bytes == 0; });
  sharers_.resize(1);
  ASSERT_OK(sharers_[0]->WaitForCompactions());
  EXPECT_EQ(sharers_[0]->GetStats().unloaded_filter_bytes, 0);
  EXPECT_EQ(sharers_[0]->GetStats().filter_bytes, filter_bytes);
}

// Families "a" to "e", whose filters do not all fit.
class FilterResidencyTest : public MemoryBudgetTest {
 protected:
  static constexpr uint64_t kKeys = 110'000;  // with 880 KB of filters
  static constexpr std::array kNames = {"a", "b", "c", "d", "e"};

  void SetUp() override {
    MemoryBudgetTest::SetUp();
    const FamilyOptions options = {
        .write_buffer_size = 256 << 10,
        .filter = {.bits_per_key = kMaxFilterBitsPerKey, .kind = FilterKind::kBloom}};
    ASSERT_OK(Reopen({}));
    for (const char* name : kNames) {
      ASSERT_OK_AND_ASSIGN(Family family, db_->CreateFamily(name, options));
      for (uint64_t i = 0; i < kKeys; ++i) ASSERT_OK(family.Put(NumberedKey(2 * i), ""));
      ASSERT_OK(family.Compact());
    }
  }

  static uint64_t BlocksReadForMisses(Family& family, uint64_t first, uint64_t count = 10'000) {
    const uint64_t before = family.GetStats().data_block_reads;
    for (uint64_t i = first; i < first + count; ++i)
      EXPECT_TRUE(absl::IsNotFound(family.Get(NumberedKey(2 * i + 1)).status()));
    return family.GetStats().data_block_reads - before;
  }
};

TEST_F(FilterResidencyTest, TheFiltersThatFitAreThoseThatLookupsNeed) {
  ASSERT_OK(Reopen({.memory_budget = budget_}));
  ASSERT_OK_AND_ASSIGN(Family last, db_->OpenFamily("e"));
  for (const uint64_t first : {kKeys - 10'000, uint64_t{0}}) {
    EXPECT_GT(BlocksReadForMisses(last, first), 9000);
    ASSERT_OK(db_->WaitForCompactions());
    EXPECT_LT(BlocksReadForMisses(last, first), 1000);  // a table at the edge has little demand
  }
  EXPECT_LE(db_->GetStats().filter_bytes, kLimit);
}

TEST_F(FilterResidencyTest, NoMoreAreGivenUpBecauseIteratorsKeepThoseThatWere) {
  ASSERT_OK(Reopen({.memory_budget = budget_}));
  std::vector<Iterator> iterators;
  iterators.reserve(kNames.size());
  for (const char* name : kNames) iterators.push_back(db_->OpenFamily(name)->NewIterator());
  ASSERT_OK_AND_ASSIGN(Family last, db_->OpenFamily("e"));
  const uint64_t loaded_bytes = db_->GetStats().filter_bytes;
  for (int round = 0; round < 10; ++round) {
    BlocksReadForMisses(last, 0);
    ASSERT_OK(db_->WaitForCompactions());
  }
  EXPECT_GT(db_->GetStats().filter_bytes, loaded_bytes * 3 / 4);
  iterators.clear();
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_LT(BlocksReadForMisses(last, 0), 1000);
}

TEST_F(FilterResidencyTest, AnIteratorKeepsNoRoomFromOtherFamiliesLookups) {
  for (const char* scanned : {"a", "b", "c", "d"}) {
    SCOPED_TRACE(scanned);
    ASSERT_OK(Reopen({.memory_budget = budget_}));
    const Iterator iterator = db_->OpenFamily(scanned)->NewIterator();
    ASSERT_OK_AND_ASSIGN(Family last, db_->OpenFamily("e"));
    EXPECT_GT(BlocksReadForMisses(last, 0, kKeys), kKeys * 9 / 10);
    for (int round = 0; round < 3; ++round) {
      ASSERT_OK(db_->WaitForCompactions());
      EXPECT_LT(BlocksReadForMisses(last, 0, kKeys), kKeys / 10) << round;
    }
  }
}

TEST_F(FilterResidencyTest, AReaderTooPutsEveryFamilysNewerRunsFirst) {
  {
    ASSERT_OK_AND_ASSIGN(Family last, db_->OpenFamily("e"));
    for (uint64_t i = 0; i < 10'000; ++i) ASSERT_OK(last.Put(NumberedKey(2 * i), "new"));
    ASSERT_OK(last.Flush());
  }
  ASSERT_OK(Reopen({.read_only = true, .memory_budget = budget_}));
  ASSERT_OK_AND_ASSIGN(Family last, db_->OpenFamily("e"));
  EXPECT_LT(BlocksReadForMisses(last, 0), 11'000);
}

TEST_F(FilterResidencyTest, AReadersIteratorKeepsNoRoomOfTablesThatAreNewerThanIt) {
  ASSERT_OK(Recreate({.filter_bits_per_key = kMaxFilterBitsPerKey}));
  ASSERT_OK_AND_ASSIGN(const auto reader,
                       OpenAt("/db", {.read_only = true, .memory_budget = budget_}));
  const Iterator iterator = reader->NewIterator();
  ASSERT_OK(Reopen({.write_buffer_size = 4 << 20}));
  constexpr uint64_t kOldKeys = 8 * kKeys;
  for (uint64_t i = 0; i < kOldKeys; ++i) ASSERT_OK(db_->Put(NumberedKey(2 * i), ""));
  ASSERT_OK(db_->Compact());
  ASSERT_OK(reader->Refresh());
  for (int flush = 1; flush <= 3; ++flush) {
    for (uint64_t i = 0; i < kOldKeys; i += 16) ASSERT_OK(db_->Put(NumberedKey(2 * i), "new"));
    ASSERT_OK(db_->Flush());
    ASSERT_OK(reader->Refresh());
    EXPECT_EQ(reader->GetStats().levels[0].filter_bytes, db_->GetStats().levels[0].filter_bytes)
        << flush;
  }
}

TEST_F(FilterResidencyTest, AFlushCostsAFamilysOtherRunsNoFilter) {
  ASSERT_OK(Reopen({}));
  for (const char* name : kNames) {
    ASSERT_OK_AND_ASSIGN(Family family, db_->OpenFamily(name));
    WriteBatch batch;  // so that it makes one run
    for (uint64_t i = 0; i < kKeys; ++i) batch.Put(NumberedKey(2 * i) + "x", "");
    ASSERT_OK(family.Write(batch));
    ASSERT_OK(family.Flush());
  }
  ASSERT_OK(Reopen({.memory_budget = budget_}));
  ASSERT_OK_AND_ASSIGN(Family last, db_->OpenFamily("e"));
  ASSERT_OK(last.Put(NumberedKey(0), "new"));
  ASSERT_OK(last.Flush());
  EXPECT_GT(BlocksReadForMisses(last, 0, kKeys), kKeys * 3 / 2);
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_LT(BlocksReadForMisses(last, 0, kKeys), kKeys * 11 / 10);  // in its oldest run
}

TEST_F(FilterResidencyTest, DamagedFiltersKeepNoRoomFromSoundOnes) {
  db_.reset();
  // The older half of the tables, which has all of "a" and "b". The rest fit.
  uint64_t to_damage = CountFiles(".sst") / 2;
  for (auto& [path, bytes] : files_.Files()) {
    if (path.extension() != ".sst" || to_damage == 0) continue;
    --to_damage;
    SimulatedFileSystem scratch;
    ASSERT_OK_AND_ASSIGN(const auto table, OpenTable(scratch, bytes));
    bytes[table->file().footer().filter.offset] ^= 1;
    files_.WriteFile(path, bytes);
  }
  ASSERT_OK(Reopen({.memory_budget = budget_}));
  for (const char* name : {"a", "b"}) {
    ASSERT_OK_AND_ASSIGN(Family damaged, db_->OpenFamily(name));
    EXPECT_GT(BlocksReadForMisses(damaged, 0, kKeys), kKeys * 9 / 10);
  }
  ASSERT_OK(db_->WaitForCompactions());
  for (const char* name : {"d", "e"})
    EXPECT_EQ(db_->OpenFamily(name)->GetStats().unloaded_filter_bytes, 0) << name;
}

TEST_F(MemoryBudgetTest, ScatteredLargeEntriesInSmallBuffersMakeFewTables) {
  ASSERT_OK(Reopen(
      {.memory_budget = std::make_shared<MemoryBudget>(16 << 20), .large_value_size = SIZE_MAX}));
  ModelGenerator random(1);
  for (int i = 0; i < 1500; ++i) ASSERT_OK(db_->Put(random.Bytes(16), random.Bytes(4096)));
  ASSERT_OK(Settle());
  EXPECT_LE(CountFiles(".sst"), 2 * db_->GetStats().flushes);
}

TEST_F(MemoryBudgetTest, RangeDeletionsThatOutgrowItAreReported) {
  ASSERT_OK(Reopen({.memory_budget = budget_}));
  const auto key = [](uint64_t i) { return NumberedKey(i) + std::string(1000, 'k'); };
  for (uint64_t i = 0; i < 3000; ++i) ASSERT_OK(db_->Put(key(2 * i), ""));
  const Snapshot keeps_them = db_->GetSnapshot();
  for (uint64_t i = 0; i < 3000; ++i) ASSERT_OK(db_->DeleteRange(key(2 * i), key(2 * i + 1)));
  ASSERT_OK(Settle());
  const Stats stats = db_->GetStats();
  ASSERT_GT(stats.index_bytes, kLimit);
  EXPECT_GE(stats.over_budget_bytes, stats.index_bytes - kLimit);
}

TEST_F(MemoryBudgetTest, IndexesThatOutgrowItAreReported) {
  ASSERT_OK(Reopen({.memory_budget = budget_, .large_value_size = SIZE_MAX}));
  // Neighbours differ only at the end, so the index needs each whole key.
  for (uint64_t i = 0; i < 300; ++i) {
    ASSERT_OK(Store(NumberedKey(i / 10) + std::string(30'000, 'k') + NumberedKey(i),
                    std::string(5000, 'v')));
  }
  ASSERT_OK(Settle());
  const Stats stats = db_->GetStats();
  ASSERT_GT(stats.index_bytes, kLimit);
  EXPECT_GE(stats.over_budget_bytes, stats.index_bytes - kLimit);
  EXPECT_OK(MatchesModel());
}

}  // namespace
}  // namespace siftdb::test
