// Options of each type that commands take. Each stores its value in `target`, which is in the
// command, and leaves that alone if it is not given.

#ifndef SIFTDB_TOOLS_KVTOOL_OPTIONS_H_
#define SIFTDB_TOOLS_KVTOOL_OPTIONS_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_join.h"
#include "db/api/admin.h"
#include "tools/kvtool/command.h"
#include "tools/report/cell.h"

namespace siftdb::tools {

// Each fails with a description of what it takes.
absl::StatusOr<std::string> ParseAnything(const std::string& text);
absl::StatusOr<std::string> ParseName(const std::string& text);  // not empty
absl::StatusOr<uint64_t> ParseCount(const std::string& text);    // 1000000, or 1e6
absl::StatusOr<double> ParseNumber(const std::string& text);
absl::StatusOr<double> ParseRate(const std::string& text);     // 0.01, or 1%
absl::StatusOr<uint64_t> ParseBytes(const std::string& text);  // 4096, 1.5MB, or 64MiB
// 90s, 1h30m, 7d, or forever
absl::StatusOr<std::chrono::milliseconds> ParseTimeToLive(const std::string& text);

// `target` is what `parse` gives, or an optional one.
template <typename Parse, typename Target>
Option ValueOption(std::string names, std::string value_name, std::string help, const Parse& parse,
                   Target* target) {
  return {std::move(names), std::move(value_name), std::move(help),
          [parse = std::function(parse), target](const std::string& text) -> absl::Status {
            SIFTDB_ASSIGN_OR_RETURN(*target, parse(text));
            return absl::OkStatus();
          }};
}

// The help gains the list of words.
template <typename Value, typename Target>
Option ChoiceOption(std::string names, std::string value_name, const std::string& help,
                    const std::vector<std::pair<std::string, Value>>& choices, Target* target) {
  const std::string words = absl::StrJoin(
      choices, ", ", [](std::string* out, const auto& choice) { *out += choice.first; });
  const auto parse = [choices, words](const std::string& text) -> absl::StatusOr<Value> {
    for (const auto& [word, value] : choices) {
      if (word == text) return value;
    }
    return absl::InvalidArgumentError("one of " + words);
  };
  Option option =
      ValueOption(std::move(names), std::move(value_name), help + ": " + words, parse, target);
  for (const auto& choice : choices) option.choices.push_back(choice.first);
  return option;
}

Option Flag(std::string names, std::string help, bool* target);

Option RateOption(std::optional<double>* rate);
Option JsonFlag(Spelling* spelling);
Option HexFlag(Spelling* spelling);

// An operand or option's bytes, which are in hex if `spelling` says so.
absl::StatusOr<std::string> BytesOf(const std::string& argument, Spelling spelling);

Option Required(Option option);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_OPTIONS_H_
