#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "db/api/admin.h"
#include "tools/io/records/header.h"
#include "tools/io/records/json_object.h"
#include "tools/io/records/reader.h"
#include "tools/io/text/escape.h"

namespace siftdb::tools {
namespace {

// As seconds these are the years 2001 to 5138, and as milliseconds 1970 to 1973.
bool LooksLikeSeconds(int64_t since_1970) {
  return since_1970 >= 1'000'000'000 && since_1970 < 100'000'000'000;
}

class JsonLinesReader {
 public:
  JsonLinesReader(Input& input, const RecordLayout& layout, RecordListener listener)
      : input_(input),
        layout_(layout),
        listener_(listener),
        key_name_(layout.key_name.value_or("key")),
        value_name_(layout.value_name.value_or("value")) {}

  absl::Status Run() {
    for (;;) {
      looked_at_start_ = false;
      SIFTDB_ASSIGN_OR_RETURN(
          const std::string_view line,
          input_.ReadLine([this](std::string_view start) { return CheckStart(start); }));
      if (line.empty()) return absl::OkStatus();
      const absl::string_view record = absl::StripAsciiWhitespace(admin::ToAbsl(line));
      if (!record.empty()) SIFTDB_RETURN_IF_ERROR(Take({record.data(), record.size()}));
    }
  }

 private:
  // Past twice the longest spelling of a key, it shows whether the key is what makes a line long.
  absl::Status CheckStart(std::string_view start) {
    const size_t longest_key = 6 * layout_.max_key_bytes() + 64;
    if (start.size() > 2 * kMaxValueBytes + 2 * longest_key) return ValueOverLimit(input_);
    if (start.size() < 2 * longest_key || std::exchange(looked_at_start_, true))
      return absl::OkStatus();

    const absl::Status parsed = ParseJsonObject(start, members_);
    if (members_.empty() && !parsed.ok()) return input_.Error(std::string(parsed.message()));
    if (members_.empty() || !members_.back().source.empty()) return absl::OkStatus();
    const std::string_view before =
        members_.size() > 1 ? members_[members_.size() - 2].source : start.substr(0, 0);
    const auto open_bytes = static_cast<size_t>(start.end() - before.end());
    const bool is_key = absl::EqualsIgnoreCase(members_.back().name, key_name_);
    return is_key && open_bytes > longest_key ? KeyOverLimit(input_) : absl::OkStatus();
  }

  absl::Status Take(std::string_view line) {
    if (const absl::Status parsed = ParseJsonObject(line, members_); !parsed.ok())
      return input_.Error(std::string(parsed.message()));
    if (Own(kFamilyMember) != nullptr && Own(kTimeToLiveMember) != nullptr && members_.size() == 2)
      return TakeDeclaration();
    Record record;
    SIFTDB_RETURN_IF_ERROR(ReadFamilyAndDeadline(record));
    SIFTDB_ASSIGN_OR_RETURN(JsonMember* const key, Find(key_name_));
    const char first = key->source.front();
    if (!key->string && !key->base64 && first != '-' && !absl::ascii_isdigit(first)) {
      return input_.Error(
          absl::StrCat("the key is ", Excerpt(key->source), ", and not a string or a number"));
    }
    SIFTDB_ASSIGN_OR_RETURN(record.key, BytesOf(*key));
    record.value = line;
    if (!layout_.keys_only && !layout_.takes_whole_record()) {
      SIFTDB_ASSIGN_OR_RETURN(JsonMember* const value, Find(value_name_));
      SIFTDB_ASSIGN_OR_RETURN(record.value, BytesOf(*value));
    }
    return listener_.on_record(record);
  }

  // A member that `dump` writes, or null. With --key the members are the user's, whatever their
  // names.
  JsonMember* Own(std::string_view name) {
    const auto found = std::ranges::find(members_, name, &JsonMember::name);
    return layout_.key_name || found == members_.end() ? nullptr : &*found;
  }

  absl::Status TakeDeclaration() {
    SIFTDB_ASSIGN_OR_RETURN(const std::string_view name, FamilyName(*Own(kFamilyMember)));
    SIFTDB_ASSIGN_OR_RETURN(const auto life, Milliseconds(*Own(kTimeToLiveMember)));
    return listener_.on_family({name, life});
  }

  absl::Status ReadFamilyAndDeadline(Record& record) {
    size_t known = 2;
    if (JsonMember* const family = Own(kFamilyMember)) {
      SIFTDB_ASSIGN_OR_RETURN(record.family, FamilyName(*family));
      ++known;
    }
    if (const JsonMember* const deadline = Own(kDeadlineMember)) {
      SIFTDB_ASSIGN_OR_RETURN(const auto since_1970, Milliseconds(*deadline));
      if (!layout_.exact && !layout_.keys_only && LooksLikeSeconds(since_1970.count())) {
        return input_.Error(absl::StrCat(kDeadlineMember, " looks like seconds, and as it stands ",
                                         "deletes the key; multiply it by 1000, or give --exact"));
      }
      record.deadline = Deadline(since_1970);
      ++known;
    }
    if (layout_.key_name || members_.size() <= known) return absl::OkStatus();
    return input_.Error(absl::StrCat("there are ", members_.size(), " members: ", ListMembers(),
                                     "; name the key's with --key"));
  }

  absl::StatusOr<std::string_view> FamilyName(JsonMember& member) const {
    SIFTDB_ASSIGN_OR_RETURN(const std::string_view name, BytesOf(member));
    if (member.string && !name.empty() && name.size() <= kMaxFamilyNameBytes) return name;
    return input_.Error(absl::StrCat("the family is ", Excerpt(member.source),
                                     ", and not a string of 1 to ", kMaxFamilyNameBytes, " bytes"));
  }

  absl::StatusOr<std::chrono::milliseconds> Milliseconds(const JsonMember& member) const {
    if (member.source == "null") return kForever;
    if (int64_t count = 0; absl::SimpleAtoi(admin::ToAbsl(member.source), &count) && count > 0)
      return std::chrono::milliseconds(count);
    return input_.Error(absl::StrCat(member.name, " is ", Excerpt(member.source),
                                     ", and not a whole number above zero, or null"));
  }

  absl::StatusOr<JsonMember*> Find(const std::string& name) {
    const auto [count, position] = FindName(members_, &JsonMember::name, name);
    if (count == 1) return &members_[position];
    if (count > 1) return input_.Error(absl::StrCat(count, " members are called ", Excerpt(name)));
    return input_.Error(absl::StrCat("no member is called ", Excerpt(name), "; there are ",
                                     ListMembers(), ". --key and --value name others"));
  }

  absl::StatusOr<std::string_view> BytesOf(JsonMember& member) const {
    if (member.base64 && !member.string &&
        !absl::Base64Unescape(*member.base64, &member.string.emplace())) {
      return input_.Error(absl::StrCat(Excerpt(*member.base64), " is not base64"));
    }
    return member.string ? std::string_view(*member.string) : member.source;
  }

  std::string ListMembers() const {
    const auto append = [](std::string* out, const JsonMember& one) { *out += Excerpt(one.name); };
    return members_.empty() ? "none" : absl::StrJoin(members_, ", ", append).substr(0, 2000);
  }

  Input& input_;
  const RecordLayout& layout_;
  const RecordListener listener_;
  const std::string key_name_;
  const std::string value_name_;
  std::vector<JsonMember> members_;
  bool looked_at_start_ = false;
};

}  // namespace

absl::Status ReadJsonLines(Input& input, const RecordLayout& layout, RecordListener listener) {
  return JsonLinesReader(input, layout, listener).Run();
}

}  // namespace siftdb::tools
