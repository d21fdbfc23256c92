// The commands that look members up.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "bindings/valkey/commands/handlers.h"
#include "bindings/valkey/module.h"
#include "bindings/valkey/status.h"

namespace siftdb::valkey {
namespace {

absl::Status FindArguments(const Request& request,
                           absl::FunctionRef<void(size_t index, const Record&)> found) {
  SIFT_RETURN_IF_ERROR(CheckMembers(request.arguments));
  SIFT_ASSIGN_OR_RETURN(const std::optional<View> view, request.Read());
  return view.has_value() ? view->Find(request.arguments, found) : absl::OkStatus();
}

}  // namespace

absl::Status HasCommand(const Request& request) {
  SIFT_RETURN_IF_ERROR(CheckMembers(request.arguments));
  SIFT_ASSIGN_OR_RETURN(const std::optional<View> view, request.Read());
  std::vector<bool> flags(request.arguments.size());
  if (view.has_value()) {
    SIFT_ASSIGN_OR_RETURN(flags, view->Contains(request.arguments));
  }
  ReplyWithFlags(request.context, flags);
  return absl::OkStatus();
}

absl::Status GetCommand(const Request& request) {
  std::vector<std::optional<std::string>> values(request.arguments.size());
  SIFT_RETURN_IF_ERROR(FindArguments(
      request, [&](size_t index, const Record& record) { values[index] = record.value; }));
  api.reply_array(request.context, std::ssize(values));
  for (const std::optional<std::string>& value : values) {
    if (value.has_value()) {
      api.reply_bytes(request.context, value->data(), value->size());
    } else {
      api.reply_null(request.context);
    }
  }
  return absl::OkStatus();
}

absl::Status PttlCommand(const Request& request) {
  constexpr int64_t kAbsent = -2;
  constexpr int64_t kLasting = -1;
  const Deadline now = Now();
  std::vector<int64_t> answers(request.arguments.size(), kAbsent);
  SIFT_RETURN_IF_ERROR(FindArguments(request, [&](size_t index, const Record& record) {
    answers[index] = record.deadline == kNoDeadline ? kLasting : (record.deadline - now).count();
  }));
  api.reply_array(request.context, std::ssize(answers));
  for (const int64_t answer : answers) api.reply_integer(request.context, answer);
  return absl::OkStatus();
}

absl::Status CountCommand(const Request& request) {
  SIFT_ASSIGN_OR_RETURN(const OpenKey key, request.Open(kRead));
  int64_t count = 0;
  if (key.collection() != nullptr) {
    SIFT_ASSIGN_OR_RETURN(count, request.Count(key));
    if (count <= 0) loaded->sweeper.RequestRound();
  }
  api.reply_integer(request.context, std::max<int64_t>(count, 0));
  return absl::OkStatus();
}

}  // namespace siftdb::valkey
