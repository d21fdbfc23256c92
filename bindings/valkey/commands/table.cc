#include "bindings/valkey/commands/table.h"

#include <cstdint>

#include "absl/strings/str_cat.h"
#include "bindings/valkey/commands/handlers.h"
#include "bindings/valkey/server/command_info.h"

namespace siftdb::valkey {
namespace {

using enum ArgumentType;

constexpr ArgumentInfo kKeyName = {.name = "key", .type = kKey, .key_specification = 0};
constexpr ArgumentInfo kMembers = {.name = "member", .flags = kRepeats};
constexpr ArgumentInfo kPair[] = {{.name = "member"}, {.name = "value"}, {}};
constexpr ArgumentInfo kPairs = {.name = "data", .type = kBlock, .flags = kRepeats, .parts = kPair};
constexpr ArgumentInfo kUnits[] = {
    {.name = "seconds", .type = kInteger, .token = "EX"},
    {.name = "milliseconds", .type = kInteger, .token = "PX"},
    {.name = "unix-time-seconds", .type = kUnixTime, .token = "EXAT"},
    {.name = "unix-time-milliseconds", .type = kUnixTime, .token = "PXAT"},
    {}};
constexpr ArgumentInfo kLifetime = {.name = "lifetime", .type = kOneOf, .parts = kUnits};

constexpr ArgumentInfo kKeySyntax[] = {kKeyName, {}};
constexpr ArgumentInfo kMembersSyntax[] = {kKeyName, kMembers, {}};
constexpr ArgumentInfo kAddExSyntax[] = {kKeyName, kLifetime, kMembers, {}};
constexpr ArgumentInfo kSetSyntax[] = {kKeyName, kPairs, {}};
constexpr ArgumentInfo kSetExSyntax[] = {kKeyName, kLifetime, kPairs, {}};
constexpr ArgumentInfo kApplySyntax[] = {kKeyName, {.name = "effect"}, {}};
constexpr ArgumentInfo kScanSyntax[] = {
    kKeyName,
    {.name = "cursor"},
    {.name = "pattern", .type = kPattern, .token = "MATCH", .flags = kOptional},
    {.name = "count", .type = kInteger, .token = "COUNT", .flags = kOptional},
    {.name = "novalues", .type = kToken, .token = "NOVALUES", .flags = kOptional},
    {}};

struct Permissions {
  const char* flags;
  const char* acl_categories;
  uint64_t key_uses;  // 0 if there is no key
};

constexpr Permissions kReads = {"readonly", "read slow", kKeyIsRead | kReturnsData};
constexpr Permissions kCounts = {"readonly", "read slow", kKeyIsRead};
constexpr Permissions kInserts = {"write deny-oom", "write slow", kKeyIsChanged | kInsertsData};
constexpr Permissions kUpdates = {"write deny-oom", "write slow", kKeyIsChanged | kUpdatesData};
constexpr Permissions kDeletes = {"write", "write slow", kKeyIsChanged | kDeletesData};
constexpr Permissions kReplays = {"write", "write slow", kKeyIsChanged | kUpdatesData};
constexpr Permissions kFences = {"write fast", "write fast", 0};

template <Handler kHandler>
int Run(Context* context, String** arguments, int count) {
  return Dispatch(kHandler, context, arguments, count);
}

struct Command {
  const char* name;
  CommandCallback callback;
  int arity;
  Permissions permissions;
  const ArgumentInfo* syntax;
  const char* summary;
  const char* complexity = "O(log N) for each member given, where N is the number stored";
  const char* tips = nullptr;
};

constexpr Command kCommands[] = {
    {"sift.add", Run<AddCommand>, -3, kInserts, kMembersSyntax,
     "Adds the members that are absent, and says which those were."},
    {"sift.addex", Run<AddExCommand>, -5, kInserts, kAddExSyntax,
     "Adds the members that are absent with a lifetime, and says which those were."},
    {"sift.set", Run<SetCommand>, -4, kUpdates, kSetSyntax,
     "Sets the values of members, and returns how many were new."},
    {"sift.setex", Run<SetExCommand>, -6, kUpdates, kSetExSyntax,
     "Sets the values and the lifetime of members, and returns how many were new."},
    {"sift.del", Run<DelCommand>, -3, kDeletes, kMembersSyntax,
     "Removes members, and says which were there."},
    {"sift.has", Run<HasCommand>, -3, kReads, kMembersSyntax,
     "Says exactly which of the members are there."},
    {"sift.get", Run<GetCommand>, -3, kReads, kMembersSyntax, "Returns the values of members."},
    {"sift.pttl", Run<PttlCommand>, -3, kReads, kMembersSyntax,
     "Returns the milliseconds that members have left.", "O(log N) for each member given",
     "nondeterministic_output"},
    {"sift.count", Run<CountCommand>, 2, kCounts, kKeySyntax, "Returns the number of members.",
     "O(1), amortized"},
    {"sift.scan", Run<ScanCommand>, -3, kReads, kScanSyntax,
     "Iterates over the members and their values, in bytewise order.", "O(log N + COUNT)"},
    {"sift.fence", Run<FenceCommand>, 1, kFences, nullptr,
     "Makes this connection's next WAIT cover all earlier writes, by any client.", "O(1)"},
    {"sift.apply", Run<ApplyCommand>, 3, kReplays, kApplySyntax,
     "An internal command that replicates a write."},
};

bool Register(Context* context, const Command& command) {
  static constexpr InfoLayout kLayout;
  const Permissions& permissions = command.permissions;
  const int key = permissions.key_uses != 0 ? 1 : 0;
  if (api.create_command(context, command.name, command.callback, permissions.flags, key, key,
                         key) != kOk) {
    return false;
  }
  CommandHandle* const handle = api.find_command(context, command.name);
  const KeySpecification keys[] = {
      {.uses = permissions.key_uses, .search = kKeyAtPosition, .start = {.position = key}}, {}};
  const CommandInfo info = {.layout = &kLayout,
                            .summary = command.summary,
                            .complexity = command.complexity,
                            .since = "1.0.0",
                            .tips = command.tips,
                            .arity = command.arity,
                            .keys = key != 0 ? keys : nullptr,
                            .arguments = command.syntax};
  return api.describe_command(handle, &info) == kOk &&
         (api.set_acl_categories == nullptr ||
          api.set_acl_categories(handle, permissions.acl_categories) == kOk);
}

}  // namespace

absl::Status RegisterCommands(Context* context) {
  for (const Command& command : kCommands) {
    if (!Register(context, command))
      return absl::AlreadyExistsError(
          absl::StrCat("the server refused the command ", command.name));
  }
  return absl::OkStatus();
}

}  // namespace siftdb::valkey
