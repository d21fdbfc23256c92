#include "tools/report/json.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "nlohmann/json.hpp"
#include "siftdb/limits.h"
#include "tools/io/text/escape.h"

namespace siftdb::tools {
namespace {

std::string JsonString(std::string_view text, TextKind kind) {
  return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/kind != TextKind::kPlain,
                                   nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::string JsonText(std::string_view text) { return JsonString(text, Classify(text)); }

std::string JsonBytes(std::string_view bytes) {
  // Most need no escape, and the library would take ten times as long to find that out.
  bool is_bare = true;
  for (const char byte : bytes)
    is_bare &= (byte >= ' ') & (byte <= '~') & (byte != '"') & (byte != '\\');
  if (is_bare) return absl::StrCat("\"", admin::ToAbsl(bytes), "\"");

  const TextKind kind = Classify(bytes);
  // An escape takes six bytes, and `load` takes a line of twice the largest value.
  const bool fits = kind == TextKind::kPlain || bytes.size() <= kMaxValueBytes / 3;
  if (kind != TextKind::kNotUtf8 && fits) return JsonString(bytes, kind);
  return absl::StrCat("{\"", kBase64Member, "\":\"", absl::Base64Escape(admin::ToAbsl(bytes)),
                      "\"}");
}

}  // namespace siftdb::tools
