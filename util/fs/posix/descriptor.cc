#include "util/fs/posix/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

namespace siftdb::internal {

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
  absl::Status status = SystemError(error, (flags & O_CREAT) != 0 ? "create" : "open", path);
  errno = error;
  return status;
}

Descriptor::~Descriptor() {
  // Whatever had to be durable was synced, so an error here tells nothing new.
  if (number_ >= 0) close(number_);
}

}  // namespace siftdb::internal
