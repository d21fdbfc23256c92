// The block cache and its leases.

#include <algorithm>
#include <atomic>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "tests/support/model_generator.h"
#include "util/base/coding.h"
#include "util/base/hash.h"
#include "util/cache/block_cache.h"

namespace siftdb::test {
namespace {

using namespace internal;

bool IsFilledWith(std::span<const char> bytes, size_t number) {
  return std::ranges::all_of(bytes, [&](char byte) { return byte == static_cast<char>(number); });
}

// Plays a table, whose block `i` is filled with the byte `i`.
template <size_t BlockBytes, size_t CapacityBlocks>
class CacheTest : public testing::Test {
 protected:
  static constexpr size_t kBlockBytes = BlockBytes;
  static constexpr size_t kCapacityBytes = CapacityBlocks * kBlockBytes;

  void TearDown() override {
    for (CacheSlot& slot : slots_) cache_.Erase(slot);
    EXPECT_EQ(cache_.used_bytes(), 0);
  }

  void Offer(size_t number, size_t size_bytes = kBlockBytes) {
    const BlockRef block = Block::Allocate(size_bytes);
    std::ranges::fill(block->buffer(), static_cast<char>(number));
    cache_.Insert(slots_[number], *block);
  }

  // Offers the block on a miss. Returns whether it was a hit.
  bool Read(size_t number) {
    BlockLease lease;
    const bool hit = BlockCache::Find(slots_[number], lease);
    if (hit) {
      EXPECT_TRUE(IsFilledWith(lease.block()->bytes(), number)) << number;
    } else {
      Offer(number);
    }
    return hit;
  }

  void RaceReadsWithErasures() {
    std::atomic<size_t> hits = 0;
    std::vector<std::jthread> threads(4);
    for (uint64_t seed = 0; seed < threads.size(); ++seed) {
      threads[seed] = std::jthread([&, seed] {
        ModelGenerator random(seed);
        for (int i = 0; i < 5000; ++i) {
          if (random.OneIn(20)) cache_.Erase(slots_[random.Below(40)]);
          if (Read(random.Below(40))) hits.fetch_add(1, std::memory_order_relaxed);
        }
      });
    }
    threads.clear();
    EXPECT_GT(hits, 0);
    EXPECT_LE(cache_.used_bytes(), kCapacityBytes);
  }

  BlockCache cache_{kCapacityBytes};
  std::vector<CacheSlot> slots_ = std::vector<CacheSlot>(std::max<size_t>(200, CapacityBlocks));
};

using BlockCacheTest = CacheTest<1000, 20>;

TEST(LargeBlockCacheTest, KeepsFullSizeBlocksIntactInItsBudgetAndPastItsEnd) {
  constexpr size_t kCapacityBytes = size_t{16} << 20;
  std::vector<CacheSlot> slots(6000);
  std::vector<std::pair<size_t, BlockRef>> kept;
  {
    BlockCache cache(kCapacityBytes);
    for (size_t request = 0; request < 2 * slots.size(); ++request) {
      const size_t number = request / 2;
      const BlockRef block = Block::Allocate(3600 + number % 700);
      std::ranges::fill(block->buffer(), static_cast<char>(number));
      cache.Insert(slots[number], *block);
      ASSERT_LE(cache.used_bytes(), kCapacityBytes);
    }
    for (size_t number = 0; number < slots.size(); ++number) {
      if (BlockLease lease; BlockCache::Find(slots[number], lease))
        kept.emplace_back(number, lease.Keep());
      cache.Erase(slots[number]);
    }
    EXPECT_EQ(cache.used_bytes(), 0);
  }
  EXPECT_GT(kept.size(), 3500);
  for (const auto& [number, block] : kept) {
    ASSERT_EQ(block->bytes(), std::string(3600 + number % 700, static_cast<char>(number)));
  }
}

TEST_F(BlockCacheTest, KeepsWhatFitsUntilItIsErased) {
  for (size_t number = 0; number < 10; ++number) EXPECT_FALSE(Read(number));
  for (size_t number = 0; number < 10; ++number) EXPECT_TRUE(Read(number));
  EXPECT_GE(cache_.used_bytes(), 10 * kBlockBytes);
  cache_.Erase(slots_[3]);
  EXPECT_FALSE(Read(3));
  EXPECT_TRUE(Read(4));
}

TEST_F(BlockCacheTest, IgnoresASecondCopyAndABlockLargerThanItself) {
  Offer(0);
  const size_t used_bytes = cache_.used_bytes();
  Offer(0, 2 * kBlockBytes);
  Offer(1, kCapacityBytes + 1);
  EXPECT_EQ(cache_.used_bytes(), used_bytes);
  EXPECT_TRUE(Read(0));
  EXPECT_FALSE(Read(1));
}

TEST_F(BlockCacheTest, StaysInItsBudgetAndKeepsAHotBlockThroughAScan) {
  Offer(0);
  for (size_t number = 1; number < slots_.size(); ++number) {
    ASSERT_TRUE(Read(0)) << number;
    Read(number);
    ASSERT_LE(cache_.used_bytes(), kCapacityBytes);
  }
}

TEST_F(BlockCacheTest, OnceFullIsNotEmptiedByBlocksAskedForOnce) {
  for (size_t number = 0; number < 80; ++number) Offer(number);
  size_t hits = 0;
  for (size_t number = 0; number < 16; ++number) hits += slots_[number] != nullptr ? 1 : 0;
  EXPECT_GE(hits, 8);
}

TEST_F(BlockCacheTest, AdmitsByHashAtOnceUntilItIsFullAndThenOnTheSecondRequest) {
  const uint64_t hash = 0x1234'5678'9abc'def0;
  EXPECT_TRUE(cache_.Admits(hash, kBlockBytes));
  EXPECT_FALSE(cache_.Admits(hash, kCapacityBytes + 1, Admission::kAlways));
  for (size_t number = 0; number < 20; ++number) Offer(number);
  EXPECT_TRUE(cache_.Admits(hash, 2 * kBlockBytes, Admission::kAlways));
  EXPECT_FALSE(cache_.Admits(hash, 2 * kBlockBytes));
  EXPECT_TRUE(cache_.Admits(hash, 2 * kBlockBytes));
}

TEST_F(BlockCacheTest, ALongScanGetsOnlySpareRoom) {
  const auto admits_any = [&] {
    ScanHistory scan{.missed_bytes = 100 << 20};
    bool any = false;
    for (int block = 0; block < 200; ++block) {
      const uint64_t hash = Raw(HashKey(std::to_string(block)));
      any |= cache_.Admits(hash, 2 * kBlockBytes, cache_.AdmissionIn(scan, hash, 2 * kBlockBytes));
    }
    return any;
  };
  EXPECT_FALSE(admits_any());
  EXPECT_TRUE(admits_any());
  for (size_t number = 0; number < 20; ++number) Offer(number);
  for (int request = 0; request < 3; ++request) EXPECT_FALSE(admits_any());
}

// Some capacities leave room for a block, but not for the frame that it would move into.
TEST(BlockCacheAdmissionTest, AFullCacheEvictsForNoFirstRequestWhateverItsCapacity) {
  constexpr size_t kBlocks = 10'000;
  for (size_t extra_bytes = 0; extra_bytes < 4 * FramePool::kFrameBytes; extra_bytes += 512) {
    for (const Admission admission : {Admission::kWhileThereIsRoom, Admission::kOnlyIfRoom}) {
      BlockCache cache((size_t{16} << 20) + extra_bytes, Admission::kNever);
      std::vector<CacheSlot> slots(2 * kBlocks);
      for (size_t i = 0; i < slots.size(); ++i) {
        const BlockRef block = Block::Allocate(4000);
        cache.Insert(slots[i], *block, i < kBlocks ? Admission::kAlways : admission);
      }
      const auto is_filled = [](const CacheSlot& slot) { return slot != nullptr; };
      EXPECT_EQ(std::count_if(slots.begin() + kBlocks, slots.end(), is_filled), 0) << extra_bytes;
      for (CacheSlot& slot : slots) cache.Erase(slot);
    }
  }
}

TEST(BlockCacheAdmissionTest, ForgetsRefusedValuesOnceTheyWouldNoLongerFit) {
  constexpr size_t kValueBytes = 1 << 20;
  BlockCache cache(64 * kValueBytes);
  const auto admitted_in_second_round = [&](uint64_t values) {
    size_t admitted = 0;
    for (uint64_t request = 0; request < 2 * values; ++request) {
      const uint64_t hash = Raw(HashKey(std::to_string(values + request % values)));
      admitted += cache.Admits(hash, kValueBytes, Admission::kOnSecondRequest) ? 1 : 0;
    }
    return admitted;
  };
  EXPECT_GE(admitted_in_second_round(4), 2);
  EXPECT_LT(admitted_in_second_round(500), 25);
}

TEST_F(BlockCacheTest, TakesInANewWorkingSet) {
  for (size_t read = 0; read < 1000; ++read) Read(read % 50);
  for (size_t read = 0; read < 2000; ++read) Read(100 + read % 10);
  for (size_t number = 100; number < 110; ++number) EXPECT_TRUE(Read(number)) << number;
}

TEST_F(BlockCacheTest, LeasedAndKeptBlocksOutliveTheirEviction) {
  Offer(1);
  Offer(2);
  BlockLease lease;
  ASSERT_TRUE(BlockCache::Find(slots_[1], lease));
  const BlockRef kept = lease.Keep();
  EXPECT_EQ(lease.block(), nullptr);
  ASSERT_TRUE(BlockCache::Find(slots_[2], lease));

  cache_.Erase(slots_[1]);
  cache_.Erase(slots_[2]);
  for (size_t number = 3; number < 50; ++number) Offer(number);  // would reuse freed memory
  EXPECT_TRUE(IsFilledWith(kept->bytes(), 1));
  EXPECT_TRUE(IsFilledWith(lease.block()->bytes(), 2));
}

TEST_F(BlockCacheTest, GivesRacingThreadsTheRightBytes) { RaceReadsWithErasures(); }

// Only a large cache keeps blocks in frames, which the next block takes over at once.
using FramedBlockCacheTest = CacheTest<4000, 3000>;

TEST_F(FramedBlockCacheTest, GivesRacingThreadsTheRightBytes) {
  for (size_t number = slots_.size(); number-- > 0;) Offer(number);
  RaceReadsWithErasures();
}

}  // namespace
}  // namespace siftdb::test
