// One of kvtool's commands. It says what it takes as plain data, so that only command_line.cc
// includes CLI11, which takes longer to compile than all the commands together.

#ifndef SIFTDB_TOOLS_KVTOOL_COMMAND_H_
#define SIFTDB_TOOLS_KVTOOL_COMMAND_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/text/output.h"

namespace siftdb::tools {

struct Operand {
  std::string name;
  std::string help;
  std::string* value;  // in the command; set before it runs
};

struct Usage {
  std::string name;
  std::string summary;
  std::vector<Operand> operands;
  std::string details;  // ends the command's help
};

class Command {
 public:
  virtual ~Command() = default;

  virtual Usage Describe() = 0;

  // `NotFound` and `DataLoss` become exit status 1, and other failures 2.
  virtual absl::Status Run(Output& out) = 0;
};

// Each is in the file of its name.
std::unique_ptr<Command> NewPutCommand();
std::unique_ptr<Command> NewGetCommand();
std::unique_ptr<Command> NewDeleteCommand();
std::unique_ptr<Command> NewScanCommand();
std::unique_ptr<Command> NewCompactCommand();
std::unique_ptr<Command> NewInspectCommand();
std::unique_ptr<Command> NewDumpCommand();
std::unique_ptr<Command> NewVerifyCommand();

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_KVTOOL_COMMAND_H_
