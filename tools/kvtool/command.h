// One of kvtool's commands. It says what it takes as plain data, from which come the parsing, the
// help, the man page and the completion.

#ifndef SIFTDB_TOOLS_KVTOOL_COMMAND_H_
#define SIFTDB_TOOLS_KVTOOL_COMMAND_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_split.h"
#include "tools/text/output.h"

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

class Command {
 public:
  virtual ~Command() = default;

  virtual Usage Describe() = 0;

  // `NotFound` and `DataLoss` become exit status 1, and other failures 2.
  virtual absl::Status Run(Output& out) = 0;
};

// In the order of the help.
std::vector<std::unique_ptr<Command>> AllCommands();

std::unique_ptr<Command> NewPutCommand();
std::unique_ptr<Command> NewGetCommand();
std::unique_ptr<Command> NewDeleteCommand();
std::unique_ptr<Command> NewScanCommand();
std::unique_ptr<Command> NewLoadCommand();
std::unique_ptr<Command> NewDumpCommand();
std::unique_ptr<Command> NewImportCommand();
std::unique_ptr<Command> NewInspectCommand();
std::unique_ptr<Command> NewExplainCommand();
std::unique_ptr<Command> NewProbeCommand();
std::unique_ptr<Command> NewVerifyCommand();
std::unique_ptr<Command> NewRepairCommand();
std::unique_ptr<Command> NewCheckpointCommand();
std::unique_ptr<Command> NewIngestCommand();
std::unique_ptr<Command> NewCompactCommand();
std::unique_ptr<Command> NewRefilterCommand();
std::unique_ptr<Command> NewFamilyCreateCommand();
std::unique_ptr<Command> NewFamilyListCommand();
std::unique_ptr<Command> NewFamilySetCommand();
std::unique_ptr<Command> NewFamilyDropCommand();
std::unique_ptr<Command> NewFilterBuildCommand();
std::unique_ptr<Command> NewFilterAddCommand();
std::unique_ptr<Command> NewFilterQueryCommand();
std::unique_ptr<Command> NewFilterMergeCommand();
std::unique_ptr<Command> NewFilterInspectCommand();
std::unique_ptr<Command> NewFilterSizeCommand();
std::unique_ptr<Command> NewHelpCommand();
std::unique_ptr<Command> NewManualCommand();
std::unique_ptr<Command> NewCompletionCommand();

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_COMMAND_H_
