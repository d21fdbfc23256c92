// The end of a file, mapped so that an append needs no system call. For one thread at a time.
//
// A store to a mapping cannot report an error: the kernel raises SIGBUS in the host. So everything
// that can fail is first done by calls that do report it, and the caller falls back on `write`.

#ifndef SIFTDB_UTIL_FS_POSIX_MAPPED_WINDOW_H_
#define SIFTDB_UTIL_FS_POSIX_MAPPED_WINDOW_H_

#include <algorithm>
#include <cstdint>
#include <ctime>
#include <span>
#include <string_view>

#include "util/base/coding.h"
#include "util/base/prefetch.h"
#include "util/base/process.h"
#include "util/fs/posix/descriptor.h"

namespace siftdb::internal {

class MappedWindow {
 public:
  // Whether space that is reserved in `file`, which is still empty, stays reserved.
  static bool IsSafeFor(const Descriptor& file);

  MappedWindow() = default;
  MappedWindow(const MappedWindow&) = delete;
  MappedWindow& operator=(const MappedWindow&) = delete;
  ~MappedWindow() { Unmap(); }

  // Reserves and maps the file from `offset`, where its contents end, up to `end`, which is that of
  // a page. A forked child inherits none of it.
  bool Map(const Descriptor& file, uint64_t offset, uint64_t end);
  void Unmap();

  // False if it does not fit, or the pages can no longer be written.
  bool Append(std::string_view head, std::string_view tail) {
    const size_t size = head.size() + tail.size();
    if ((size > populated_bytes_ || CurrentTick() != populated_at_) &&
        (size > free_.size() || !Populate(size + ExpectedBytes())))
      return false;
    populated_bytes_ -= size;
    tick_bytes_ += size;
    PrefetchAhead(free_.data(), size);
    StoreBytes(StoreBytes(free_.data(), head), tail);
    free_ = free_.subspan(size);
    return true;
  }

 private:
  // Changes every 1 to 10 ms, and is read without a system call.
  enum class Tick : int64_t {};
  static Tick CurrentTick() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return Tick{now.tv_sec * int64_t{1'000'000'000} + now.tv_nsec};
  }

  // Enough for one call to last a tick. Both extremes show in the tail latency: all the rest of the
  // window at each tick for a slow writer, and many short stretches in a tick for a fast one.
  size_t ExpectedBytes() const { return std::max(size_t{32} << 10, 2 * tick_bytes_); }

  // Makes the next free pages present and writable. That does not last: the kernel protects them
  // again when it writes them back, and by then the file system may have failed or the file been
  // cut. So it is trusted for one tick.
  bool Populate(size_t most_bytes);

  std::span<char> pages_;
  std::span<char> free_;
  size_t populated_bytes_ = 0;  // at the start of `free_`
  size_t tick_bytes_ = 0;       // appended in the tick `populated_at_`
  Tick populated_at_{};
  const ForkDetector fork_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FS_POSIX_MAPPED_WINDOW_H_
