// Buffers, the arena, the frame pool and the heap's footprint.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "absl/base/config.h"
#include "gtest/gtest.h"
#include "tests/support/model_generator.h"
#include "util/memory/aligned_buffer.h"
#include "util/memory/arena.h"
#include "util/memory/frame_pool.h"
#include "util/memory/heap_footprint.h"

namespace siftdb::test {
namespace {

using namespace internal;

bool IsAligned(const char* address, size_t alignment) {
  return reinterpret_cast<uintptr_t>(address) % alignment == 0;
}

TEST(DiscardPages, TakesOnlyThePagesThatLieWhollyInTheBuffer) {
  const auto page_bytes = static_cast<size_t>(getpagesize());
  const AlignedBuffer pages = AlignedBuffer::OnHeap(4 * page_bytes, page_bytes);
  std::ranges::fill(pages.span(), 'x');
  DiscardPages(pages.span().subspan(1, page_bytes));
  EXPECT_EQ(std::ranges::count(pages.span(), 'x'), 4 * page_bytes);
  DiscardPages(pages.span().subspan(1, 4 * page_bytes - 2));
  EXPECT_EQ(std::ranges::count(pages.span(), 'x'), 2 * page_bytes);
  EXPECT_EQ(std::ranges::count(pages.span().subspan(page_bytes, 2 * page_bytes), 'x'), 0);
}

TEST(AlignedBuffer, IsAlignedAtAnySize) {
  for (const size_t size : {size_t{1}, size_t{5000}, kHugePageBytes + 1}) {
    EXPECT_TRUE(IsAligned(AlignedBuffer(size).data(), kCacheLineBytes)) << size;
    const AlignedBuffer sectors(size, 4096);
    EXPECT_TRUE(IsAligned(sectors.data(), 4096)) << size;
    EXPECT_EQ(sectors.span().size(), size);
  }
}

TEST(AlignedBuffer, IsFilledWithItsFrontAndThenZerosAtAnySize) {
  for (const size_t size : {size_t{5}, kMinMappedBytes, kHugePageBytes + 1}) {
    const AlignedBuffer buffer = AlignedBuffer::Filled(size, "abc");
    ASSERT_EQ(buffer.size(), size);
    EXPECT_EQ(std::string_view(buffer.data(), 3), "abc");
    EXPECT_EQ(std::ranges::count(buffer.span(), 0), size - 3);
  }
}

TEST(Arena, HandsOutPiecesThatNeverOverlapOrMove) {
  struct alignas(kCacheLineBytes) Node {
    char bytes[3 * kCacheLineBytes];
  };
  Arena arena;
  EXPECT_EQ(arena.reserved_bytes(), 0);

  ModelGenerator random(1);
  std::vector<std::span<char>> pieces;
  size_t total = 0;
  for (size_t i = 0; i < 5000; ++i) {
    if (random.OneIn(4)) {
      pieces.emplace_back(arena.New<Node>()->bytes);
      ASSERT_TRUE(IsAligned(pieces.back().data(), kCacheLineBytes));
    } else {
      const size_t size = random.Below(random.OneIn(100) ? 100'000 : 300);
      pieces.emplace_back(arena.Allocate(size), size);
    }
    std::ranges::fill(pieces.back(), static_cast<char>(i));
    total += pieces.back().size();
  }
  for (size_t i = 0; i < pieces.size(); ++i) {
    ASSERT_EQ(std::ranges::count(pieces[i], static_cast<char>(i)), pieces[i].size()) << i;
  }
  EXPECT_EQ(arena.used_bytes(), total);
  EXPECT_GE(arena.reserved_bytes(), total);
  EXPECT_LE(arena.reserved_bytes(), 3 * total);
}

TEST(SparePages, PassFromOneArenaToTheNextWhileTheyAreWanted) {
  const auto spare = std::make_shared<SparePages>();
  const auto fill = [&](size_t pages) {
    auto arena = std::make_unique<Arena>(32 * kHugePageBytes, spare);
    // The smaller chunks that come first add up to one page.
    while (arena->reserved_bytes() < (pages + 1) * kHugePageBytes) arena->Allocate(500);
    return arena;
  };
  const auto spare_pages = [&] { return spare->size_bytes() / kHugePageBytes; };
  fill(5);
  EXPECT_EQ(spare_pages(), 5);
  spare->Release(SparePages::Keep::kAsManyAsTaken);
  auto second = fill(2);
  EXPECT_EQ(spare_pages(), 3);
  spare->Release(SparePages::Keep::kAsManyAsTaken);
  EXPECT_EQ(spare_pages(), 2);
  spare->Release(SparePages::Keep::kAsManyAsTaken);
  EXPECT_EQ(spare_pages(), 0);

  spare->Release(SparePages::Keep::kNoneEver);
  second.reset();
  EXPECT_EQ(spare_pages(), 0);
}

TEST(SparePages, ServeArenasOfEverySizeFromTheirFirstMappedChunk) {
  for (size_t expected_bytes = 64 << 10; expected_bytes <= 64 << 20; expected_bytes *= 4) {
    SCOPED_TRACE(expected_bytes);
    const auto spare = std::make_shared<SparePages>();
    const auto fill = [&] {
      auto arena = std::make_unique<Arena>(expected_bytes, spare);
      while (arena->used_bytes() < expected_bytes / 2) arena->Allocate(500);
      return arena;
    };
    const size_t mapped_bytes = fill()->reserved_bytes() - kMinMappedBytes;
    EXPECT_EQ(spare->size_bytes(), mapped_bytes);
    spare->Release(SparePages::Keep::kAsManyAsTaken);
    auto second = fill();
    EXPECT_EQ(spare->size_bytes(), 0);
    second.reset();
    EXPECT_EQ(spare->size_bytes(), mapped_bytes);
    spare->Release(SparePages::Keep::kNone);
    EXPECT_EQ(spare->size_bytes(), 0);
  }
}

#ifdef ABSL_HAVE_ADDRESS_SANITIZER
TEST(SparePages, HideNoUseOfADeadArenaFromTheSanitizer) {
  const auto spare = std::make_shared<SparePages>();
  volatile char* const piece = Arena(kHugePageBytes, spare).Allocate(kMinMappedBytes);
  ASSERT_GT(spare->size_bytes(), 0);
  EXPECT_DEATH(*piece = 1, "use-after-poison");
}

TEST(FramePoolTest, HidesNoUseOfAReturnedFrameFromTheSanitizer) {
  const auto pool = std::make_shared<FramePool>();
  char* const frame = pool->Take();
  volatile char* const last_byte = frame + FramePool::kFrameBytes - 1;
  FramePool::Return(frame);
  EXPECT_DEATH(*last_byte = 1, "use-after-poison");
  ASSERT_EQ(pool->Take(), frame);
  *last_byte = 1;
  FramePool::Return(frame);
}
#endif

TEST(FramePoolTest, HandsOutAReturnedFrameAgain) {
  const auto pool = std::make_shared<FramePool>();
  char* const first = pool->Take();
  char* const second = pool->Take();
  EXPECT_GE(std::abs(second - first), FramePool::kFrameBytes);
  FramePool::Return(second);
  EXPECT_EQ(pool->Take(), second);
  FramePool::Return(second);
  FramePool::Return(first);
  EXPECT_EQ(pool.use_count(), 1) << "an empty page holds its pool";
}

TEST(FramePoolTest, UsesEmptyPagesAgainAndGivesThemBackByDegrees) {
  const auto pool = std::make_shared<FramePool>();
  std::vector<char*> frames(3 * kHugePageBytes / FramePool::kFrameBytes - 10);
  std::set<char*> pages;
  const auto is_mapped = [](char* page) { return msync(page, kHugePageBytes, MS_ASYNC) == 0; };
  for (int round = 0; round < 2; ++round) {
    for (char*& frame : frames) {
      frame = pool->Take();
      pages.insert(frame - reinterpret_cast<uintptr_t>(frame) % kHugePageBytes);
    }
    for (char* frame : frames) FramePool::Return(frame);
    EXPECT_EQ(std::ranges::count_if(pages, is_mapped), 3);
  }
  for (const int left : {2, 1, 0, 0}) {
    pool->ReleaseSomeIdlePages();
    EXPECT_EQ(std::ranges::count_if(pages, is_mapped), left);
  }
}

TEST(HeapFootprintTest, CountsTheMostThatEachThreadHasHadSinceATrim) {
  HeapFootprint footprint;
  for (const HeapId heap : {HeapId::kSharedPool, HeapId{1}, HeapId{1}, HeapId{2}}) {
    footprint.NoteAllocated(heap, 100);
    footprint.NoteFreed(heap, 100);
  }
  footprint.NoteAllocated(HeapId{2}, 30);
  EXPECT_EQ(footprint.bytes(), 200);
  footprint.NoteTrimmed();
  EXPECT_EQ(footprint.bytes(), 30);
}

}  // namespace
}  // namespace siftdb::test
