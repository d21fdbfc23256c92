#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/report/progress.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

class CheckpointCommand final : public Command {
 public:
  Usage Describe() override {
    return {"checkpoint",
            "Make a consistent copy of a database",
            {database_.Describe(), {"DIR", "Where the copy is to be; must not exist", &target_}},
            "Works beside a writer. The copy appears whole or not at all. On one file system\n"
            "its tables are hard links, which take no time or space.\n\n"
            "Example:\n  kvtool checkpoint fruit fruit-backup"};
  }

  absl::Status Run(Output& /*out*/) override {
    SIFTDB_ASSIGN_OR_RETURN(const OpenDatabase open, database_.OpenReadOnly());
    const Progress progress = Progress::OfReading("copying", open.db->GetStats().table_bytes);
    return open.db->Checkpoint(target_);
  }

 private:
  DatabaseOperand database_;
  std::string target_;
};

}  // namespace

std::unique_ptr<Command> NewCheckpointCommand() { return std::make_unique<CheckpointCommand>(); }

}  // namespace siftdb::tools
