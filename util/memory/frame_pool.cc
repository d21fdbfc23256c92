#include "util/memory/frame_pool.h"

#include <array>
#include <cstdint>
#include <numeric>

#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

// Stands in the first frame of its own memory, where any other frame finds it by rounding down.
struct FramePool::Page {
  static constexpr size_t kFrames = kHugePageBytes / kFrameBytes - 1;

  AlignedBuffer memory;
  std::shared_ptr<FramePool> pool;
  size_t free_count = kFrames;
  std::array<uint16_t, kFrames> free_frames = {};
};

char* FramePool::Take() {
  static_assert(sizeof(Page) <= kFrameBytes);
  const MutexLock lock(mutex_);
  if (with_room_.empty()) {
    if (idle_.empty()) {
      // `Return` is called by destructors, so its lists have room for every page.
      idle_.reserve(page_count_ + 1);
      with_room_.reserve(page_count_ + 1);
      idle_.emplace_back(kHugePageBytes, kHugePageBytes);
      ++page_count_;
    }
    AlignedBuffer memory = std::move(idle_.back());
    idle_.pop_back();
    char* const start = memory.data();
    Page* const page =
        with_room_.emplace_back(new (start) Page{std::move(memory), shared_from_this()});
    std::iota(page->free_frames.begin(), page->free_frames.end(), 1);
  }
  Page& page = *with_room_.back();
  if (--page.free_count == 0) with_room_.pop_back();
  char* const frame = page.memory.data() + page.free_frames[page.free_count] * kFrameBytes;
  SetIdle({frame, kFrameBytes}, false);
  return frame;
}

void FramePool::Return(char* frame) {
  SetIdle({frame, kFrameBytes}, true);
  const size_t offset = reinterpret_cast<uintptr_t>(frame) % kHugePageBytes;
  Page& page = *std::launder(reinterpret_cast<Page*>(frame - offset));
  FramePool& pool = *page.pool;
  std::shared_ptr<FramePool> last_hold;  // outlives the lock
  const MutexLock lock(pool.mutex_);
  page.free_frames[page.free_count++] = offset / kFrameBytes;
  if (page.free_count == 1) pool.with_room_.push_back(&page);
  if (page.free_count < Page::kFrames) return;
  std::erase(pool.with_room_, &page);
  last_hold = std::move(page.pool);
  AlignedBuffer memory = std::move(page.memory);
  std::destroy_at(&page);
  pool.idle_.push_back(std::move(memory));
}

void FramePool::ReleaseSomeIdlePages() {
  constexpr size_t kIdlePagesPerReleased = 16;
  std::vector<AlignedBuffer> released;  // outlives the lock
  const MutexLock lock(mutex_);
  const size_t count = (idle_.size() + kIdlePagesPerReleased - 1) / kIdlePagesPerReleased;
  for (; released.size() < count; idle_.pop_back()) released.push_back(std::move(idle_.back()));
  page_count_ -= count;
}

}  // namespace siftdb::internal
