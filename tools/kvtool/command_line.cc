// Each command is parsed as a program of its own. As a CLI11 subcommand it would take the operand
// "++" for the end of its arguments, and hand what follows a late "--" back to be read as options.

#include "tools/kvtool/command_line.h"

#include <vector>

#include "CLI/App.hpp"
#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "absl/strings/str_cat.h"
#include "util/status.h"

namespace siftdb::tools {
namespace {

absl::Status UsageError(const std::string& program, const std::string& problem) {
  return absl::InvalidArgumentError(absl::StrCat(problem, "; try '", program, " --help'"));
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

absl::Status RunCommand(Command& command, std::span<const std::string> arguments, Output& out) {
  const Usage usage = command.Describe();
  CLI::App app(usage.summary, "kvtool " + usage.name);
  for (const Operand& operand : usage.operands) {
    app.add_option(operand.name, *operand.value, operand.help)->required()->type_name("");
  }
  app.footer(usage.details);
  SIFTDB_ASSIGN_OR_RETURN(const bool wanted, Parse(app, arguments, out));
  return wanted ? command.Run(out) : absl::OkStatus();
}

void PrintOverview(std::span<const std::unique_ptr<Command>> commands, Output& out) {
  out.Print(
      "Reads, changes and inspects siftdb databases.\n"
      "Usage: kvtool COMMAND [OPTIONS] ARGS\n"
      "       kvtool [COMMAND] --help\n"
      "       kvtool --version\n\n"
      "Commands:\n");
  for (const std::unique_ptr<Command>& command : commands) {
    const Usage usage = command->Describe();
    std::string synopsis = usage.name;
    for (const Operand& operand : usage.operands) absl::StrAppend(&synopsis, " ", operand.name);
    out.Format("  %-18s%s\n", synopsis, usage.summary);
  }
  out.Print(
      "\nPut -- before an operand that starts with a dash.\n"
      "Exit status: 0 success, 1 key absent or damage found, 2 anything else wrong.\n");
}

}  // namespace

absl::Status RunCommandLine(std::span<const std::unique_ptr<Command>> commands,
                            std::span<const std::string> arguments, Output& out) {
  if (arguments.empty()) return UsageError("kvtool", "a command is required");
  const std::string& first = arguments.front();
  for (const std::unique_ptr<Command>& command : commands) {
    if (command->Describe().name == first) return RunCommand(*command, arguments.subspan(1), out);
  }

  if (first != "--help" && first != "-h" && first != "--version") {
    return UsageError("kvtool", absl::StrCat("no command is called '", first, "'"));
  }
  if (arguments.size() > 1) return UsageError("kvtool", first + " must stand alone");
  if (first == "--version") {
    out.Print("kvtool " SIFTDB_VERSION "\n");
  } else {
    PrintOverview(commands, out);
  }
  return absl::OkStatus();
}

}  // namespace siftdb::tools
