// kvtool: siftdb from the shell. docs/kvtool.md describes it.

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/command_line.h"
#include "tools/text/output.h"

namespace siftdb::tools {
namespace {

// As in grep.
enum class ExitStatus { kSuccess = 0, kAbsentOrDamaged = 1, kTrouble = 2 };

ExitStatus RunKvtool(const std::vector<std::string>& arguments) {
  const std::unique_ptr<Command> commands[] = {
      NewPutCommand(),         NewGetCommand(),           NewDeleteCommand(),
      NewScanCommand(),        NewCompactCommand(),       NewRefilterCommand(),
      NewInspectCommand(),     NewDumpCommand(),          NewVerifyCommand(),
      NewFilterBuildCommand(), NewFilterAddCommand(),     NewFilterQueryCommand(),
      NewFilterMergeCommand(), NewFilterInspectCommand(), NewFilterSizeCommand(),
  };
  Output out("kvtool");
  const absl::Status status = RunCommandLine(commands, arguments, out);
  if (!status.ok()) out.Complain(status);
  if (const absl::Status printed = out.Finish(); !printed.ok()) {
    out.Complain(printed);
    return ExitStatus::kTrouble;
  }
  if (absl::IsNotFound(status) || absl::IsDataLoss(status)) return ExitStatus::kAbsentOrDamaged;
  return status.ok() ? ExitStatus::kSuccess : ExitStatus::kTrouble;
}

}  // namespace
}  // namespace siftdb::tools

int main(int argc, char** argv) {
  return static_cast<int>(siftdb::tools::RunKvtool({argv + 1, argv + argc}));
}
