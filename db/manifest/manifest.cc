#include "db/manifest/manifest.h"

#include <algorithm>
#include <set>

#include "util/base/status.h"

namespace siftdb::internal {

Manifest::Manifest(Directory& directory, ManifestState state, FileNumber last_file_seen)
    : directory_(directory),
      database_(state.database),
      next_file_number_(std::max(Raw(state.next_file_number), Raw(last_file_seen) + 1)),
      state_(std::move(state)),
      in_doubt_below_(state_.next_file_number) {}

absl::Status Manifest::Update(absl::FunctionRef<void(ManifestState&)> change) {
  const MutexLock lock(mutex_);
  SIFTDB_RETURN_IF_ERROR(failure_);
  ManifestState next = state_;
  change(next);
  next.next_file_number = FileNumber{next_file_number_.load()};
  failure_ = Store(next);
  if (failure_.ok()) state_ = std::move(next);
  return failure_;
}

void Manifest::ForgetFailure() {
  const MutexLock lock(mutex_);
  failure_ = absl::OkStatus();
}

std::vector<FileName> Manifest::Unlisted(std::vector<FileName> files) const {
  const MutexLock lock(mutex_);
  const std::set<FileNumber> listed = state_.ListedFiles();
  const FileNumber first_certain = in_doubt_below_.value_or(FileNumber{});
  std::erase_if(files, [&](const FileName& file) {
    return file.number < first_certain || listed.contains(file.number);
  });
  return files;
}

absl::Status Manifest::Store(const ManifestState& state) {
  SIFTDB_RETURN_IF_ERROR(directory_.Remove(kNewManifestName));
  SIFTDB_ASSIGN_OR_RETURN(const auto file, directory_.Create(kNewManifestName, WriteMode::kPlain));
  SIFTDB_RETURN_IF_ERROR(file->Append(state.Encode(), {}));
  SIFTDB_RETURN_IF_ERROR(file->Sync());
  // Names reach the disk in any order, and the rename must not overtake the files that it lists.
  SIFTDB_RETURN_IF_ERROR(directory_.Sync());
  in_doubt_below_ = state.next_file_number;
  SIFTDB_RETURN_IF_ERROR(directory_.Rename(kNewManifestName, kManifestName));
  SIFTDB_RETURN_IF_ERROR(directory_.Sync());
  in_doubt_below_.reset();
  return absl::OkStatus();
}

}  // namespace siftdb::internal
