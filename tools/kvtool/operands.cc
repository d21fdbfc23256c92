#include "tools/kvtool/operands.h"

#include <fcntl.h>

#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "util/posix/files.h"
#include "util/status.h"

namespace siftdb::tools {

absl::StatusOr<std::unique_ptr<DB>> DatabaseOperand::OpenReadOnly() const {
  return DB::Open(path_, {.create_if_missing = false, .read_only = true});
}

absl::Status DatabaseOperand::Change(IfMissing if_missing,
                                     absl::FunctionRef<absl::Status(DB&)> change) const {
  absl::StatusOr<Options> options = DB::StoredOptions(path_);
  const bool create =
      if_missing == IfMissing::kCreate && absl::IsFailedPrecondition(options.status());
  if (create) options = Options();
  SIFTDB_RETURN_IF_ERROR(options.status());
  options->create_if_missing = create;

  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(path_, *options));
  SIFTDB_RETURN_IF_ERROR(change(*db));
  return db->Close();
}

absl::StatusOr<std::unique_ptr<internal::Table>> TableOperand::Open() const {
  std::error_code error;
  const std::filesystem::file_status kind = std::filesystem::status(path_, error);
  if (error) {
    return absl::InvalidArgumentError(absl::StrCat("cannot open ", path_, ": ", error.message()));
  }
  if (!std::filesystem::is_regular_file(kind)) {
    return absl::InvalidArgumentError(
        absl::StrCat(path_, " is not a table; name one of a database's .sst files"));
  }
  SIFTDB_ASSIGN_OR_RETURN(auto descriptor,
                          internal::Descriptor::Open(AT_FDCWD, path_, O_RDONLY, path_));
  auto file = internal::NewPosixReadableFile(std::move(descriptor), internal::ReadMode::kCached);
  return internal::Table::Open(std::move(file), path_, /*cache=*/nullptr);
}

}  // namespace siftdb::tools
