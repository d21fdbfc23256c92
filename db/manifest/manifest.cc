#include "db/manifest/manifest.h"

#include "util/status.h"

namespace siftdb::internal {

Manifest::Manifest(Directory& directory, ManifestState state)
    : directory_(directory),
      database_(state.database),
      next_file_number_(Raw(state.next_file_number)),
      state_(std::move(state)) {}

absl::Status Manifest::Update(absl::FunctionRef<void(ManifestState&)> change) {
  const MutexLock lock(mutex_);
  SIFTDB_RETURN_IF_ERROR(failure_);
  ManifestState next = state_;
  change(next);
  next.next_file_number = FileNumber{next_file_number_.load()};
  failure_ = Store(next.Encode());
  if (failure_.ok()) state_ = std::move(next);
  return failure_;
}

void Manifest::ForgetFailure() {
  const MutexLock lock(mutex_);
  failure_ = absl::OkStatus();
}

std::optional<ManifestState> Manifest::durable_state() const {
  const MutexLock lock(mutex_);
  if (in_doubt_) return std::nullopt;
  return state_;
}

absl::Status Manifest::Store(const std::string& bytes) {
  SIFTDB_RETURN_IF_ERROR(directory_.Remove(kNewManifestName));
  SIFTDB_ASSIGN_OR_RETURN(const auto file, directory_.Create(kNewManifestName, WriteMode::kPlain));
  SIFTDB_RETURN_IF_ERROR(file->Append(bytes, {}));
  SIFTDB_RETURN_IF_ERROR(file->Sync());
  // Names reach the disk in any order, and the rename must not overtake the files that it lists.
  SIFTDB_RETURN_IF_ERROR(directory_.Sync());
  in_doubt_ = true;
  SIFTDB_RETURN_IF_ERROR(directory_.Rename(kNewManifestName, kManifestName));
  SIFTDB_RETURN_IF_ERROR(directory_.Sync());
  in_doubt_ = false;
  return absl::OkStatus();
}

}  // namespace siftdb::internal
