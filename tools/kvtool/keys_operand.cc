#include "tools/kvtool/keys_operand.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "db/api/admin.h"
#include "tools/io/files/recognise.h"
#include "tools/kvtool/family_scan.h"
#include "tools/report/progress.h"

namespace siftdb::tools {

absl::Status KeysOperand::ForEach(
    Spelling spelling, const char* activity, Output& out,
    absl::FunctionRef<absl::Status(std::string_view key)> visit) const {
  if (std::error_code error; path() != "-" && std::filesystem::is_directory(path(), error)) {
    SIFTDB_ASSIGN_OR_RETURN(OpenDatabase open, source_.OpenReadOnly());
    return ScanFamily(open.family, {.options = {.fill_cache = false}, .activity = activity},
                      [&](const Iterator& at) { return visit(at.key()); });
  }
  if (source_.names_family())
    return absl::InvalidArgumentError("--family is for keys that come from a database");
  SIFTDB_RETURN_IF_ERROR(RefuseOtherStores(path()));
  SIFTDB_ASSIGN_OR_RETURN(Input input, Input::Open(path()));
  Progress progress(activity, Progress::Unit::kBytes, input.size_bytes());
  const auto take = [&](const Record& record) {
    progress.Set(input.bytes_read());
    return visit(record.key);
  };
  const auto skip = [](const FamilyDeclaration& /*family*/) { return absl::OkStatus(); };
  return ReadRecords(input, layout_.OfKeys(path(), spelling.hex), {take, skip}, out);
}

absl::StatusOr<std::vector<FilterKey>> KeysOperand::ReadDistinct(Spelling spelling,
                                                                 Output& out) const {
  std::vector<FilterKey> keys;
  std::ptrdiff_t sorted = 0;
  const auto drop_repeats = [&] {
    std::sort(keys.begin() + sorted, keys.end());
    std::inplace_merge(keys.begin(), keys.begin() + sorted, keys.end());
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    sorted = std::ssize(keys);
  };
  SIFTDB_RETURN_IF_ERROR(ForEach(spelling, "reading", out, [&](std::string_view key) {
    // So that memory follows the distinct keys, and not the lines.
    if (std::ssize(keys) > 2 * sorted) drop_repeats();
    keys.emplace_back(key);
    return absl::OkStatus();
  }));
  drop_repeats();
  return keys;
}

}  // namespace siftdb::tools
