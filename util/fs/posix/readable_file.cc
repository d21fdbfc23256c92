#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "util/fs/posix/files.h"
#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {
namespace {

// Tables are read, never mapped: an I/O error in a mapping would kill the host.
class PosixReadableFile final : public ReadableFile {
 public:
  PosixReadableFile(Descriptor descriptor, ReadMode mode)
      : descriptor_(std::move(descriptor)), mode_(mode) {}

  absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const override {
    if (mode_ == ReadMode::kCached) return Read(offset, buffer, buffer.size());

    const size_t lead = offset % kDirectAlignment;
    const size_t wanted = lead + buffer.size();
    const AlignedBuffer sectors(
        (wanted + kDirectAlignment - 1) / kDirectAlignment * kDirectAlignment, kDirectAlignment);
    SIFTDB_ASSIGN_OR_RETURN(const size_t got, Read(offset - lead, sectors.span(), wanted));
    const size_t count = std::clamp(got, lead, wanted) - lead;
    std::copy_n(sectors.data() + lead, count, buffer.data());
    return count;
  }

  absl::StatusOr<uint64_t> Size() const override {
    struct stat facts {};
    if (fstat(descriptor_.number(), &facts) != 0) return descriptor_.Error("stat");
    return facts.st_size;
  }

 private:
  static constexpr size_t kDirectAlignment = 4096;

  // Stops once it has `wanted` bytes, or at the end of the file.
  absl::StatusOr<size_t> Read(uint64_t offset, std::span<char> buffer, size_t wanted) const {
    size_t done = 0;
    while (done < wanted) {
      const ssize_t count = Uninterrupted([&] {
        return pread(descriptor_.number(), buffer.data() + done, buffer.size() - done,
                     static_cast<off_t>(offset + done));
      });
      if (count < 0) return descriptor_.Error("read");
      if (count == 0) break;
      done += count;
    }
    return done;
  }

  const Descriptor descriptor_;
  const ReadMode mode_;
};

}  // namespace

std::unique_ptr<ReadableFile> NewPosixReadableFile(Descriptor descriptor, ReadMode mode) {
  return std::make_unique<PosixReadableFile>(std::move(descriptor), mode);
}

}  // namespace siftdb::internal
