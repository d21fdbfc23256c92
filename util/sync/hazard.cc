#include "util/sync/hazard.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace siftdb::internal {
namespace {

bool Membarrier(membarrier_cmd command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

// Old kernels and some sandboxes lack the call; there, readers fence for themselves.
bool HasMembarrier() {
  static const bool registered = Membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
  return registered;
}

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

bool ThreadSlot::FenceReaders() {
  return !HasMembarrier() || Membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
}

bool ThreadSlot::IsGuarded(HazardKind kind, const Guardable* object) {
  for (const ThreadSlot* slot = newest_.load(); slot != nullptr; slot = slot->older_) {
    if (slot->hazards_[static_cast<int>(kind)].load() == object) return true;
  }
  return false;
}

}  // namespace siftdb::internal
