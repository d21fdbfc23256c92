#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>

#include "util/fs/posix/files.h"
#include "util/fs/posix/mapped_window.h"

namespace siftdb::internal {
namespace {

class PosixWritableFile final : public WritableFile {
 public:
  PosixWritableFile(Descriptor descriptor, WriteMode mode,
                    std::function<bool()> is_synced_by_others)
      : descriptor_(std::move(descriptor)),
        is_synced_by_others_(std::move(is_synced_by_others)),
        bulk_(mode == WriteMode::kBulk || mode == WriteMode::kMappedBulk),
        may_map_(MayMap(mode) && MappedWindow::IsSafeFor(descriptor_)) {}

  absl::Status Append(std::string_view head, std::string_view tail) override {
    const size_t size = head.size() + tail.size();
    if (!window_.Append(head, tail) && !(MoveWindow(size) && window_.Append(head, tail))) {
      SIFTDB_RETURN_IF_ERROR(Write(head, tail));
    }
    size_ += size;
    burst_bytes_ += size;
    if (bulk_) StartWriteback(static_cast<off_t>(size_));
    return absl::OkStatus();
  }

  // The window still starts small, as the burst may be about to end.
  void ContinueBurst(uint64_t size_bytes) override {
    if (size_bytes >= kMinWindowBytes) burst_bytes_ = kMinWindowBytes;
  }

  void StartSync() override {
    is_syncing_ = true;
    window_.Unmap();
    small_syncs_ = size_ - synced_size_ <= kMaxSmallSyncBytes ? small_syncs_ + 1 : 0;
    if (small_syncs_ >= kSmallSyncsBeforeZeroing) ZeroAhead();
    synced_size_ = size_;
    burst_bytes_ = 0;
  }

  absl::Status AwaitSync() override {
    const auto sync = [&] { return fdatasync(descriptor_.number()); };
    const int outcome = Uninterrupted(sync);
    is_syncing_ = false;
    return outcome == 0 ? absl::OkStatus() : descriptor_.Error("sync");
  }

  // ZFS accepts the call and sets nothing aside, so the blocks are counted too.
  bool Allocate(uint64_t size_bytes) override {
    struct stat facts {};
    return fallocate(descriptor_.number(), 0, 0, static_cast<off_t>(size_bytes)) == 0 &&
           fstat(descriptor_.number(), &facts) == 0 &&
           static_cast<uint64_t>(facts.st_blocks) * S_BLKSIZE >= size_bytes;
  }

  absl::Status Trim() override {
    window_.Unmap();
    small_syncs_ = zeroed_end_ = 0;  // or the last sync would add zeros again
    const auto trim = [&] { return ftruncate(descriptor_.number(), static_cast<off_t>(size_)); };
    return Uninterrupted(trim) == 0 ? absl::OkStatus() : descriptor_.Error("truncate");
  }

 private:
  // A sync writes out the window's unused pages and takes the rest away again, so mapping pays
  // only in a long burst between syncs. The window grows with the burst.
  static constexpr size_t kMinWindowBytes = size_t{256} << 10;
  static constexpr size_t kMaxWindowBytes = size_t{1} << 20;
  // Larger appends are as fast by a system call, which need not zero the pages first.
  static constexpr size_t kMaxMappedAppendBytes = size_t{16} << 10;

  static constexpr size_t kMaxSmallSyncBytes = size_t{16} << 10;
  static constexpr uint64_t kSmallSyncsBeforeZeroing = 32;
  static constexpr size_t kMaxZeroedBytes = size_t{256} << 10;

  // A sync that grows the file must store its new size too, which is a second trip to the disk. One
  // that overwrites zeros need not. If this fails, appends grow the file as usual. The zeros at
  // most double the file, since a short log may never get to use more.
  void ZeroAhead() {
    if (size_ + (size_ - synced_size_) < zeroed_end_) return;
    const uint64_t end = size_ + std::min<uint64_t>(size_, kMaxZeroedBytes);
    // Page by page, since each sync has to go through the whole of a piece.
    WriteZeros(descriptor_, std::max(size_, zeroed_end_), end, 4096);
    zeroed_end_ = end;
  }

  bool MoveWindow(size_t append_bytes) {
    window_.Unmap();
    if (!may_map_ || burst_bytes_ < kMinWindowBytes || append_bytes > kMaxMappedAppendBytes) {
      return false;
    }
    // Each sync beside the appends would write the whole window again, and hold up reserving one.
    if (is_syncing_ || is_synced_by_others_()) {
      burst_bytes_ = 0;
      return false;
    }
    // The kernel's pieces are aligned to their size, so the window ends at a multiple of its own.
    const uint64_t step = std::min(std::bit_floor(burst_bytes_), kMaxWindowBytes);
    // Whatever stops the mapping, `Write` either works or reports the cause.
    may_map_ = window_.Map(descriptor_, size_, (size_ + step + step / 2) / step * step);
    return may_map_;
  }

  absl::Status Write(std::string_view head, std::string_view tail) {
    auto offset = static_cast<off_t>(size_);
    while (!head.empty() || !tail.empty()) {
      const std::array<iovec, 2> parts = {{{const_cast<char*>(head.data()), head.size()},
                                           {const_cast<char*>(tail.data()), tail.size()}}};
      const ssize_t count = Uninterrupted(
          [&] { return pwritev(descriptor_.number(), parts.data(), parts.size(), offset); });
      if (count < 0) return descriptor_.Error("write");
      const size_t of_head = std::min<size_t>(count, head.size());
      head.remove_prefix(of_head);
      tail.remove_prefix(count - of_head);
      offset += count;
    }
    return absl::OkStatus();
  }

  // Lets the disk work while the rest of the file is made. This does not wait, so any error is
  // still there for `Sync` to report.
  void StartWriteback(off_t end) {
    constexpr off_t kStepBytes = off_t{4} << 20;
    if (end - writeback_start_ < kStepBytes) return;
    const off_t size = end - end % kStepBytes - writeback_start_;
    sync_file_range(descriptor_.number(), writeback_start_, size, SYNC_FILE_RANGE_WRITE);
    writeback_start_ += size;
  }

  const Descriptor descriptor_;
  const std::function<bool()> is_synced_by_others_;
  const bool bulk_;
  bool may_map_;
  std::atomic<bool> is_syncing_ = false;
  MappedWindow window_;
  uint64_t size_ = 0;
  uint64_t synced_size_ = 0;
  uint64_t burst_bytes_ = 0;
  uint64_t small_syncs_ = 0;  // in a row
  uint64_t zeroed_end_ = 0;
  off_t writeback_start_ = 0;
};

}  // namespace

std::unique_ptr<WritableFile> NewPosixWritableFile(Descriptor descriptor, WriteMode mode,
                                                   std::function<bool()> is_synced_by_others) {
  return std::make_unique<PosixWritableFile>(std::move(descriptor), mode,
                                             std::move(is_synced_by_others));
}

}  // namespace siftdb::internal
