#include "tools/kvtool/arguments.h"

#include <getopt.h>

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "db/api/admin.h"

namespace siftdb::tools {
namespace {

struct Arguments {
  std::vector<std::string> operands;
  std::map<const Option*, std::string> values;
};

// As getopt_long wants the options.
struct OptionTable {
  explicit OptionTable(const Usage& usage) {
    for (const Option& each : usage.options) {
      for (const std::string& name : each.Names()) by_name[name] = &each;
    }
    for (const auto& [name, each] : by_name) {
      const bool is_flag = each->value_name.empty();
      if (name.starts_with("--")) {
        words.push_back({&name[2], is_flag ? no_argument : required_argument, nullptr, 0});
      } else {
        letters += name.substr(1) + (is_flag ? "" : ":");
      }
    }
    words.push_back({});
  }

  std::map<std::string, const Option*> by_name;
  std::vector<option> words;
  std::string letters = "+:";  // reorder nothing, and print nothing
};

// Such operands as "-", "-5" and "---" are not.
bool LooksLikeOption(const std::string& word) {
  return word.starts_with('-') && absl::ascii_isalpha(word[word.starts_with("--") ? 2 : 1]);
}

absl::StatusOr<Arguments> Split(const Usage& usage, std::span<const std::string> arguments) {
  const OptionTable table(usage);
  std::vector<std::string> words = {"kvtool"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

  Arguments split;
  optind = 1;
  for (const int count = static_cast<int>(words.size()); optind < count;) {
    const std::string& word = words[optind];
    if (word == "--") {
      split.operands.insert(split.operands.end(), words.begin() + optind + 1, words.end());
      break;
    }
    if (!LooksLikeOption(word)) {
      split.operands.push_back(words[optind++]);
      continue;
    }
    const int found =
        getopt_long(count, argv.data(), table.letters.c_str(), table.words.data(), nullptr);
    const bool is_refused = found == '?' || found == ':';
    // By its whole name: an abbreviation could mean another option in a later version.
    const std::string name = word.starts_with("--")
                                 ? word.substr(0, word.find('='))
                                 : std::string{'-', static_cast<char>(is_refused ? optopt : found)};
    const auto known = table.by_name.find(name);
    if (name == "-h" || name == "--help") {
      // Or `put DB KEY -h` would store nothing and report success.
      return absl::InvalidArgumentError(
          "a help flag must stand alone, and -- goes before an operand like it");
    }
    if (known == table.by_name.end()) {
      return absl::InvalidArgumentError(
          absl::StrCat("unknown option ", word, " (put -- before it if it is an operand)"));
    }
    if (is_refused)
      return absl::InvalidArgumentError(name +
                                        (found == ':' ? " needs a value" : " takes no value"));
    if (!split.values.emplace(known->second, optarg != nullptr ? optarg : "").second)
      return absl::InvalidArgumentError(name + " is given twice");
  }
  return split;
}

absl::Status SetOperands(const Usage& usage, std::span<const std::string> given) {
  for (const Operand& operand : usage.operands) {
    if (given.empty()) {
      if (std::holds_alternative<std::optional<std::string>*>(operand.value)) continue;
      return absl::InvalidArgumentError(operand.name + " is required");
    }
    if (const auto* const list = std::get_if<std::vector<std::string>*>(&operand.value)) {
      (*list)->assign(given.begin(), given.end());
      return absl::OkStatus();
    }
    std::visit([&](auto* target) { *target = {given.front()}; }, operand.value);
    given = given.subspan(1);
  }
  if (given.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("'", given.front(), "' is one operand too many"));
}

}  // namespace

absl::Status ParseArguments(const Usage& usage, std::span<const std::string> arguments) {
  SIFTDB_ASSIGN_OR_RETURN(const Arguments split, Split(usage, arguments));
  SIFTDB_RETURN_IF_ERROR(SetOperands(usage, split.operands));
  for (const Option& each : usage.options) {
    const std::vector<std::string> names = each.Names();
    const std::string& name = names.front().starts_with("--") ? names.front() : names.back();
    const auto value = split.values.find(&each);
    if (value == split.values.end()) {
      if (each.required) return absl::InvalidArgumentError(name + " is required");
    } else if (const absl::Status set = each.set(value->second); !set.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, " takes ", set.message(), ", not '", value->second, "'"));
    }
  }
  return absl::OkStatus();
}

}  // namespace siftdb::tools
