// Cuts rising keys into standalone tables. A second thread finishes each while the next is filled.

#ifndef SIFTDB_TOOLS_LOAD_TABLE_SERIES_H_
#define SIFTDB_TOOLS_LOAD_TABLE_SERIES_H_

#include <filesystem>
#include <future>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "siftdb/table_file.h"

namespace siftdb::tools {

class TableSeries {
 public:
  // The tables are like those of `family`'s last level, but have at least `least_bytes` each.
  TableSeries(std::filesystem::path directory, const FamilyOptions& family, uint64_t least_bytes)
      : directory_(std::move(directory)),
        options_{family.filter, family.last_level_compression.value_or(family.compression)},
        table_bytes_(std::max<uint64_t>(family.write_buffer_size / 2, least_bytes)) {}

  absl::Status Put(std::string_view key, std::string_view value) {
    if (!writer_) {
      paths_.push_back(directory_ / absl::StrCat("table-", paths_.size(), ".sst"));
      SIFTDB_ASSIGN_OR_RETURN(writer_, TableWriter::Create(paths_.back(), options_));
    }
    SIFTDB_RETURN_IF_ERROR(writer_->Put(key, value));
    return writer_->size_bytes() < table_bytes_ ? absl::OkStatus() : HandOver();
  }

  absl::StatusOr<std::vector<std::filesystem::path>> Finish() {
    if (writer_) SIFTDB_RETURN_IF_ERROR(HandOver());
    SIFTDB_RETURN_IF_ERROR(Await());
    return paths_;
  }

 private:
  absl::Status Await() { return finishing_.valid() ? finishing_.get() : absl::OkStatus(); }

  absl::Status HandOver() {
    SIFTDB_RETURN_IF_ERROR(Await());
    finishing_ = std::async(std::launch::async, &TableWriter::Finish, *std::exchange(writer_, {}));
    return absl::OkStatus();
  }

  const std::filesystem::path directory_;
  const TableOptions options_;
  const uint64_t table_bytes_;
  std::vector<std::filesystem::path> paths_;
  std::optional<TableWriter> writer_;
  std::future<absl::Status> finishing_;  // last, so that destruction waits for it first
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_LOAD_TABLE_SERIES_H_
