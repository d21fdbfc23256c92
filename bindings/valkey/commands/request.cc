#include "bindings/valkey/commands/request.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <iterator>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "bindings/valkey/module.h"
#include "bindings/valkey/status.h"

namespace siftdb::valkey {
namespace {

// It allocates nothing, since the error may be a lack of memory.
void ReplyWithFailure(Context* context, const absl::Status& error) {
  const std::string_view cause = CauseOf(error);
  char line[1024] = {};
  std::snprintf(line, sizeof line, "%s%.*s", cause == kWrongType ? "" : "ERR ",
                static_cast<int>(cause.size()), cause.data());
  std::ranges::replace_if(
      line, [](char byte) { return byte == '\r' || byte == '\n'; }, ' ');
  api.reply_error(context, line);
}

}  // namespace

absl::StatusOr<OpenKey> Request::Open(KeyMode mode) const {
  SIFT_RETURN_IF_ERROR(loaded->primary_link.CheckFollowing(context));
  return OpenKey::Open(context, key_name, mode);
}

absl::StatusOr<int64_t> Request::Count(const OpenKey& key) const {
  const int64_t before = key.collection()->summary().count;
  SIFT_ASSIGN_OR_RETURN(const int64_t count, key.collection()->Count());
  if (key.collection()->summary().count != before) api.signal_change(context, key_name);
  return count;
}

absl::StatusOr<std::optional<View>> Request::Read() const {
  SIFT_ASSIGN_OR_RETURN(const OpenKey key, Open(kRead));
  if (key.collection() == nullptr) return std::nullopt;
  SIFT_ASSIGN_OR_RETURN(View view, key.collection()->Read());
  return view;
}

void ReplyWithFlags(Context* context, const std::vector<bool>& flags) {
  api.reply_array(context, std::ssize(flags));
  for (const bool flag : flags) api.reply_integer(context, flag ? 1 : 0);
}

int Dispatch(Handler handler, Context* context, String** arguments, int count) noexcept {
  const absl::Status status = Guarded([&] {
    Request request = {context, count > 1 ? arguments[1] : nullptr, {}};
    request.arguments.reserve(count);
    for (int i = 2; i < count; ++i) request.arguments.push_back(BytesOf(arguments[i]));
    return handler(request);
  });
  if (!status.ok()) {
    NoteError(status);
    ReplyWithFailure(context, status);
  }
  return kOk;
}

absl::Status CheckMembers(Members members) {
  for (const std::string_view member : members) {
    if (member.size() <= kMaxMemberBytes) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "a member of ", member.size(), " bytes is over the limit of ", kMaxMemberBytes));
  }
  return absl::OkStatus();
}

absl::StatusOr<int64_t> ParseInteger(std::string_view text) {
  int64_t number = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, number);
  if (result.ec == std::errc() && result.ptr == end) return number;
  return absl::InvalidArgumentError("value is not an integer or out of range");
}

bool IsKeyword(std::string_view argument, const char* keyword) {
  return absl::EqualsIgnoreCase({argument.data(), argument.size()}, keyword);
}

}  // namespace siftdb::valkey
