// Event counts that many threads add to without sharing a cache line or taking a bus lock.

#ifndef SIFTDB_UTIL_SYNC_COUNTERS_H_
#define SIFTDB_UTIL_SYNC_COUNTERS_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

#include "util/base/prefetch.h"
#include "util/sync/hazard.h"

namespace siftdb::internal {

// `Event` is an enum that counts from zero and ends with `kCount`. Each event has `kLanes` separate
// counts. Past 4,096 threads at once, some share a row and may lose a count.
template <typename Event, size_t kLanes = 1>
class Counters {
 public:
  // One thread's counts.
  class alignas(kCacheLineBytes) Row {
   public:
    void Add(Event event, uint64_t amount, size_t lane) {
      std::atomic<uint64_t>& count = counts_[static_cast<size_t>(event)][lane];
      count.store(count.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
    }

   private:
    friend class Counters;

    std::array<std::array<std::atomic<uint64_t>, kLanes>, static_cast<size_t>(Event::kCount)>
        counts_ = {};
  };

  Counters() = default;
  ~Counters() {
    for (size_t page = 1; page < kPages; ++page) delete pages_[page].load();
  }

  Row& RowOf(const ThreadSlot& slot) {
    const uint32_t thread = slot.index();
    if (thread < kPageRows) [[likely]]
      return first_page_[thread];
    return LaterPage(thread / kPageRows % kPages)[thread % kPageRows];
  }

  void Add(Event event, uint64_t amount = 1, size_t lane = 0) {
    RowOf(ThreadSlot::Current()).Add(event, amount, lane);
  }

  uint64_t Total(Event event, size_t lane = 0) const {
    uint64_t total = 0;
    for (const std::atomic<Page*>& place : pages_) {
      const Page* const page = place.load(std::memory_order_acquire);
      if (page == nullptr) continue;
      for (const Row& row : *page) {
        total += row.counts_[static_cast<size_t>(event)][lane].load(std::memory_order_relaxed);
      }
    }
    return total;
  }

 private:
  static constexpr uint32_t kPageRows = 64;
  static constexpr uint32_t kPages = 64;
  using Page = std::array<Row, kPageRows>;

  [[gnu::noinline]] Page& LaterPage(size_t number) {
    Page* page = pages_[number].load(std::memory_order_acquire);
    if (page != nullptr) return *page;
    auto made = std::make_unique<Page>();
    return pages_[number].compare_exchange_strong(page, made.get()) ? *made.release() : *page;
  }

  Page first_page_;
  std::array<std::atomic<Page*>, kPages> pages_ = {&first_page_};  // made on first use
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_SYNC_COUNTERS_H_
