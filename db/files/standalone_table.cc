#include "db/files/standalone_table.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "db/files/output_path.h"
#include "table/format/properties.h"
#include "util/base/status.h"

namespace siftdb::internal {

absl::StatusOr<std::unique_ptr<Table>> OpenStandaloneTable(FileSystem& file_system,
                                                           const std::filesystem::path& path) {
  SIFTDB_ASSIGN_OR_RETURN(const OutputPath place, OutputPath::Open(file_system, path));
  auto file = place.parent->Open(place.name, ReadMode::kCached);
  if (absl::IsDataLoss(file.status()))
    return absl::FailedPreconditionError(file.status().message());
  SIFTDB_RETURN_IF_ERROR(file.status());
  SIFTDB_ASSIGN_OR_RETURN(auto table, Table::Open(*std::move(file), path, nullptr));
  if (table->properties().role != TableRole::kStandalone) {
    return absl::FailedPreconditionError(
        absl::StrCat(path.native(), " is part of a database, and was not made by TableWriter"));
  }
  return table;
}

}  // namespace siftdb::internal
