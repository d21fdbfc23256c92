#include "db/format/key_errors.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "util/base/status.h"

namespace siftdb::internal {

std::string Quoted(std::string_view bytes) {
  return absl::StrCat("\"", absl::CHexEscape(ToAbsl(bytes.substr(0, kQuotedBytes))),
                      bytes.size() > kQuotedBytes ? "\"..." : "\"");
}

absl::Status AboutKey(const absl::Status& cause, std::string_view key, std::string_view family) {
  if (cause.ok()) return cause;
  return {cause.code(), absl::StrCat(cause.message(), " (key ", Quoted(key),
                                     family.empty() ? "" : " in family " + Quoted(family), ")")};
}

}  // namespace siftdb::internal
