// An owned file descriptor, with its path for messages.
//
// A forked child closes all of these at once. Otherwise it would keep a dead writer's lock, and the
// space of every file that the parent later removes, for as long as it lives.

#ifndef SIFTDB_UTIL_FS_POSIX_DESCRIPTOR_H_
#define SIFTDB_UTIL_FS_POSIX_DESCRIPTOR_H_

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "util/base/process.h"
#include "util/base/status.h"

namespace siftdb::internal {

class Descriptor {
 public:
  // Opens `name` in the directory `parent`, which may be `AT_FDCWD`. The result is closed on exec
  // and is above 2, so that a host which has closed its standard output cannot print into a table.
  // On failure `errno` tells why.
  static absl::StatusOr<Descriptor> Open(int parent, const std::string& name, int flags,
                                         std::filesystem::path path);

  // A file in `directory` that no name leads to, open for reading and writing.
  static absl::StatusOr<Descriptor> CreateUnnamed(const std::filesystem::path& directory);

  Descriptor(Descriptor&& other) noexcept
      : number_(std::exchange(other.number_, kClosed)),
        path_(std::move(other.path_)),
        fork_(other.fork_) {}
  ~Descriptor();

  // In a forked child, a number that every system call refuses.
  int number() const { return fork_.in_child() ? kClosed : number_; }
  const std::filesystem::path& path() const { return path_; }

  absl::StatusOr<Descriptor> Duplicate() const;

  // For a call that has just set `errno`.
  absl::Status Error(std::string_view action) const;

 private:
  static constexpr int kClosed = -1;

  Descriptor(int number, std::filesystem::path path);

  int number_;
  std::filesystem::path path_;
  ForkDetector fork_;
};

// For a descriptor that another library opens and closes: whether a forked child closes it too.
void SetClosedInChildren(int number, bool is_closed);

// Repeats a system call that a signal interrupted.
template <typename Call>
auto Uninterrupted(Call call) {
  for (;;) {
    const auto result = call();
    if (result != -1 || errno != EINTR) return result;
  }
}

// Larger pieces measure slower in a virtual machine, whose host takes large free ones away.
inline constexpr size_t kMaxZerosPerWrite = size_t{128} << 10;

// From `begin` up to `end`, rounded up to a multiple of `piece_bytes`. A kernel that can will cache
// each such piece as one. It is only for speed, so it stops without a word if a write fails.
void WriteZeros(const Descriptor& file, uint64_t begin, uint64_t end, size_t piece_bytes);

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FS_POSIX_DESCRIPTOR_H_
