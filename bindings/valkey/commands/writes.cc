// The commands that change members. Each reads what is there, lists its changes, and commits them.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "bindings/valkey/commands/handlers.h"
#include "bindings/valkey/module.h"
#include "bindings/valkey/status.h"
#include "bindings/valkey/storage/change.h"

namespace siftdb::valkey {
namespace {

using MemberSet = absl::flat_hash_set<std::string_view>;

// From the first two arguments, which are as in the server's `SET`.
absl::StatusOr<Deadline> ParseDeadline(Members arguments) {
  const std::string_view unit = arguments[0];
  const bool is_relative = IsKeyword(unit, "EX") || IsKeyword(unit, "PX");
  const bool is_seconds = IsKeyword(unit, "EX") || IsKeyword(unit, "EXAT");
  if (!is_relative && !is_seconds && !IsKeyword(unit, "PXAT"))
    return absl::InvalidArgumentError("syntax error: expected EX, PX, EXAT or PXAT after the key");
  SIFT_ASSIGN_OR_RETURN(const int64_t amount, ParseInteger(arguments[1]));
  const Deadline start = is_relative ? Now() : Deadline();
  const std::chrono::milliseconds step(is_seconds ? 1000 : 1);
  if (amount <= 0 || amount > (kLastDeadline - start) / step)
    return absl::InvalidArgumentError(
        "invalid expire time: it must be positive and before 10000 AD");
  return start + amount * step;
}

// For each member that is present, its deadline.
absl::StatusOr<std::vector<std::optional<Deadline>>> FindDeadlines(const OpenKey& key,
                                                                   Members members) {
  std::vector<std::optional<Deadline>> deadlines(members.size());
  if (key.collection() == nullptr) return deadlines;
  SIFT_ASSIGN_OR_RETURN(const View view, key.collection()->Read());
  SIFT_RETURN_IF_ERROR(view.Find(
      members, [&](size_t index, const Record& record) { deadlines[index] = record.deadline; }));
  return deadlines;
}

// A key whose members have all expired may not have been swept yet. New members must not take on
// its deadline.
absl::StatusOr<OpenKey> OpenToAdd(const Request& request) {
  {
    SIFT_ASSIGN_OR_RETURN(OpenKey key, request.Open(kReadWrite));
    if (key.collection() == nullptr || !key.has_deadline()) return key;
    SIFT_ASSIGN_OR_RETURN(const int64_t count, request.Count(key));
    if (count > 0) return key;
    key.Delete();
  }
  api.replicate(request.context, "DEL", "s", request.key_name);
  api.signal_change(request.context, request.key_name);
  api.notify(request.context, kGenericEvents, "del", request.key_name);
  return request.Open(kReadWrite);  // anew, as a subscriber may have written it
}

// Also replies. Nothing can fail between storing the changes and replicating them.
absl::Status Commit(const Request& request, OpenKey& key, std::string_view changes,
                    const char* event, absl::FunctionRef<void(Context*)> reply) {
  if (changes.empty()) {
    reply(request.context);
    return absl::OkStatus();
  }
  if (changes.size() > kMaxChangesBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a write of ", changes.size(), " bytes is over the limit of ", kMaxChangesBytes));
  }
  std::unique_ptr<Collection> created;
  if (key.collection() == nullptr) created = loaded->restart.NewCollection();
  Collection& collection = created != nullptr ? *created : *key.collection();
  const Stamp after = loaded->NewStamp();
  const std::string effect = Effect{collection.summary().stamp, after, changes}.Encode();

  SIFT_RETURN_IF_ERROR(collection.Apply(changes));
  collection.set_stamp(after);
  if (created != nullptr) key.Set(std::move(created));
  const bool is_emptied =
      collection.summary().count == 0 && collection.summary().next_deadline > Now();
  if (is_emptied) {
    key.Delete();
    api.replicate(request.context, "DEL", "s", request.key_name);
  } else {
    api.replicate(request.context, "SIFT.APPLY", "sb", request.key_name, effect.data(),
                  effect.size());
  }
  // Ahead of the notifications, whose subscribers may remove the key.
  loaded->throttle.Reply(request.context, is_emptied ? nullptr : &collection, reply);
  api.signal_change(request.context, request.key_name);
  api.notify(request.context, kModuleEvents, event, request.key_name);
  if (is_emptied) api.notify(request.context, kGenericEvents, "del", request.key_name);
  return absl::OkStatus();
}

absl::Status AddMembers(const Request& request, Members members, Deadline deadline) {
  SIFT_RETURN_IF_ERROR(CheckMembers(members));
  SIFT_ASSIGN_OR_RETURN(OpenKey key, OpenToAdd(request));
  std::vector<bool> is_new(members.size());
  if (key.collection() != nullptr) {
    SIFT_ASSIGN_OR_RETURN(const View view, key.collection()->Read());
    SIFT_ASSIGN_OR_RETURN(is_new, view.Contains(members));
  }
  is_new.flip();

  std::string changes;
  MemberSet added(members.size());
  for (size_t i = 0; i < members.size(); ++i) {
    is_new[i] = is_new[i] && added.insert(members[i]).second;
    if (is_new[i]) Change{members[i], Record{.deadline = deadline}}.AppendTo(changes);
  }
  return Commit(request, key, changes, "sift.add",
                [&](Context* to) { ReplyWithFlags(to, is_new); });
}

absl::Status SetMembers(const Request& request, Members pairs, Deadline deadline) {
  if (pairs.size() % 2 != 0)
    return absl::InvalidArgumentError("wrong number of arguments: each member needs a value");
  std::vector<std::string_view> members;
  for (size_t i = 0; i < pairs.size(); i += 2) members.push_back(pairs[i]);
  SIFT_RETURN_IF_ERROR(CheckMembers(members));
  SIFT_ASSIGN_OR_RETURN(OpenKey key, OpenToAdd(request));
  SIFT_ASSIGN_OR_RETURN(const auto old_deadlines, FindDeadlines(key, members));

  std::string changes;
  MemberSet written(members.size());
  int64_t new_count = 0;
  for (size_t i = members.size(); i-- > 0;) {  // of equal members the last wins
    if (!written.insert(members[i]).second) continue;
    Change{members[i], Record{pairs[2 * i + 1], deadline}, old_deadlines[i]}.AppendTo(changes);
    if (!old_deadlines[i].has_value()) ++new_count;
  }
  return Commit(request, key, changes, "sift.set",
                [&](Context* to) { api.reply_integer(to, new_count); });
}

}  // namespace

absl::Status AddCommand(const Request& request) {
  return AddMembers(request, request.arguments, kNoDeadline);
}

absl::Status AddExCommand(const Request& request) {
  SIFT_ASSIGN_OR_RETURN(const Deadline deadline, ParseDeadline(request.arguments));
  return AddMembers(request, Members(request.arguments).subspan(2), deadline);
}

absl::Status SetCommand(const Request& request) {
  return SetMembers(request, request.arguments, kNoDeadline);
}

absl::Status SetExCommand(const Request& request) {
  SIFT_ASSIGN_OR_RETURN(const Deadline deadline, ParseDeadline(request.arguments));
  return SetMembers(request, Members(request.arguments).subspan(2), deadline);
}

absl::Status DelCommand(const Request& request) {
  const Members members = request.arguments;
  SIFT_RETURN_IF_ERROR(CheckMembers(members));
  SIFT_ASSIGN_OR_RETURN(OpenKey key, request.Open(kReadWrite));
  SIFT_ASSIGN_OR_RETURN(const auto old_deadlines, FindDeadlines(key, members));

  std::string changes;
  MemberSet removed(members.size());
  std::vector<bool> was_there(members.size());
  for (size_t i = 0; i < members.size(); ++i) {
    was_there[i] = old_deadlines[i].has_value() && removed.insert(members[i]).second;
    if (was_there[i]) Change{members[i], std::nullopt, old_deadlines[i]}.AppendTo(changes);
  }
  return Commit(request, key, changes, "sift.del",
                [&](Context* to) { ReplyWithFlags(to, was_there); });
}

}  // namespace siftdb::valkey
