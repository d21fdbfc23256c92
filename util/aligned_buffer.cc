#include "util/aligned_buffer.h"

#include <sys/mman.h>

namespace siftdb::internal {

AlignedBuffer::AlignedBuffer(size_t size_bytes, size_t alignment) : size_(size_bytes) {
  const bool huge = size_bytes >= kHugePageBytes;
  const Free free{std::align_val_t{huge ? kHugePageBytes : alignment}};
  bytes_ = {static_cast<char*>(::operator new(size_bytes, free.alignment)), free};
  // Only advice: without huge pages the memory works the same.
  if (huge) madvise(data(), size_bytes - size_bytes % kHugePageBytes, MADV_HUGEPAGE);
}

}  // namespace siftdb::internal
