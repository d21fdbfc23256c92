// The whole sectors around some bytes of a file, in aligned memory: what a direct read asks for.

#ifndef SIFTDB_UTIL_FS_POSIX_SECTORS_H_
#define SIFTDB_UTIL_FS_POSIX_SECTORS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

class Sectors {
 public:
  Sectors(uint64_t offset, size_t size_bytes)
      : lead_bytes_(offset % kSectorBytes),
        offset_(offset - lead_bytes_),
        wanted_bytes_(lead_bytes_ + size_bytes),
        memory_((wanted_bytes_ + kSectorBytes - 1) / kSectorBytes * kSectorBytes, kSectorBytes) {}

  uint64_t offset() const { return offset_; }
  std::span<char> span() const { return memory_.span(); }
  // From `offset` to the end of the bytes that were asked for.
  size_t wanted_bytes() const { return wanted_bytes_; }

  // Copies those of them that are among the first `read_bytes`, and returns their count.
  size_t CopyTo(std::span<char> buffer, size_t read_bytes) const {
    const size_t count = std::clamp(read_bytes, lead_bytes_, wanted_bytes_) - lead_bytes_;
    std::copy_n(memory_.data() + lead_bytes_, count, buffer.data());
    return count;
  }

 private:
  static constexpr size_t kSectorBytes = 4096;

  size_t lead_bytes_;
  uint64_t offset_;
  size_t wanted_bytes_;
  AlignedBuffer memory_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FS_POSIX_SECTORS_H_
