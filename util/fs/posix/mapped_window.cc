#include "util/fs/posix/mapped_window.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23  // the running kernel may have it, though glibc before 2.35 does not
#endif

namespace siftdb::internal {

// A reflink or a snapshot shares the reserved blocks, so that a store needs new ones. That rules
// out btrfs, ZFS, bcachefs and most of XFS, where a plain `cp` makes a reflink. Overlay, FUSE and
// network file systems do not say what lies beneath them.
bool MappedWindow::IsSafeFor(const Descriptor& file) {
  struct statfs facts {};
  if (fstatfs(file.number(), &facts) != 0) return false;
  if (facts.f_type == XFS_SUPER_MAGIC) {
    // Cloning an empty file onto itself changes nothing, and shows whether there are reflinks.
    return ioctl(file.number(), FICLONE, file.number()) != 0 && errno == EOPNOTSUPP;
  }
  return facts.f_type == EXT4_SUPER_MAGIC || facts.f_type == TMPFS_MAGIC;
}

bool MappedWindow::Map(const Descriptor& file, uint64_t offset, uint64_t end) {
  Unmap();
  const size_t lead = offset % static_cast<size_t>(getpagesize());
  const auto start = static_cast<off_t>(offset - lead);
  const size_t size_bytes = end - start;
  if (fallocate(file.number(), 0, start, static_cast<off_t>(size_bytes)) != 0) return false;
  // Large pieces are quicker to map and to free than pages that are faulted in one by one.
  WriteZeros(file, offset, end, kMaxZerosPerWrite);
  auto* const pages = static_cast<char*>(
      mmap(nullptr, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), start));
  if (pages == MAP_FAILED) return false;
  pages_ = {pages, size_bytes};
  free_ = pages_.subspan(lead);
  if (madvise(pages, size_bytes, MADV_DONTFORK) == 0 && Populate(size_bytes)) return true;
  Unmap();
  return false;
}

void MappedWindow::Unmap() {
  // In a forked child, these addresses may by now hold something of the host's.
  if (!pages_.empty() && !fork_.in_child()) munmap(pages_.data(), pages_.size());
  pages_ = free_ = {};
  populated_bytes_ = 0;
}

bool MappedWindow::Populate(size_t most_bytes) {
  const size_t lead = (pages_.size() - free_.size()) % static_cast<size_t>(getpagesize());
  const size_t size_bytes = std::min(most_bytes, free_.size());
  if (madvise(free_.data() - lead, lead + size_bytes, MADV_POPULATE_WRITE) != 0) return false;
  populated_bytes_ = size_bytes;
  const Tick now = CurrentTick();
  if (std::exchange(populated_at_, now) != now) tick_bytes_ = 0;
  return true;
}

}  // namespace siftdb::internal
