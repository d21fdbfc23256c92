// Hazard pointers: reading a shared object with no lock and no shared reference count.
//
// Each thread owns a slot in which it names the object that it is reading. Whoever replaces an
// object keeps the old one until no slot names it.

#ifndef SIFTDB_UTIL_SYNC_HAZARD_H_
#define SIFTDB_UTIL_SYNC_HAZARD_H_

#include <atomic>
#include <cstdint>

#include "util/base/prefetch.h"

namespace siftdb::internal {

// The base of whatever a slot can name.
class Guardable {};

// A thread holds at most one guard of each kind at a time.
enum class HazardKind {
  // Taken on every read and replaced a few times a second. A fence in the reader would keep its
  // cache misses from overlapping, so the replacer pays for it instead, in `FenceReaders`.
  kReadState,
  // Replaced as often as blocks are read, so the reader fences.
  kBlock,
};

// Made on a thread's first use, handed to another thread when it ends, and never freed.
class alignas(kCacheLineBytes) ThreadSlot {
 public:
  static ThreadSlot& Current() { return current_ != nullptr ? *current_ : Claim(); }

  // Small, and unique among the running threads.
  uint32_t index() const { return index_; }

  // Returns what `source` points to, which stays alive until `Release`.
  template <HazardKind kKind, typename T>
  T* Guard(const std::atomic<T*>& source) {
    std::atomic<const Guardable*>& hazard = hazards_[static_cast<int>(kKind)];
    for (T* seen = source.load(std::memory_order_relaxed);;) {
      if constexpr (kKind == HazardKind::kReadState) {
        hazard.store(seen, std::memory_order_release);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        // Read after the store, which `MakeReadersFence` relies on.
        if (!replacer_fences_.load(std::memory_order_acquire)) [[unlikely]]
          hazard.store(seen);
      } else {
        hazard.store(seen);
      }
      T* const still = source.load();
      if (still == seen) [[likely]]
        return still;
      seen = still;
    }
  }

  void Release(HazardKind kind) {
    hazards_[static_cast<int>(kind)].store(nullptr, std::memory_order_release);
  }

  // Call between replacing a `kReadState` object and asking `IsGuarded`. The first time that a
  // sandbox refuses the system call, this takes a tenth of a second.
  static void FenceReaders();

  // For an object that its source no longer points to. Once false, it may be freed.
  static bool IsGuarded(HazardKind kind, const Guardable* object);

 private:
  static ThreadSlot& Claim();
  static void MakeReadersFence();

  static inline constinit thread_local ThreadSlot* current_ = nullptr;
  static inline std::atomic<ThreadSlot*> newest_ = nullptr;

  std::atomic<const Guardable*> hazards_[2] = {};
  std::atomic<bool> claimed_ = true;
  std::atomic<bool> replacer_fences_ = false;
  uint32_t index_ = 0;
  ThreadSlot* older_ = nullptr;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_SYNC_HAZARD_H_
