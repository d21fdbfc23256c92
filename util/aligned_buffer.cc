#include "util/aligned_buffer.h"

#include <sys/mman.h>

#include <cstdint>

namespace siftdb::internal {
namespace {

size_t WholeHugePages(size_t size_bytes) {
  return (size_bytes + kHugePageBytes - 1) / kHugePageBytes * kHugePageBytes;
}

// Straight from the system. The heap would leave a gap as large beside each such buffer.
char* MapHugePages(size_t size_bytes) {
  const size_t kept = WholeHugePages(size_bytes);
  auto* const mapped = static_cast<char*>(mmap(
      nullptr, kept + kHugePageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const size_t lead = -reinterpret_cast<uintptr_t>(mapped) % kHugePageBytes;
  if (lead > 0) munmap(mapped, lead);
  munmap(mapped + lead + kept, kHugePageBytes - lead);
  // Only advice: without huge pages the memory works the same.
  madvise(mapped + lead, size_bytes - size_bytes % kHugePageBytes, MADV_HUGEPAGE);
  return mapped + lead;
}

}  // namespace

AlignedBuffer::AlignedBuffer(size_t size_bytes, size_t alignment)
    : bytes_(size_bytes >= kHugePageBytes
                 ? MapHugePages(size_bytes)
                 : static_cast<char*>(::operator new (size_bytes, std::align_val_t{alignment})),
             Free{size_bytes, std::align_val_t{alignment}}) {}

void AlignedBuffer::Free::operator()(char* bytes) const {
  if (size_bytes >= kHugePageBytes) {
    munmap(bytes, WholeHugePages(size_bytes));
  } else {
    ::operator delete(bytes, alignment);
  }
}

}  // namespace siftdb::internal
