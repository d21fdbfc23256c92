#include "tools/kvtool/command.h"
#include "util/base/status.h"

namespace siftdb::tools {

absl::Status RunImport(Parser parse, Output& out) {
  const std::unique_ptr<Command> command = NewImportCommand();
  SIFTDB_RETURN_IF_ERROR(parse(command->Describe()));
  return command->Run(out);
}

std::vector<ListedCommand> AllCommands(Output& out) {
  std::vector<ListedCommand> commands;
  for (CommandFunction* const run :
       {RunPut,         RunGet,          RunDelete,      RunScan,        RunLoad,
        RunDump,        RunImport,       RunInspect,     RunExplain,     RunProbe,
        RunVerify,      RunRepair,       RunCheckpoint,  RunIngest,      RunCompact,
        RunRefilter,    RunFamilyCreate, RunFamilyList,  RunFamilySet,   RunFamilyDrop,
        RunFilterBuild, RunFilterAdd,    RunFilterQuery, RunFilterMerge, RunFilterInspect,
        RunFilterSize,  RunHelp,         RunManual,      RunCompletion}) {
    const auto list = [&](const Usage& usage) {
      commands.push_back({usage, run});
      return absl::CancelledError();
    };
    run(list, out).IgnoreError();
  }
  return commands;
}

}  // namespace siftdb::tools
