#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>

#include "util/fs/posix/files.h"
#include "util/fs/posix/sectors.h"
#include "util/fs/read_queue.h"

namespace siftdb::internal {
namespace {

// Tables are read, never mapped: an I/O error in a mapping would kill the host.
class PosixReadableFile final : public ReadableFile {
 public:
  PosixReadableFile(Descriptor descriptor, ReadMode mode)
      : descriptor_(std::move(descriptor)), mode_(mode) {}

  absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const override {
    if (mode_ == ReadMode::kCached) return Read(offset, buffer, buffer.size());

    const Sectors sectors(offset, buffer.size());
    SIFTDB_ASSIGN_OR_RETURN(const size_t got,
                            Read(sectors.offset(), sectors.span(), sectors.wanted_bytes()));
    return sectors.CopyTo(buffer, got);
  }

  void StartReads(std::span<BatchedRead> reads, ReadQueue& queue) const override {
    if (mode_ == ReadMode::kDirect) return queue.Submit(descriptor_.number(), reads);
    for (BatchedRead& read : reads) {
      // Advice for pages that are there already would cost half as much again as reading them.
      read.done = ReadFromPageCache(read);
      if (read.done) continue;
      posix_fadvise(descriptor_.number(), static_cast<off_t>(read.offset),
                    static_cast<off_t>(read.buffer.size()), POSIX_FADV_WILLNEED);
    }
  }

  absl::StatusOr<uint64_t> Size() const override {
    struct stat facts {};
    if (fstat(descriptor_.number(), &facts) != 0) return descriptor_.Error("stat");
    return facts.st_size;
  }

 private:
  bool ReadFromPageCache(const BatchedRead& read) const {
    if (!can_read_without_waiting_.load(std::memory_order_relaxed)) return false;
    const iovec piece{read.buffer.data(), read.buffer.size()};
    const ssize_t count =
        preadv2(descriptor_.number(), &piece, 1, static_cast<off_t>(read.offset), RWF_NOWAIT);
    if (count < 0 && errno != EAGAIN && errno != EINTR) can_read_without_waiting_ = false;
    return count == std::ssize(read.buffer);
  }

  // Stops once it has `wanted` bytes, or at the end of the file.
  absl::StatusOr<size_t> Read(uint64_t offset, std::span<char> buffer, size_t wanted) const {
    size_t done = 0;
    while (done < wanted) {
      const ssize_t count = Uninterrupted([&] {
        return pread(descriptor_.number(), buffer.data() + done, buffer.size() - done,
                     static_cast<off_t>(offset + done));
      });
      if (count < 0) return descriptor_.Error("read");
      if (count == 0) break;
      done += count;
    }
    return done;
  }

  const Descriptor descriptor_;
  const ReadMode mode_;
  // Some file systems and sandboxes refuse to.
  mutable std::atomic<bool> can_read_without_waiting_ = true;
};

}  // namespace

std::unique_ptr<ReadableFile> NewPosixReadableFile(Descriptor descriptor, ReadMode mode) {
  return std::make_unique<PosixReadableFile>(std::move(descriptor), mode);
}

}  // namespace siftdb::internal
