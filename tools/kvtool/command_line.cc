// Turns kvtool's arguments into a run of one command, or into help.

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "db/api/admin.h"
#include "siftdb/version.h"
#include "tools/io/text/nearest.h"
#include "tools/io/text/wrap.h"
#include "tools/kvtool/arguments.h"
#include "tools/kvtool/command.h"

namespace siftdb::tools {
namespace {

bool IsHelpFlag(const std::string& word) { return word == "-h" || word == "--help"; }

// `command` is empty, or ends with a space.
absl::Status UsageError(const std::string& command, const std::string& problem) {
  return absl::InvalidArgumentError(absl::StrCat(problem, problem.ends_with('?') ? " Try" : "; try",
                                                 " 'kvtool ", command, "--help'"));
}

void PrintHelpItem(std::string term, const std::string& meaning, Output& out) {
  constexpr int kTermWidth = 27;
  for (const std::string& line : Wrap(meaning, 80 - kTermWidth - 3))
    out.Format("  %-*s %s\n", kTermWidth, std::exchange(term, ""), line);
}

void PrintHelp(const Usage& usage, Output& out) {
  out.Format("%s\nUsage: kvtool %s [OPTIONS]\n", usage.summary, usage.Synopsis());
  if (!usage.operands.empty()) out.Print("\nOperands:\n");
  for (const Operand& operand : usage.operands) PrintHelpItem(operand.name, operand.help, out);
  out.Print("\nOptions:\n");
  for (const Option& option : usage.options) {
    PrintHelpItem(absl::StrJoin(option.Names(), ", ") + " " + option.value_name,
                  option.help + (option.required ? " (required)" : ""), out);
  }
  PrintHelpItem("-h, --help", "Print this help", out);
  out.Format("\n%s\n", usage.details);
}

void PrintOverview(const std::string& group, Output& out) {
  if (group.empty()) out.Print("Reads, changes and inspects siftdb databases and filters.\n");
  out.Format("Usage: kvtool %1$sCOMMAND [OPTIONS] ARGS\n       kvtool %1$s[COMMAND] --help\n",
             group);
  if (group.empty()) out.Print("       kvtool --version\n");
  out.Print("\nCommands:\n");
  for (const auto& [usage, run] : AllCommands(out)) {
    if (usage.name.starts_with(group)) PrintHelpItem(usage.Synopsis(), usage.summary, out);
  }
  out.Print(
      "\nExample:\n"
      "  kvtool load fruit fruit.csv && kvtool explain fruit apple\n"
      "\nPut -- before an operand that starts with a dash.\n"
      "Exit status: 0 success, 1 key absent or damage found, 2 anything else wrong.\n");
}

absl::Status RunCommand(const ListedCommand& command, std::span<const std::string> arguments,
                        Output& out) {
  if (arguments.size() == 1 && IsHelpFlag(arguments.front())) {
    PrintHelp(command.usage, out);
    return absl::OkStatus();
  }
  const auto parse = [&](const Usage& usage) {
    const absl::Status parsed = ParseArguments(usage, arguments);
    return parsed.ok() ? parsed : UsageError(usage.name + " ", std::string(parsed.message()));
  };
  return command.run(parse, out);
}

// `group` is such as "filter ", and empty at the top. `arguments` are those after it.
absl::Status RunInGroup(const std::string& group, std::span<const std::string> arguments,
                        Output& out) {
  if (arguments.empty()) return UsageError(group, "a command is required");
  const std::string& first = arguments.front();
  const std::string typed = group + first;
  std::vector<std::string> words;
  for (const ListedCommand& command : AllCommands(out)) {
    const std::string& name = command.usage.name;
    if (name == typed) return RunCommand(command, arguments.subspan(1), out);
    if (name.starts_with(typed + " ")) return RunInGroup(typed + " ", arguments.subspan(1), out);
    if (name.starts_with(group))
      words.push_back(name.substr(group.size(), name.find(' ', group.size()) - group.size()));
  }

  if (!IsHelpFlag(first) && first != "help" && typed != "--version") {
    return UsageError(
        group, absl::StrCat("no command is called '", typed, "'", SuggestNearest(first, words)));
  }
  if (arguments.size() > 1) return UsageError(group, first + " must stand alone");
  first == "--version" ? out.Print("kvtool " SIFTDB_VERSION "\n") : PrintOverview(group, out);
  return absl::OkStatus();
}

}  // namespace

std::vector<ListedCommand> AllCommands(Output& out) {
  std::vector<ListedCommand> commands;
  for (CommandFunction* const run :
       {RunPut,         RunGet,           RunDelete,       RunScan,         RunLoad,
        RunDump,        RunImport,        RunInspect,      RunExplain,      RunProbe,
        RunVerify,      RunRepair,        RunCheckpoint,   RunIngest,       RunCompact,
        RunRefilter,    RunChanges,       RunHistory,      RunBackup,       RunRestore,
        RunBackupsList, RunBackupsVerify, RunBackupsPrune, RunFamilyCreate, RunFamilyList,
        RunFamilySet,   RunFamilyDrop,    RunFilterBuild,  RunFilterAdd,    RunFilterQuery,
        RunFilterMerge, RunFilterInspect, RunFilterSize,   RunHelp,         RunManual,
        RunCompletion}) {
    const auto list = [&](const Usage& usage) {
      commands.push_back({usage, run});
      return absl::CancelledError();
    };
    run(list, out).IgnoreError();
  }
  return commands;
}

absl::Status RunHelp(Parser parse, Output& out) {
  std::optional<std::string> first;
  std::optional<std::string> second;
  SIFTDB_RETURN_IF_ERROR(parse({"help",
                                "List the commands, or explain one",
                                {{"COMMAND", "A command, or a group of them", &first},
                                 {"WORD", "A command of that group", &second}},
                                "Example:\n  kvtool help family create"}));

  std::vector<std::string> words;
  if (first) words.push_back(*first);
  if (second) words.push_back(*second);
  words.emplace_back("--help");
  return RunCommandLine(words, out);
}

absl::Status RunCommandLine(std::span<const std::string> arguments, Output& out) {
  return RunInGroup("", arguments, out);
}

}  // namespace siftdb::tools
