#include "util/cache/descriptor_cache.h"

#include <algorithm>

#include "util/base/status.h"

namespace siftdb::internal {

DescriptorCache& DescriptorCache::Shared() {
  static std::atomic<DescriptorCache*> shared = nullptr;
  const size_t capacity = std::max<uint64_t>(DescriptorLimit() / 4, 1);
  DescriptorCache* cache = shared;
  // A forked child starts its own, as a thread that it lacks may hold the parent's lock.
  if (cache == nullptr || cache->fork_.in_child()) {
    auto fresh = std::make_unique<DescriptorCache>(capacity);
    fresh->parents_ = cache;
    if (shared.compare_exchange_strong(cache, fresh.get())) cache = fresh.release();
  }
  cache->capacity_ = capacity;
  return *cache;
}

void DescriptorCache::CloseAll() {
  const MutexLock lock(mutex_);
  ShrinkTo(0);
}

void DescriptorCache::CloseThoseOf(const Directory& directory) {
  const MutexLock lock(mutex_);
  open_.remove_if([&](const CachedFile* file) {
    if (&file->directory_ != &directory) return false;
    const MutexLock file_lock(file->mutex_);
    file->open_.reset();
    return true;
  });
}

absl::StatusOr<std::shared_ptr<ReadableFile>> DescriptorCache::Open(const CachedFile& file) {
  auto opened = file.directory_.Open(file.name_, file.mode_);
  const MutexLock lock(mutex_);
  if (absl::IsResourceExhausted(opened.status())) {
    // The host may have used up the descriptors that we counted on, so give ours back.
    ShrinkTo(0);
    opened = file.directory_.Open(file.name_, file.mode_);
  }
  // If another thread got there first, this one is closed before the lock is released.
  SIFTDB_ASSIGN_OR_RETURN(auto fresh, std::move(opened));
  ShrinkTo(capacity_ - 1);
  const MutexLock file_lock(file.mutex_);
  if (file.open_ == nullptr) {
    file.open_ = std::move(fresh);
    file.place_ = open_.insert(open_.end(), &file);
  }
  return file.open_;
}

void DescriptorCache::Forget(const CachedFile& file) {
  const MutexLock lock(mutex_);
  const MutexLock file_lock(file.mutex_);
  if (file.open_ != nullptr) open_.erase(file.place_);
}

void DescriptorCache::ShrinkTo(size_t count) {
  for (size_t second_chances = open_.size(); open_.size() > count;) {
    const CachedFile& file = *open_.front();
    const MutexLock file_lock(file.mutex_);
    if (std::exchange(file.used_, false) && second_chances > 0) {
      --second_chances;
      open_.splice(open_.end(), open_, open_.begin());
    } else {
      file.open_.reset();
      open_.pop_front();
    }
  }
}

absl::StatusOr<std::shared_ptr<ReadableFile>> CachedFile::Pin() const {
  {
    const MutexLock lock(mutex_);
    used_ = true;
    if (open_ != nullptr) return open_;
  }
  return cache_.Open(*this);
}

absl::StatusOr<size_t> CachedFile::ReadAt(uint64_t offset, std::span<char> buffer) const {
  SIFTDB_ASSIGN_OR_RETURN(const auto file, Pin());
  return file->ReadAt(offset, buffer);
}

void CachedFile::StartReads(std::span<BatchedRead> reads, ReadQueue& queue) const {
  if (const auto file = Pin(); file.ok()) (*file)->StartReads(reads, queue);
}

absl::StatusOr<uint64_t> CachedFile::Size() const {
  SIFTDB_ASSIGN_OR_RETURN(const auto file, Pin());
  return file->Size();
}

}  // namespace siftdb::internal
