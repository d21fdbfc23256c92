#include "db/tree/tree.h"

#include <chrono>
#include <thread>

namespace siftdb::internal {

Tree::Tree(std::shared_ptr<Memtable> memtable, std::shared_ptr<const Version> version,
           Sequence flushed_sequence, size_t write_buffer_bytes)
    : write_buffer_bytes_(write_buffer_bytes), active_(std::move(memtable)) {
  auto first = std::make_shared<View>();
  first->memtables = {active_};
  first->version = std::move(version);
  first->flushed_sequence = flushed_sequence;
  const MutexLock lock(mutex_);
  Publish(std::move(first));
}

std::shared_ptr<const View> Tree::view() const {
  const ViewGuard guard(*this);
  return guard.get() != nullptr ? guard.get()->shared_from_this() : nullptr;
}

void Tree::SealActiveMemtable() {
  active_ = std::make_shared<Memtable>(write_buffer_bytes_);
  const MutexLock lock(mutex_);
  auto next = std::make_shared<View>(*current_);
  next->memtables.insert(next->memtables.begin(), active_);
  Publish(std::move(next));
}

void Tree::Install(std::shared_ptr<const Version> version, bool flushed) {
  const MutexLock lock(mutex_);
  auto next = std::make_shared<View>(*current_);
  next->version = std::move(version);
  if (flushed) {
    next->flushed_sequence = next->memtables.back()->last_sequence();
    next->memtables.pop_back();
  }
  Publish(std::move(next));
}

void Tree::ReleaseOldViews() {
  std::vector<std::shared_ptr<const View>> old;
  {
    const MutexLock lock(mutex_);
    old.swap(replaced_);
  }
  // A lookup takes microseconds, unless it is stuck on a disk. That must not hold up the jobs.
  constexpr int kRounds = 20;
  const bool fenced = !old.empty() && ThreadSlot::FenceReaders();
  for (int round = 0; fenced && !old.empty() && round < kRounds; ++round) {
    std::this_thread::sleep_for(std::chrono::microseconds(10 * round));
    std::erase_if(old, [](const auto& view) {
      return !ThreadSlot::IsGuarded(HazardKind::kView, view.get());
    });
  }
  const MutexLock lock(mutex_);
  replaced_.insert(replaced_.end(), old.begin(), old.end());
}

void Tree::Close() {
  active_.reset();
  {
    const MutexLock lock(mutex_);
    Publish(nullptr);
  }
  ReleaseOldViews();
}

void Tree::Publish(std::shared_ptr<const View> next) {
  published_ = next.get();
  level0_count_ = next != nullptr ? next->version->levels()[0].size() : 0;
  if (current_ != nullptr) replaced_.push_back(std::move(current_));
  current_ = std::move(next);
}

}  // namespace siftdb::internal
