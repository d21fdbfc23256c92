// Event counts that many threads add to without sharing a cache line or taking a bus lock.

#ifndef SIFTDB_UTIL_SYNC_COUNTERS_H_
#define SIFTDB_UTIL_SYNC_COUNTERS_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <new>

#include "util/base/prefetch.h"
#include "util/sync/hazard.h"

namespace siftdb::internal {

// `Event` is an enum that counts from zero and ends with `kCount`. Each event has `kLanes` separate
// counts. A thread's row is made by its first count. Past 4,096 threads at once, or with no memory
// left, some share a row and may lose a count.
template <typename Event, size_t kLanes = 1>
class Counters {
 public:
  static constexpr size_t kCounts = static_cast<size_t>(Event::kCount) * kLanes;

  // All threads' counts, added up.
  struct Totals {
    uint64_t of(Event event, size_t lane = 0) const { return counts[IndexOf(event, lane)]; }

    std::array<uint64_t, kCounts> counts = {};
  };

  // One thread's counts.
  class alignas(kCacheLineBytes) Row {
   public:
    void Add(Event event, uint64_t amount, size_t lane) {
      std::atomic<uint64_t>& count = counts_[IndexOf(event, lane)];
      count.store(count.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
    }

   private:
    friend class Counters;

    std::array<std::atomic<uint64_t>, kCounts> counts_ = {};
  };

  Counters() = default;
  ~Counters() {
    ForEachRow([](const Row* row) { delete row; });
    for (size_t page = 1; page < kPages; ++page) delete pages_[page].load();
  }

  Row& RowOf(const ThreadSlot& slot) {
    const uint32_t thread = slot.index();
    if (thread < kPageRows) [[likely]] {
      if (Row* const row = first_page_[thread].load(std::memory_order_acquire)) [[likely]]
        return *row;
    }
    return FindOrMakeRow(thread);
  }

  void Add(Event event, uint64_t amount = 1, size_t lane = 0) {
    RowOf(ThreadSlot::Current()).Add(event, amount, lane);
  }

  Totals Sum() const {
    Totals totals;
    const auto add = [&](const Row* row) {
      for (size_t i = 0; i < kCounts; ++i)
        totals.counts[i] += row->counts_[i].load(std::memory_order_relaxed);
    };
    add(&spare_row_);
    ForEachRow(add);
    return totals;
  }

 private:
  static constexpr uint32_t kPageRows = 64;
  static constexpr uint32_t kPages = 64;
  using Page = std::array<std::atomic<Row*>, kPageRows>;

  static size_t IndexOf(Event event, size_t lane) {
    return static_cast<size_t>(event) * kLanes + lane;
  }

  // Null if there is no memory: a write is counted after the point where it could fail.
  template <typename T>
  static T* FindOrMake(std::atomic<T*>& place) {
    T* found = place.load(std::memory_order_acquire);
    if (found != nullptr) return found;
    std::unique_ptr<T> made(new (std::nothrow) T());
    return place.compare_exchange_strong(found, made.get()) ? made.release() : found;
  }

  [[gnu::noinline]] Row& FindOrMakeRow(uint32_t thread) {
    Page* const page = FindOrMake(pages_[thread / kPageRows % kPages]);
    Row* const row = page != nullptr ? FindOrMake((*page)[thread % kPageRows]) : nullptr;
    return row != nullptr ? *row : spare_row_;
  }

  template <typename Visit>
  void ForEachRow(Visit visit) const {
    for (const std::atomic<Page*>& page_place : pages_) {
      const Page* const page = page_place.load(std::memory_order_acquire);
      if (page == nullptr) continue;
      for (const std::atomic<Row*>& place : *page) {
        if (const Row* const row = place.load(std::memory_order_acquire)) visit(row);
      }
    }
  }

  Row spare_row_;
  Page first_page_ = {};
  std::array<std::atomic<Page*>, kPages> pages_ = {&first_page_};  // made on first use
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_SYNC_COUNTERS_H_
