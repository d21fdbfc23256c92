#include "db/files/disk_reserve.h"

#include <sys/resource.h>

#include <algorithm>
#include <random>

#include "util/base/coding.h"
#include "util/base/process.h"
#include "util/base/status.h"

namespace siftdb::internal {

absl::Status DiskReserve::Hold(uint64_t deletion_bytes) {
  if (least_bytes_ == 0) return absl::OkStatus();
  if (!held_bytes_.has_value()) {
    const auto file = directory_.Open(name_, ReadMode::kCached);
    held_bytes_ = file.ok() ? (*file)->Size().value_or(0) : 0;
  }
  if (*held_bytes_ >= least_bytes_ / 2 + 2 * deletion_bytes) return absl::OkStatus();

  // A write past the process's limit on a file's size would raise `SIGXFSZ` in the host.
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  const uint64_t wanted_bytes =
      std::min<uint64_t>(least_bytes_ + 3 * deletion_bytes, limit.rlim_cur);
  if (*held_bytes_ >= wanted_bytes) return absl::OkStatus();

  // Random, as a file system that compresses would give zeros no space.
  std::string filler;
  for (std::mt19937_64 random(RandomBits()); filler.size() < wanted_bytes;)
    AppendFixed(filler, uint64_t{random()});
  filler.resize(wanted_bytes);
  Release();
  SIFTDB_ASSIGN_OR_RETURN(const auto file, directory_.Create(name_, WriteMode::kPlain));
  SIFTDB_RETURN_IF_ERROR(file->Append(filler, {}));
  held_bytes_ = filler.size();
  return absl::OkStatus();
}

void DiskReserve::Release() {
  if (least_bytes_ > 0) directory_.Remove(name_).IgnoreError();
  held_bytes_ = 0;
}

}  // namespace siftdb::internal
