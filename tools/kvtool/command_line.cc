// Each command is parsed as a program of its own. As a CLI11 subcommand it would take the operand
// "++" for the end of its arguments, and hand what follows a late "--" back to be read as options.

#include "tools/kvtool/command_line.h"

#include <algorithm>
#include <variant>
#include <vector>

#include "CLI/App.hpp"
#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "siftdb/version.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

using Commands = std::span<const std::unique_ptr<Command>>;

absl::Status UsageError(const std::string& program, const std::string& problem) {
  return absl::InvalidArgumentError(absl::StrCat(problem, "; try '", program, " --help'"));
}

bool TakesValue(const Usage& usage, const std::string& name) {
  return std::ranges::any_of(usage.options, [&](const Option& option) {
    const std::vector<std::string> names = absl::StrSplit(option.names, ',');
    return !option.value_name.empty() && std::ranges::count(names, name) > 0;
  });
}

// Makes two arguments of `--prefix=`, for which CLI11 would take the next one as the value.
std::vector<std::string> SplitEmptyValues(const Usage& usage,
                                          std::span<const std::string> arguments) {
  std::vector<std::string> split;
  bool is_value = false;
  bool options_ended = false;
  for (const std::string& argument : arguments) {
    const bool may_be_option = !is_value && !options_ended;
    const std::string name = argument.substr(0, argument.find('='));
    const bool takes_value = may_be_option && TakesValue(usage, name);
    if (takes_value && argument == name + "=") {
      split.insert(split.end(), {name, ""});
    } else {
      split.push_back(argument);
    }
    is_value = takes_value && argument == name;
    options_ended |= may_be_option && argument == "--";
  }
  return split;
}

// False if the arguments ask for help, which is then printed.
absl::StatusOr<bool> Parse(CLI::App& app, std::span<const std::string> arguments, Output& out) {
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
    return true;
  } catch (const CLI::CallForHelp&) {
    // Or `put DB KEY -h` would store nothing and report success.
    if (arguments.size() > 1) {
      return UsageError(app.get_name(),
                        "a help flag must stand alone, and -- goes before an operand like it");
    }
    out.Print(app.help());
    return false;
  } catch (const CLI::ParseError& error) {
    // CLI11 would blame the operand that an unknown option has left missing.
    for (const std::string& extra : app.remaining()) {
      if (extra == "--") break;
      if (!extra.starts_with('-')) continue;
      return UsageError(app.get_name(), absl::StrCat("unknown option ", extra,
                                                     " (put -- before it if it is an operand)"));
    }
    return UsageError(app.get_name(), error.what());
  }
}

template <typename Value>
CLI::Option* AddOperand(const Operand& operand, Value& value, CLI::App& app) {
  return app.add_option(operand.name, value, operand.help)->required();
}

// CLI11 would take an empty one for none.
CLI::Option* AddOperand(const Operand& operand, std::optional<std::string>& value, CLI::App& app) {
  return app.add_option_function<std::string>(
      operand.name, [&value](const std::string& given) { value = given; }, operand.help);
}

// Returns CLI11's counterpart of each of the options.
std::vector<const CLI::Option*> Declare(const Usage& usage, CLI::App& app) {
  for (const Operand& operand : usage.operands) {
    std::visit([&](auto* value) { AddOperand(operand, *value, app)->type_name(""); },
               operand.value);
  }
  std::vector<const CLI::Option*> declared;
  for (const Option& option : usage.options) {
    CLI::Option* const added = app.add_option(option.names)->description(option.help);
    added->type_name(option.value_name)->required(option.required);
    if (option.value_name.empty()) added->expected(0)->disable_flag_override();
    declared.push_back(added);
  }
  app.footer(usage.details);
  return declared;
}

absl::Status RunCommand(Command& command, std::span<const std::string> arguments, Output& out) {
  const Usage usage = command.Describe();
  CLI::App app(usage.summary, "kvtool " + usage.name);
  const std::vector<const CLI::Option*> declared = Declare(usage, app);
  SIFTDB_ASSIGN_OR_RETURN(const bool wanted, Parse(app, SplitEmptyValues(usage, arguments), out));
  if (!wanted) return absl::OkStatus();

  for (size_t i = 0; i < declared.size(); ++i) {
    if (declared[i]->count() == 0) continue;
    const std::string& value = declared[i]->results().front();
    if (const absl::Status set = usage.options[i].set(value); !set.ok()) {
      return UsageError(app.get_name(), absl::StrCat(declared[i]->get_name(), " takes ",
                                                     set.message(), ", not '", value, "'"));
    }
  }
  return command.Run(out);
}

bool IsInGroup(Command& command, const std::string& group) {
  return group.empty() || command.Describe().name.starts_with(group + " ");
}

// Of all commands, if `group` is empty.
void PrintOverview(Commands commands, const std::string& group, Output& out) {
  if (group.empty()) {
    out.Print(
        "Reads, changes and inspects siftdb databases and filters.\n"
        "Usage: kvtool COMMAND [OPTIONS] ARGS\n"
        "       kvtool [COMMAND] --help\n"
        "       kvtool --version\n\n");
  } else {
    out.Format("Usage: kvtool %s COMMAND [OPTIONS] ARGS\n       kvtool %s [COMMAND] --help\n\n",
               group, group);
  }
  out.Print("Commands:\n");
  for (const std::unique_ptr<Command>& command : commands) {
    if (!IsInGroup(*command, group)) continue;
    const Usage usage = command->Describe();
    out.Format("  %-26s%s\n", usage.Synopsis(), usage.summary);
  }
  out.Print(
      "\nExample:\n"
      "  kvtool load fruit fruit.csv && kvtool explain fruit apple\n"
      "\nPut -- before an operand that starts with a dash.\n"
      "Exit status: 0 success, 1 key absent or damage found, 2 anything else wrong.\n");
}

// `arguments` are those after the name of `group`, which is empty at the top.
absl::Status RunInGroup(Commands commands, const std::string& group,
                        std::span<const std::string> arguments, Output& out) {
  const std::string program = group.empty() ? "kvtool" : "kvtool " + group;
  if (arguments.empty()) return UsageError(program, "a command is required");
  const std::string& first = arguments.front();
  const std::string name = group.empty() ? first : group + " " + first;
  for (const std::unique_ptr<Command>& command : commands) {
    if (command->Describe().name == name) return RunCommand(*command, arguments.subspan(1), out);
    if (!name.empty() && IsInGroup(*command, name))
      return RunInGroup(commands, name, arguments.subspan(1), out);
  }

  if (first != "--help" && first != "-h" && name != "--version") {
    return UsageError(program, absl::StrCat("no command is called '", name, "'"));
  }
  if (arguments.size() > 1) return UsageError(program, first + " must stand alone");
  if (first == "--version") {
    out.Print("kvtool " SIFTDB_VERSION "\n");
  } else {
    PrintOverview(commands, group, out);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunCommandLine(std::span<const std::unique_ptr<Command>> commands,
                            std::span<const std::string> arguments, Output& out) {
  return RunInGroup(commands, "", arguments, out);
}

}  // namespace siftdb::tools
