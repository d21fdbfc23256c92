#include "util/sync/hazard.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <thread>

namespace siftdb::internal {
namespace {

bool Membarrier(membarrier_cmd command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

// Old kernels and some sandboxes lack the call; there, readers fence for themselves.
bool HasMembarrier() {
  static const bool registered = Membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
  return registered;
}

// A sandbox that is entered later may take the call away again.
std::atomic<bool> membarrier_refused = false;
std::atomic<bool> all_readers_fence = false;

}  // namespace

ThreadSlot& ThreadSlot::Claim() {
  ThreadSlot* slot = newest_.load();
  while (slot != nullptr && slot->claimed_.exchange(true)) slot = slot->older_;
  if (slot == nullptr) {
    slot = new ThreadSlot;
    slot->replacer_fences_ = HasMembarrier();
    slot->older_ = newest_.load();
    do {
      slot->index_ = slot->older_ == nullptr ? 0 : slot->older_->index_ + 1;
    } while (!newest_.compare_exchange_weak(slot->older_, slot));
    // `MakeReadersFence` may have gone through the slots before this one was among them.
    if (membarrier_refused) slot->replacer_fences_ = false;
  }
  current_ = slot;

  // A thread that reads again after this has run, from another destructor, keeps its next slot.
  struct ReturnAtExit {
    ~ReturnAtExit() {
      current_->claimed_ = false;
      current_ = nullptr;
    }
  };
  static thread_local const ReturnAtExit return_at_exit;
  return *slot;
}

void ThreadSlot::FenceReaders() {
  if (!HasMembarrier() || all_readers_fence) return;
  if (membarrier_refused || !Membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) MakeReadersFence();
}

// Readers cannot be asked to confirm the change, since some may never read again, nor be signalled,
// since signals are the host's. They need not be:
//  1. A reader that finds `replacer_fences_` cleared fences for itself.
//  2. One that still found it set had already stored its hazard. Only that store is in doubt.
//  3. A processor publishes a store within microseconds, and before it runs another thread.
// So after a wait that is many thousand times longer, every hazard can be seen.
void ThreadSlot::MakeReadersFence() {
  membarrier_refused = true;
  for (ThreadSlot* slot = newest_.load(); slot != nullptr; slot = slot->older_) {
    slot->replacer_fences_ = false;
  }
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  // A loop, as the sandbox may refuse to sleep too.
  while (std::chrono::steady_clock::now() < end) std::this_thread::sleep_until(end);
  all_readers_fence = true;
}

bool ThreadSlot::IsGuarded(HazardKind kind, const Guardable* object) {
  for (const ThreadSlot* slot = newest_.load(); slot != nullptr; slot = slot->older_) {
    if (slot->hazards_[static_cast<int>(kind)].load() == object) return true;
  }
  return false;
}

}  // namespace siftdb::internal
