// Memory at an aligned address, uninitialised unless it is `Filled`.

#ifndef SIFTDB_UTIL_MEMORY_ALIGNED_BUFFER_H_
#define SIFTDB_UTIL_MEMORY_ALIGNED_BUFFER_H_

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <string_view>

#include "util/base/prefetch.h"

namespace siftdb::internal {

inline constexpr size_t kMinMappedBytes = size_t{32} << 10;
inline constexpr size_t kHugePageBytes = size_t{2} << 20;

class AlignedBuffer {
 public:
  AlignedBuffer() = default;
  // A large buffer comes straight from the system and goes straight back, which costs page faults
  // but leaves no holes in the heap. One that can hold a huge page asks for them: random access to
  // memtables otherwise spends as long on address translation as on the memory itself.
  explicit AlignedBuffer(size_t size_bytes, size_t alignment = kCacheLineBytes);
  // One that begins with `front`, and has zeros after that.
  static AlignedBuffer Filled(size_t size_bytes, std::string_view front = {});
  // For one that is too short-lived to pay for page faults.
  static AlignedBuffer OnHeap(size_t size_bytes, size_t alignment = kCacheLineBytes);

  char* data() const { return bytes_.get(); }
  size_t size() const { return bytes_.get_deleter().size_bytes; }
  std::span<char> span() const { return {data(), size()}; }

 private:
  struct Free {
    size_t size_bytes;
    char* heap_start;  // null for a mapping

    void operator()(char* bytes) const;
  };

  std::unique_ptr<char, Free> bytes_;
};

// For a buffer, or a part of one, that waits to be used again. While it is idle, AddressSanitizer
// reports any use of it, as it would once it had been freed.
void SetIdle(std::span<char> bytes, bool is_idle);

// Gives the system the whole pages of a heap buffer that is about to be freed. `malloc` would keep
// them for that thread, and so for every thread that has ever run a job.
void DiscardPages(std::span<char> buffer);

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_MEMORY_ALIGNED_BUFFER_H_
