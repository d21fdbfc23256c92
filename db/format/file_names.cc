#include "db/format/file_names.h"

#include <charconv>

#include "absl/strings/str_format.h"
#include "util/base/coding.h"

namespace siftdb::internal {

// In the order of `FileKind`.
constexpr const char* kFileEndings[] = {".sst", ".wal", ".edits", ".reserve", ".blob"};

std::string FileName::ToString() const {
  return absl::StrFormat("%06d-%08x%s", Raw(number), Raw(database), kFileEndings[Raw(kind)]);
}

std::optional<FileName> FileName::Parse(std::string_view name) {
  uint64_t number = 0;
  uint32_t database = 0;
  const char* const dash = std::from_chars(name.begin(), name.end(), number).ptr;
  if (dash == name.end()) return std::nullopt;
  std::from_chars(dash + 1, name.end(), database, 16);
  for (int kind = 0; kind < std::ssize(kFileEndings); ++kind) {
    const FileName parsed{FileKind{kind}, FileNumber{number}, DatabaseId{database}};
    if (name.ends_with(kFileEndings[kind]) && parsed.ToString() == name) return parsed;
  }
  return std::nullopt;
}

}  // namespace siftdb::internal
