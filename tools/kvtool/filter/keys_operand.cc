#include "tools/kvtool/filter/keys_operand.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "tools/kvtool/operands.h"
#include "tools/text/key_file.h"
#include "util/status.h"

namespace siftdb::tools {

bool KeysOperand::is_database() const {
  std::error_code error;
  return path_ != "-" && std::filesystem::is_directory(path_, error);
}

absl::Status KeysOperand::ForEach(absl::FunctionRef<bool(std::string_view key)> visit) const {
  if (is_database()) {
    SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DatabaseOperand(path_).OpenReadOnly());
    return db->Scan({.fill_cache = false},
                    [&](std::string_view key, std::string_view /*value*/) { return visit(key); });
  }
  SIFTDB_ASSIGN_OR_RETURN(KeyFile file, KeyFile::Open(path_));
  for (std::string key;;) {
    SIFTDB_ASSIGN_OR_RETURN(const bool found, file.Next(key));
    if (!found || !visit(key)) return absl::OkStatus();
  }
}

absl::StatusOr<std::vector<FilterKey>> KeysOperand::ReadDistinct() const {
  std::vector<FilterKey> keys;
  SIFTDB_RETURN_IF_ERROR(ForEach([&](std::string_view key) {
    keys.emplace_back(key);
    return true;
  }));
  std::sort(keys.begin(), keys.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

}  // namespace siftdb::tools
