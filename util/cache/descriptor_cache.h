// Reads any number of files through a bounded number of descriptors. Safe to share between threads.

#ifndef SIFTDB_UTIL_CACHE_DESCRIPTOR_CACHE_H_
#define SIFTDB_UTIL_CACHE_DESCRIPTOR_CACHE_H_

#include <atomic>
#include <filesystem>
#include <list>
#include <memory>
#include <string>

#include "util/base/process.h"
#include "util/fs/file_system.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class CachedFile;

// Must outlive its files. A read in progress keeps its descriptor, so the bound can be passed by
// one for each reading thread.
class DescriptorCache {
 public:
  explicit DescriptorCache(size_t capacity) : capacity_(capacity) {}

  // The one for all databases that set no bound of their own: a quarter of the process's limit, as
  // that is now.
  static DescriptorCache& Shared();

  size_t capacity() const { return capacity_; }
  void CloseAll();
  void CloseThoseOf(const Directory& directory);

 private:
  friend class CachedFile;

  absl::StatusOr<std::shared_ptr<ReadableFile>> Open(const CachedFile& file);
  void Forget(const CachedFile& file);
  void ShrinkTo(size_t count) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  std::atomic<size_t> capacity_;
  const ForkDetector fork_;
  DescriptorCache* parents_ = nullptr;  // keeps the one that a fork replaced reachable

  Mutex mutex_{LockRank::kDescriptorCache};
  std::list<const CachedFile*> open_ ABSL_GUARDED_BY(mutex_);  // next to be closed first
};

// A file that is opened whenever it is read and has no descriptor.
class CachedFile final : public ReadableFile {
 public:
  // `directory` must outlive it.
  CachedFile(DescriptorCache& cache, Directory& directory, std::string name, ReadMode mode)
      : cache_(cache), directory_(directory), name_(std::move(name)), mode_(mode) {}
  ~CachedFile() override { cache_.Forget(*this); }

  absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const override;
  absl::StatusOr<uint64_t> Size() const override;
  void StartReads(std::span<BatchedRead> reads, ReadQueue& queue) const override;

 private:
  friend class DescriptorCache;

  absl::StatusOr<std::shared_ptr<ReadableFile>> Pin() const;

  DescriptorCache& cache_;
  Directory& directory_;
  const std::string name_;
  const ReadMode mode_;

  // Taken after the cache's. Readers of different files share no lock.
  mutable Mutex mutex_{LockRank::kCachedFile};
  mutable std::shared_ptr<ReadableFile> open_ ABSL_GUARDED_BY(mutex_);
  mutable bool used_ ABSL_GUARDED_BY(mutex_) = false;  // since the cache last thought of closing it
  mutable std::list<const CachedFile*>::iterator place_ ABSL_GUARDED_BY(mutex_);  // while open
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_CACHE_DESCRIPTOR_CACHE_H_
