#include <map>
#include <set>

#include "absl/strings/str_join.h"
#include "db/api/admin.h"
#include "tools/kvtool/command.h"

namespace siftdb::tools {
namespace {

// The cases are for `$command:$previous`, and the first that fits counts. Bash completes file names
// wherever this offers nothing.
constexpr char kCompletionScript[] = R"(# Bash completion for kvtool.
_kvtool() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command='' words='' options=''
  ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
  ((COMP_CWORD > 2)) && [[ $command == @(%s) ]] && command+=" ${COMP_WORDS[2]}"
  case $command:$previous in
%s  esac
  [[ $word == -* ]] && words="$options --help"
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _kvtool kvtool
)";

std::string CompletionCases(const Usage& usage) {
  std::string cases;
  std::vector<std::string> names;
  for (const Option& option : usage.options) {
    names.push_back(absl::StrJoin(option.Names(), " "));
    if (option.choices.empty()) continue;
    absl::StrAppendFormat(&cases, "    '%s:%s') words='%s' ;;\n", usage.name, option.names,
                          absl::StrJoin(option.choices, " "));
  }
  absl::StrAppendFormat(&cases, "    '%s:'*) options='%s' ;;\n", usage.name,
                        absl::StrJoin(names, " "));
  return cases;
}

}  // namespace

absl::Status RunCompletion(Parser parse, Output& out) {
  SIFTDB_RETURN_IF_ERROR(parse({"completion",
                                "Print the script that lets bash complete commands",
                                {},
                                "Example:\n  source <(kvtool completion)"}));

  std::map<std::string, std::set<std::string>> words_in_group;
  std::string cases;
  for (const auto& [usage, run] : AllCommands(out)) {
    const std::string first = usage.name.substr(0, usage.name.find(' '));
    words_in_group[""].insert(first);
    if (first != usage.name) words_in_group[first].insert(usage.name.substr(first.size() + 1));
    cases += CompletionCases(usage);
  }
  std::vector<std::string> groups;
  for (const auto& [group, words] : words_in_group) {
    if (!group.empty()) groups.push_back(group);
    absl::StrAppendFormat(&cases, "    '%s:'*) words='%s'%s ;;\n", group, absl::StrJoin(words, " "),
                          group.empty() ? " options=--version" : "");
  }
  out.Format(kCompletionScript, absl::StrJoin(groups, "|"), cases);
  return absl::OkStatus();
}

}  // namespace siftdb::tools
