#include "util/memory/aligned_buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

#include "absl/base/config.h"

#ifdef ABSL_HAVE_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace siftdb::internal {
namespace {

size_t MappedBytes(size_t size_bytes) {
  if (size_bytes < kHugePageBytes) return size_bytes;
  return (size_bytes + kHugePageBytes - 1) / kHugePageBytes * kHugePageBytes;
}

size_t GapToAlign(const char* at, size_t alignment) {
  return -reinterpret_cast<uintptr_t>(at) % alignment;
}

// Null if the system refuses.
char* MapPages(size_t size_bytes, int flags = 0) {
  const size_t kept = MappedBytes(size_bytes);
  const size_t spare = size_bytes < kHugePageBytes ? 0 : kHugePageBytes;
  auto* const mapped = static_cast<char*>(mmap(nullptr, kept + spare, PROT_READ | PROT_WRITE,
                                               MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0));
  if (mapped == MAP_FAILED) return nullptr;
  if (spare == 0) return mapped;

  const size_t lead = GapToAlign(mapped, kHugePageBytes);
  if (lead > 0) munmap(mapped, lead);
  munmap(mapped + lead + kept, spare - lead);
  // Only advice: without huge pages the memory works the same.
  madvise(mapped + lead, size_bytes - size_bytes % kHugePageBytes, MADV_HUGEPAGE);
  return mapped + lead;
}

}  // namespace

AlignedBuffer::AlignedBuffer(size_t size_bytes, size_t alignment) {
  if (char* const mapped = size_bytes >= kMinMappedBytes ? MapPages(size_bytes) : nullptr) {
    bytes_ = {mapped, {size_bytes, nullptr}};
  } else {
    *this = OnHeap(size_bytes, alignment);
  }
}

AlignedBuffer AlignedBuffer::Filled(size_t size_bytes, std::string_view front) {
  AlignedBuffer buffer;
  // Small pages come far quicker in one call than by a fault each.
  const bool has_small_pages = size_bytes >= kMinMappedBytes && size_bytes < kHugePageBytes;
  if (char* const mapped = has_small_pages ? MapPages(size_bytes, MAP_POPULATE) : nullptr) {
    buffer.bytes_ = {mapped, {size_bytes, nullptr}};
  } else {
    buffer = AlignedBuffer(size_bytes);
  }
  std::fill(std::ranges::copy(front, buffer.data()).out, buffer.data() + size_bytes, 0);
  return buffer;
}

AlignedBuffer AlignedBuffer::OnHeap(size_t size_bytes, size_t alignment) {
  // Aligned here, as glibc's aligned allocation cannot reuse a freed buffer of the same size.
  char* const start = new char[size_bytes + alignment];
  AlignedBuffer buffer;
  buffer.bytes_ = {start + GapToAlign(start, alignment), {size_bytes, start}};
  return buffer;
}

void AlignedBuffer::Free::operator()(char* bytes) const {
  SetIdle({bytes, size_bytes}, false);  // or the next mapping there would be
  if (heap_start == nullptr) munmap(bytes, MappedBytes(size_bytes));
  delete[] heap_start;
}

void SetIdle([[maybe_unused]] std::span<char> bytes, [[maybe_unused]] bool is_idle) {
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
  (is_idle ? __asan_poison_memory_region : __asan_unpoison_memory_region)(bytes.data(),
                                                                          bytes.size());
#endif
}

void DiscardPages(std::span<char> buffer) {
  const auto page_bytes = static_cast<size_t>(getpagesize());
  const size_t lead = GapToAlign(buffer.data(), page_bytes);
  if (buffer.size() < lead + page_bytes) return;
  madvise(buffer.data() + lead, (buffer.size() - lead) / page_bytes * page_bytes, MADV_DONTNEED);
}

}  // namespace siftdb::internal
