#include "tools/kvtool/command.h"

namespace siftdb::tools {

std::vector<std::unique_ptr<Command>> AllCommands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make :
       {NewPutCommand,           NewGetCommand,        NewDeleteCommand,      NewScanCommand,
        NewLoadCommand,          NewDumpCommand,       NewImportCommand,      NewInspectCommand,
        NewExplainCommand,       NewProbeCommand,      NewVerifyCommand,      NewRepairCommand,
        NewCheckpointCommand,    NewIngestCommand,     NewCompactCommand,     NewRefilterCommand,
        NewFamilyCreateCommand,  NewFamilyListCommand, NewFamilySetCommand,   NewFamilyDropCommand,
        NewFilterBuildCommand,   NewFilterAddCommand,  NewFilterQueryCommand, NewFilterMergeCommand,
        NewFilterInspectCommand, NewFilterSizeCommand, NewHelpCommand,        NewManualCommand,
        NewCompletionCommand}) {
    commands.push_back(make());
  }
  return commands;
}

}  // namespace siftdb::tools
