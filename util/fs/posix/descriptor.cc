#include "util/fs/posix/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>

#include "absl/strings/str_cat.h"

namespace siftdb::internal {
namespace {

// The descriptors that a forked child closes, one bit for each number below Linux's default
// ceiling.
//
// There is no lock for `fork` to take, since that could deadlock with the host's own fork handlers.
// The price is that a child keeps a descriptor that is opened or closed at the instant of the fork.
class OwnedDescriptors {
 public:
  static void Add(size_t number) {
    [[maybe_unused]] static const bool registered = (RunInForkedChildren(CloseAll), true);
    const size_t word = number / kWordBits;
    if (word >= words_.size()) return;
    size_t used = used_words_;
    while (used <= word && !used_words_.compare_exchange_weak(used, word + 1)) {
    }
    words_[word] |= BitOf(number);
  }

  static void Remove(size_t number) {
    if (number / kWordBits < words_.size()) words_[number / kWordBits] &= ~BitOf(number);
  }

 private:
  static constexpr size_t kWordBits = 64;

  static uint64_t BitOf(size_t number) { return uint64_t{1} << number % kWordBits; }

  static void CloseAll() {
    for (size_t word = 0; word < used_words_; ++word) {
      for (uint64_t bits = words_[word].exchange(0); bits != 0; bits &= bits - 1) {
        close(static_cast<int>(word * kWordBits) + std::countr_zero(bits));
      }
    }
  }

  static inline constinit std::array<std::atomic<uint64_t>, (1 << 20) / kWordBits> words_{};
  static inline constinit std::atomic<size_t> used_words_ = 0;
};

absl::Status InheritedError(const std::filesystem::path& path) {
  return absl::FailedPreconditionError(path.native() +
                                       " belongs to the parent of this process: open it again");
}

}  // namespace

absl::StatusOr<Descriptor> Descriptor::Open(int parent, const std::string& name, int flags,
                                            std::filesystem::path path) {
  int number = Uninterrupted([&] { return openat(parent, name.c_str(), flags | O_CLOEXEC, 0666); });
  int error = errno;
  if (number >= 0 && number <= STDERR_FILENO) {
    const int low = std::exchange(number, fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    error = errno;
    close(low);
  }
  if (number >= 0) return Descriptor(number, std::move(path));
  absl::Status status = parent == kClosed
                            ? InheritedError(path)
                            : SystemError(error, (flags & O_CREAT) != 0 ? "create" : "open", path);
  errno = error;
  return status;
}

absl::StatusOr<Descriptor> Descriptor::CreateUnnamed(const std::filesystem::path& directory) {
  const std::filesystem::path path =
      directory / absl::StrCat(".siftdb-tmp-", absl::Hex(RandomBits()));
  absl::StatusOr<Descriptor> file = Open(AT_FDCWD, directory, O_RDWR | O_TMPFILE, path);
  if (file.ok()) return file;
  // NFS and FUSE have no such files. There it has a name for an instant, which a kill can leave.
  absl::StatusOr<Descriptor> named = Open(AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL, path);
  if (named.ok()) unlink(path.c_str());
  return named;
}

absl::StatusOr<Descriptor> Descriptor::Duplicate() const {
  const int copy = fcntl(number(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (copy < 0) return Error("open");
  return Descriptor(copy, path_);
}

Descriptor::Descriptor(int number, std::filesystem::path path)
    : number_(number), path_(std::move(path)) {
  OwnedDescriptors::Add(number_);
}

Descriptor::~Descriptor() {
  if (number() == kClosed) return;
  OwnedDescriptors::Remove(number_);
  // Whatever had to be durable was synced, so an error here tells nothing new.
  close(number_);
}

absl::Status Descriptor::Error(std::string_view action) const {
  return fork_.in_child() ? InheritedError(path_) : SystemError(errno, action, path_);
}

void SetClosedInChildren(int number, bool is_closed) {
  is_closed ? OwnedDescriptors::Add(number) : OwnedDescriptors::Remove(number);
}

void WriteZeros(const Descriptor& file, uint64_t begin, uint64_t end, size_t piece_bytes) {
  static std::array<char, kMaxZerosPerWrite> zeros;  // not const, or the library would store them
  while (begin < end) {
    const ssize_t count = pwrite(file.number(), zeros.data(), piece_bytes - begin % piece_bytes,
                                 static_cast<off_t>(begin));
    if (count <= 0) return;
    begin += count;
  }
}

}  // namespace siftdb::internal
