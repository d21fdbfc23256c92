// `SIFT.SCAN`. A cursor is the place to go on from, so the server keeps nothing for it, and it
// stays good on a replica or after a restart. Clients expect digits: it is a 1, then three for each
// byte.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"
#include "bindings/valkey/commands/glob.h"
#include "bindings/valkey/commands/handlers.h"
#include "bindings/valkey/status.h"

namespace siftdb::valkey {
namespace {

// `COUNT` is a hint, and a page must not hold the server for long.
constexpr int64_t kMaxPageMembers = 10'000;
constexpr size_t kMaxPageBytes = size_t{4} << 20;

struct ScanOptions {
  std::string_view pattern = "*";
  int64_t count = 10;
  bool has_values = true;
};

absl::StatusOr<ScanOptions> ParseScanOptions(Members words) {
  ScanOptions options;
  for (size_t i = 0; i < words.size(); ++i) {
    const bool has_next = i + 1 < words.size();
    if (IsKeyword(words[i], "NOVALUES")) {
      options.has_values = false;
    } else if (has_next && IsKeyword(words[i], "MATCH")) {
      options.pattern = words[++i];
    } else if (has_next && IsKeyword(words[i], "COUNT")) {
      SIFT_ASSIGN_OR_RETURN(options.count, ParseInteger(words[++i]));
      if (options.count < 1) return absl::InvalidArgumentError("syntax error: COUNT is under 1");
    } else {
      return absl::InvalidArgumentError("syntax error: expected MATCH, COUNT or NOVALUES");
    }
  }
  options.count = std::min(options.count, kMaxPageMembers);
  return options;
}

absl::StatusOr<std::string> DecodeCursor(std::string_view cursor) {
  std::string place;
  if (cursor == "0") return place;
  bool is_valid = cursor.starts_with('1') && cursor.size() % 3 == 1;
  for (size_t i = 1; is_valid && i < cursor.size(); i += 3) {
    const int64_t byte = ParseInteger(cursor.substr(i, 3)).value_or(-1);
    is_valid = 0 <= byte && byte <= 0xff && place.size() < kMaxMemberBytes;
    place += static_cast<char>(byte);
  }
  if (!is_valid) return absl::InvalidArgumentError("invalid cursor");
  return place;
}

// For the shortest place that is after `last` and not after `next`.
std::string CursorBetween(std::string_view last, std::string_view next) {
  const size_t shared = std::ranges::mismatch(last, next).in2 - next.begin();
  std::string cursor = "1";
  for (const unsigned char byte : next.substr(0, shared + 1))
    absl::StrAppendFormat(&cursor, "%03d", byte);
  return cursor;
}

}  // namespace

absl::Status ScanCommand(const Request& request) {
  SIFT_ASSIGN_OR_RETURN(const std::string first, DecodeCursor(request.arguments[0]));
  SIFT_ASSIGN_OR_RETURN(const ScanOptions options,
                        ParseScanOptions(Members(request.arguments).subspan(1)));
  SIFT_ASSIGN_OR_RETURN(const std::optional<View> view, request.Read());

  std::vector<std::string> page;
  std::string cursor = "0";
  std::string last;
  int64_t seen_count = 0;
  size_t seen_bytes = 0;
  const auto visit = [&](std::string_view member, const Record& record) {
    if (seen_count++ == options.count || seen_bytes > kMaxPageBytes) {
      cursor = CursorBetween(last, member);
      return false;
    }
    seen_bytes += member.size() + record.value.size();
    last = member;
    if (!MatchesGlob(options.pattern, member)) return true;
    page.emplace_back(member);
    if (options.has_values) page.emplace_back(record.value);
    return true;
  };
  if (view.has_value()) SIFT_RETURN_IF_ERROR(view->Walk(first, visit));

  api.reply_array(request.context, 2);
  api.reply_bytes(request.context, cursor.data(), cursor.size());
  api.reply_array(request.context, std::ssize(page));
  for (const std::string& item : page) api.reply_bytes(request.context, item.data(), item.size());
  return absl::OkStatus();
}

}  // namespace siftdb::valkey
