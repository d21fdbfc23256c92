// One of kvtool's commands. It says what it takes as plain data, from which come the parsing, the
// help, the man page and the completion.

#ifndef SIFTDB_TOOLS_KVTOOL_COMMAND_H_
#define SIFTDB_TOOLS_KVTOOL_COMMAND_H_

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_split.h"
#include "tools/io/text/output.h"

namespace siftdb::tools {

struct Operand {
  std::string name;
  std::string help;
  // In the command; set before it runs. A list takes all further operands, and at least one.
  std::variant<std::string*, std::optional<std::string>*, std::vector<std::string>*> value;

  // As in a synopsis: "KEY", "[KEY]" or "KEY...".
  std::string Notation() const {
    if (std::holds_alternative<std::string*>(value)) return name;
    return std::holds_alternative<std::optional<std::string>*>(value) ? "[" + name + "]"
                                                                      : name + "...";
  }
};

// "tools/kvtool/options.h" makes these. Each may be given once.
struct Option {
  std::string names;       // as "--fpr,--rate"
  std::string value_name;  // empty for a flag, which takes no value
  std::string help;
  // Called before the command runs, if the option was given. A failure says what it takes.
  std::function<absl::Status(const std::string& value)> set;
  bool required = false;
  std::vector<std::string> choices = {};  // all that it takes, if those are few

  std::vector<std::string> Names() const { return absl::StrSplit(names, ','); }
};

struct Usage {
  std::string name;  // one word, or that of a group and one more
  std::string summary;
  std::vector<Operand> operands;
  std::string details;  // ends the command's help
  std::vector<Option> options = {};

  std::string Synopsis() const {
    std::string synopsis = name;
    for (const Operand& operand : operands) synopsis += " " + operand.Notation();
    return synopsis;
  }
};

// Fills in what the usage points to.
using Parser = absl::FunctionRef<absl::Status(const Usage& usage)>;

// A command calls `parse` before it does anything, and returns its failure at once. That is also
// how its usage is read without running it. `NotFound` and `DataLoss` become exit status 1, and
// other failures 2.
using CommandFunction = absl::Status(Parser parse, Output& out);

// Each is in the file of its name, or of the first in its line.
CommandFunction RunPut, RunGet, RunDelete, RunScan, RunLoad, RunDump, RunImport, RunInspect,
    RunExplain, RunProbe, RunVerify, RunRepair, RunCheckpoint, RunIngest, RunCompact, RunRefilter;
CommandFunction RunChanges, RunHistory;
CommandFunction RunBackup, RunRestore, RunBackupsList, RunBackupsVerify, RunBackupsPrune;
CommandFunction RunFamilyCreate, RunFamilyList, RunFamilySet, RunFamilyDrop;
CommandFunction RunFilterBuild, RunFilterAdd, RunFilterQuery, RunFilterMerge, RunFilterInspect,
    RunFilterSize;
CommandFunction RunHelp, RunManual, RunCompletion;

struct ListedCommand {
  Usage usage;  // only to be read: what it points to is gone
  CommandFunction* run;
};

// In the order of the help. Prints nothing.
std::vector<ListedCommand> AllCommands(Output& out);

// `arguments` are those after the program's name. A usage error is `InvalidArgument`.
absl::Status RunCommandLine(std::span<const std::string> arguments, Output& out);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_COMMAND_H_
