#include "db/file_names.h"

#include <charconv>

#include "absl/strings/str_format.h"
#include "util/base/coding.h"

namespace siftdb::internal {

std::string FileName::ToString() const {
  return absl::StrFormat("%06d-%08x.%s", Raw(number), Raw(database),
                         kind == FileKind::kTable ? "sst" : "wal");
}

std::optional<FileName> FileName::Parse(std::string_view name) {
  uint64_t number = 0;
  uint32_t database = 0;
  const char* const dash = std::from_chars(name.begin(), name.end(), number).ptr;
  if (dash == name.end()) return std::nullopt;
  std::from_chars(dash + 1, name.end(), database, 16);
  const FileName parsed{name.ends_with(".sst") ? FileKind::kTable : FileKind::kLog,
                        FileNumber{number}, DatabaseId{database}};
  if (parsed.ToString() != name) return std::nullopt;
  return parsed;
}

}  // namespace siftdb::internal
