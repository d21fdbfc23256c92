#include "db/files/disk_reserve.h"

#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <random>

#include "util/base/coding.h"
#include "util/base/process.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// A block each for a new manifest, its edit log, a table and two logs, and some to spare.
constexpr uint64_t kLeastBytes = uint64_t{32} << 10;
// A block for its range tombstones, and one for writing them anew.
constexpr uint64_t kBytesPerFamily = uint64_t{8} << 10;
constexpr uint64_t kStoredBytesPerReservedByte = 256;
// More than a database writes between two calls of `Hold`.
constexpr uint64_t kRoomyDiskBytes = uint64_t{2} << 30;

// Random, as a file system that compresses would give zeros no space.
std::string Filler(uint64_t size_bytes) {
  std::string filler;
  for (std::mt19937_64 random(RandomBits()); filler.size() < size_bytes;)
    AppendFixed(filler, uint64_t{random()});
  filler.resize(size_bytes);
  return filler;
}

// A write past it would raise `SIGXFSZ` in the host.
uint64_t FileSizeLimit() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur;
}

}  // namespace

absl::Status DiskReserve::Hold(uint64_t deletion_bytes, uint64_t stored_bytes, size_t families) {
  if (usual_bytes_ == 0) return absl::OkStatus();
  if (!held_bytes_.has_value()) {
    const auto file = directory_.Open(name_, ReadMode::kCached);
    held_bytes_ = file.ok() ? (*file)->Size().value_or(0) : 0;
  }
  const uint64_t share_bytes =
      std::max(kLeastBytes, std::bit_floor(stored_bytes / kStoredBytesPerReservedByte));
  const uint64_t free_bytes = directory_.FreeBytes();
  const uint64_t base_bytes =
      free_bytes < kRoomyDiskBytes
          ? usual_bytes_ + BytesForFamilies(families, free_bytes + *held_bytes_, deletion_bytes)
          : std::min(share_bytes, usual_bytes_);
  if (*held_bytes_ < std::max(base_bytes, base_bytes / 2 + 2 * deletion_bytes))
    SIFTDB_RETURN_IF_ERROR(Replace(std::min(base_bytes + 3 * deletion_bytes, FileSizeLimit())));
  base_bytes_ = base_bytes;
  return absl::OkStatus();
}

absl::Status DiskReserve::Lend(uint64_t deletion_bytes) {
  absl::Status held = HoldPart(2 * deletion_bytes + std::max(4 * BlockBytes(), base_bytes_ / 4));
  return absl::IsResourceExhausted(held) ? HoldForDeletion(deletion_bytes) : held;
}

absl::Status DiskReserve::HoldForDeletionAndFlush(uint64_t deletion_bytes) {
  return HoldPart(deletion_bytes + std::max(3 * BlockBytes(), base_bytes_ / 8));
}

// A block each for its table and a new edit log, and one for what the manifest gains meanwhile.
absl::Status DiskReserve::HoldForDeletion(uint64_t deletion_bytes) {
  return HoldPart(deletion_bytes + 3 * BlockBytes());
}

// A reserve under the least is for a disk with smaller blocks.
uint64_t DiskReserve::BlockBytes() const { return std::min(kLeastBytes, usual_bytes_) / 8; }

absl::Status DiskReserve::HoldPart(uint64_t part_bytes) {
  return usual_bytes_ > 0 ? Replace(std::min(part_bytes, FileSizeLimit() / 2)) : absl::OkStatus();
}

absl::Status DiskReserve::Replace(uint64_t wanted_bytes) {
  if (held_bytes_ == wanted_bytes) return absl::OkStatus();
  SIFTDB_RETURN_IF_ERROR(Release());
  SIFTDB_ASSIGN_OR_RETURN(const auto file, directory_.Create(name_, WriteMode::kPlain));
  if (!file->Allocate(wanted_bytes)) SIFTDB_RETURN_IF_ERROR(file->Append(Filler(wanted_bytes), {}));
  held_bytes_ = wanted_bytes;
  return absl::OkStatus();
}

// Writes never stop for lack of this part, and it starts with no more than a quarter of the room.
uint64_t DiskReserve::BytesForFamilies(size_t families, uint64_t room_bytes,
                                       uint64_t deletion_bytes) {
  // It doubles, so that the file is seldom written anew.
  const uint64_t wanted_bytes =
      2 * std::bit_floor(families / kFamiliesPerStep) * kFamiliesPerStep * kBytesPerFamily;
  family_bytes_ = std::min(wanted_bytes, std::max(family_bytes_, std::bit_floor(room_bytes / 4)));
  const uint64_t other_bytes = 2 * usual_bytes_ + 3 * deletion_bytes;
  return std::min(family_bytes_, room_bytes - std::min(room_bytes, other_bytes));
}

absl::Status DiskReserve::Release() {
  if (usual_bytes_ > 0) SIFTDB_RETURN_IF_ERROR(directory_.Remove(name_));
  held_bytes_ = 0;
  return absl::OkStatus();
}

}  // namespace siftdb::internal
