#include "db/api/admin.h"
#include "tools/kvtool/command.h"
#include "tools/kvtool/database_operand.h"
#include "tools/report/progress.h"

namespace siftdb::tools {

absl::Status RunCheckpoint(Parser parse, Output& /*out*/) {
  DatabaseOperand database;
  std::string target;
  SIFTDB_RETURN_IF_ERROR(
      parse({"checkpoint",
             "Make a consistent copy of a database",
             {database.Describe(), {"DIR", "Where the copy is to be; must not exist", &target}},
             "Works beside a writer. The copy appears whole or not at all. On one file system\n"
             "its tables are hard links, which take no time or space.\n\n"
             "Example:\n  kvtool checkpoint fruit fruit-backup"}));

  SIFTDB_ASSIGN_OR_RETURN(const OpenDatabase open, database.OpenReadOnly());
  const Progress progress = Progress::OfReading("copying", open.db->GetStats().table_bytes);
  return open.db->Checkpoint(target);
}

}  // namespace siftdb::tools
